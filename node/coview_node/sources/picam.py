"""A Raspberry Pi's own camera, which gives OpenCV no frames. `rpicam-vid` sends them as MJPEG."""

import os
import re
import select
import shutil
import subprocess
import time
from collections.abc import Generator
from functools import partial

import cv2
import numpy as np

from coview_node.media import Frame, Picture, Sense, Sound, SourceError
from coview_node.sources.mjpeg import JpegSplitter
from coview_shared.errors import InputError
from coview_shared.settings import ViewSettings

PROGRAM = "rpicam-vid"
_OPEN_TIMEOUT, _READ_TIMEOUT = 8.0, 1.5  # seconds
_WARM_UP = 0.5  # seconds in which exposure settles; the next frame may become the background
_ADDRESS = re.compile(r"(\d{1,2})(?:,([1-9]\d{1,3})x([1-9]\d{1,3})(?:,([2-9]|[1-9]\d))?)?")


class PiCamera:
    senses: tuple[Sense, ...] = ("pictures",)
    duration: float | None = None

    def __init__(self, settings: ViewSettings) -> None:
        if not (match := _ADDRESS.fullmatch(settings.source.partition(":")[2])):
            raise InputError(
                f"{settings.source}: expected picam:NUMBER, such as picam:0, "
                "or picam:0,1280x720,30 for a size and 2 to 99 frames a second"
            )
        self._options = (
            f"--camera {match[1]} --width {match[2] or 640} --height {match[3] or 480} "
            f"--framerate {match[4] or 15} --codec mjpeg --quality 80 "
            "--timeout 0 --nopreview --flush --verbose 0 --output -"
        ).split()

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        if not (program := shutil.which(PROGRAM)):
            raise SourceError(f"it needs {PROGRAM}: apt install rpicam-apps-lite")
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(
            [program, *self._options], stdin=nowhere, stdout=pipe, stderr=pipe
        ) as child:
            try:
                ready = None
                for jpeg in _pictures(child):
                    now = time.monotonic()
                    ready = ready or now + _WARM_UP
                    if now >= ready:
                        yield Frame(now, partial(_decode, jpeg))
            finally:
                child.kill()


def _pictures(child: "subprocess.Popen[bytes]") -> Generator[bytes]:
    """The newest whole picture of each read. Only pictures count as a sign of life."""
    assert child.stdout and child.stderr
    pictures, complaints = child.stdout.fileno(), child.stderr.fileno()
    pipes, splitter, said = [pictures, complaints], JpegSplitter(), b""
    deadline = time.monotonic() + _OPEN_TIMEOUT
    while pipes:
        if (left := deadline - time.monotonic()) <= 0:
            raise SourceError("the camera does not answer. Check its ribbon cable.")
        for pipe in select.select(pipes, [], [], left)[0]:
            if not (data := os.read(pipe, 1 << 20)):
                pipes.remove(pipe)
            elif pipe == complaints:
                said = (said + data)[-2000:]
            elif whole := splitter.feed(data):
                yield whole[-1]
                deadline = time.monotonic() + _READ_TIMEOUT
    last = said.decode(errors="replace").strip().rpartition("\n")[2]
    raise SourceError(f"{PROGRAM} ended" + (f": {last[:200]}" if last else ""))


def _decode(jpeg: bytes) -> Picture:
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise SourceError("the camera gave a frame that cannot be decoded")
    return picture
