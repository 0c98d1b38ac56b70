"""A Raspberry Pi's own camera, which gives OpenCV no frames. `rpicam-vid` sends them as MJPEG."""

import os
import re
import select
import shutil
import subprocess
import time
from collections.abc import Generator
from contextlib import suppress

from coview_node.media import Frame, Sense, Sound, SourceError
from coview_node.sources.mjpeg import JpegSplitter, newest_frames
from coview_node.sources.pi_modes import Mode, pi_sensors
from coview_node.sources.pump import Pump
from coview_shared.errors import InputError
from coview_shared.settings import ViewSettings

PROGRAM = "rpicam-vid"
_OPEN_TIMEOUT, _READ_TIMEOUT = 8.0, 1.5  # seconds
_WARM_UP = 0.5  # seconds in which exposure settles; the next frame may become the background
_SIZE, _FPS = (640, 480), 15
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
        self._number, self._full_view = int(match[1]), settings.full_view
        self._size = (int(match[2]), int(match[3])) if match[2] else settings.size
        self._fps = float(match[4] or settings.given_fps or _FPS)
        self.patience = _OPEN_TIMEOUT + 1 / self._fps

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        if not (program := shutil.which(PROGRAM)):
            raise SourceError(f"it needs {PROGRAM}: apt install rpicam-apps-lite")
        command = [program, *self._options(self._mode(program) if self._full_view else None)]
        pipe, ready = subprocess.PIPE, None
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)
        with Pump(_pictures(child, 1 / self._fps), child.communicate) as pump:
            try:
                for frame in newest_frames(pump):
                    ready = ready or frame.time + _WARM_UP
                    if frame.time >= ready:
                        yield frame
            finally:
                child.kill()
                child.wait()

    def _mode(self, program: str) -> Mode | None:
        """Left to itself, it meets a small size by reading only the middle of the sensor."""
        with suppress(subprocess.TimeoutExpired):  # it will not stream either, and then says so
            listing = subprocess.run(
                [program, "--list-cameras"],
                capture_output=True,
                errors="replace",
                timeout=_OPEN_TIMEOUT,
            )
            if sensor := pi_sensors(listing.stdout).get(self._number):
                return sensor.widest_mode((self._size or _SIZE)[0], self._fps)
        return None

    def _options(self, mode: Mode | None) -> list[str]:
        """A picture of another shape than the sensor's would be cropped too."""
        width, height = self._size or _SIZE
        if mode and not self._size:
            height = 2 * round(width * mode.height / mode.width / 2)
        return (
            f"--camera {self._number} --width {width} --height {height} --framerate {self._fps:g} "
            + (f"--mode {mode.width}:{mode.height} " if mode else "")
            + "--codec mjpeg --quality 80 --timeout 0 --nopreview --flush --verbose 0 --output -"
        ).split()


def _pictures(child: "subprocess.Popen[bytes]", period: float) -> Generator[bytes]:
    """The newest whole picture of each read. Only pictures count as a sign of life."""
    assert child.stdout and child.stderr
    pictures, complaints = child.stdout.fileno(), child.stderr.fileno()
    pipes, splitter, said = [pictures, complaints], JpegSplitter(), b""
    deadline = time.monotonic() + period + _OPEN_TIMEOUT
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
                deadline = time.monotonic() + period + _READ_TIMEOUT
    last = said.decode(errors="replace").strip().rpartition("\n")[2]
    raise SourceError(f"{PROGRAM} ended" + (f": {last[:200]}" if last else ""))
