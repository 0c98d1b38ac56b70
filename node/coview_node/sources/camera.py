"""A camera plugged into this machine."""

import sys
import time
from collections.abc import Generator
from functools import partial
from pathlib import Path

import cv2

from coview_node.media import BadFrame, Frame, Picture, Sense, Sound, SourceError
from coview_node.sources import video_devices
from coview_shared.errors import InputError
from coview_shared.settings import ViewSettings

_WARM_UP = 0.5  # seconds in which exposure settles; the next frame may become the background
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")  # a tenth of raw YUYV, of which a hub carries only one
_OLDEST = 5.0  # seconds; a driver whose stamps are older than this has another clock


class Camera:
    senses: tuple[Sense, ...] = ("pictures",)
    duration: float | None = None

    def __init__(self, settings: ViewSettings) -> None:
        device = settings.source.partition(":")[2]
        if not ((device.isdecimal() and len(device) < 5) or device.startswith("/")):
            raise InputError(f"{settings.source}: expected camera:NUMBER or camera:/dev/PATH")
        self._device = int(device) if device.isdecimal() else device
        self._size, self._fps, self.notice = settings.size, settings.given_fps, ""

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        capture = self._open()
        try:
            if not capture.isOpened():
                raise SourceError(self._why_closed())
            self._configure(capture)
            ready, last = None, 0.0
            while capture.grab():
                last = max(_captured(capture), last + 1e-6)
                ready = ready or last + _WARM_UP
                if last >= ready:
                    yield Frame(last, partial(_retrieve, capture))
            if ready:
                raise SourceError("the camera stopped giving frames")
            raise SourceError(
                "it opens, but gives no frames. If it shares a USB hub with another camera, "
                "lower its size or fps, or move it to another port."
            )
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        """OpenCV would open a device's path with FFmpeg, which takes no settings from it."""
        is_device = isinstance(self._device, int) or Path(self._device).is_char_device()
        linux = sys.platform == "linux" and is_device
        return cv2.VideoCapture(self._device, cv2.CAP_V4L2 if linux else cv2.CAP_ANY)

    def _configure(self, capture: cv2.VideoCapture) -> None:
        """The format decides which sizes there are, and the size which rates."""
        capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
        sides = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        for side, pixels in zip(sides, self._size or (), strict=False):
            capture.set(side, pixels)
        if self._fps:
            capture.set(cv2.CAP_PROP_FPS, self._fps)
        size = tuple(round(capture.get(side)) for side in sides)
        self.notice = ""
        if self._size and size != self._size:
            self.notice = "it has no size {}x{}, and gives {}x{}".format(*self._size, *size)

    def _why_closed(self) -> str:
        number = isinstance(self._device, int)
        path = video_devices.DEV / (f"video{self._device}" if number else str(self._device))
        try:
            device = video_devices.query(path)
        except PermissionError:
            return "it is not allowed to you. Join the group video, and log in again."
        except FileNotFoundError:
            cause = "it is not plugged in"
        except OSError:
            cause = "it is not a camera"
        else:
            if device.gives_pictures:
                return "cannot open it. Is another program using it?"
            if device.is_pi_camera:
                return "it is a Raspberry Pi's own camera. Use picam:0."
            cause = f"it is the part of {device.card} that gives no pictures"
        found = ", ".join(f"camera:{name}" for name in video_devices.cameras(lambda *_: None))
        return f"{cause}. Cameras here: {found or 'none'}"


def _captured(capture: cv2.VideoCapture) -> float:
    """Linux stamps a frame on the monotonic clock, which tells how long it waited in the driver."""
    now, stamp = time.monotonic(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
    return stamp if now - _OLDEST < stamp <= now else now


def _retrieve(capture: cv2.VideoCapture) -> Picture:
    good, picture = capture.retrieve()
    if not good:
        raise BadFrame
    return picture
