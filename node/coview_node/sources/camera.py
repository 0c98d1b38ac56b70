"""A camera plugged into this machine."""

import time
from collections.abc import Generator
from functools import partial

import cv2

from coview_node.media import Frame, Picture, Sense, Sound, SourceError
from coview_shared.errors import InputError
from coview_shared.settings import ViewSettings

_WARM_UP = 0.5  # seconds in which exposure settles; the next frame may become the background


class Camera:
    senses: tuple[Sense, ...] = ("pictures",)
    duration: float | None = None

    def __init__(self, settings: ViewSettings) -> None:
        device = settings.source.partition(":")[2]
        if not ((device.isdecimal() and len(device) < 5) or device.startswith("/")):
            raise InputError(f"{settings.source}: expected camera:NUMBER or camera:/dev/PATH")
        self._device = int(device) if device.isdecimal() else device

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        capture = cv2.VideoCapture(self._device)
        try:
            if not capture.isOpened():
                raise SourceError("cannot open it. Is it plugged in, free, and allowed to you?")
            ready = time.monotonic() + _WARM_UP
            while capture.grab():
                if (now := time.monotonic()) > ready:
                    yield Frame(now, partial(_retrieve, capture))
            raise SourceError("the camera stopped giving frames")
        finally:
            capture.release()


def _retrieve(capture: cv2.VideoCapture) -> Picture:
    good, picture = capture.retrieve()
    if not good:
        raise SourceError("the camera gave a frame that cannot be decoded")
    return picture
