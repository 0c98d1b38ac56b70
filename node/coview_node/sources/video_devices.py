"""Linux's video devices. A USB camera has two, and only the first gives pictures."""

import fcntl
import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

DEV = Path("/dev")
_QUERY = 0x80685600  # VIDIOC_QUERYCAP, which fills a struct v4l2_capability
_CAPABILITY = struct.Struct("=16s32s32sIII12x")
_CAPTURES = 0x1
_PI_DRIVERS = ("unicam", "rp1-cfe", "bcm2835-isp", "pispbe")  # these need rpicam-vid


class VideoDevice(NamedTuple):
    path: Path
    driver: str
    card: str
    abilities: int

    @property
    def is_pi_camera(self) -> bool:
        return self.driver.startswith(_PI_DRIVERS)

    @property
    def gives_pictures(self) -> bool:
        return bool(self.abilities & _CAPTURES) and not self.is_pi_camera


def query(path: Path) -> VideoDevice:
    """It does not take the device from a program that is using it."""
    file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        answer = fcntl.ioctl(file, _QUERY, bytes(_CAPABILITY.size))
    finally:
        os.close(file)
    driver, card, _, _, _, abilities = _CAPABILITY.unpack(answer)
    driver, card = (text.partition(b"\0")[0].decode(errors="replace") for text in (driver, card))
    return VideoDevice(path, driver, card, abilities)


def cameras(complain: Callable[[Path, OSError], object]) -> dict[Path, VideoDevice]:
    """Those that give pictures, each by a path that survives replugging if it has one.

    Cameras of one model often share a serial number, and are then told apart by their sockets.
    """
    found = []
    for path in sorted(DEV.glob("video[0-9]*"), key=lambda path: (len(path.name), path.name)):
        try:
            found.append(query(path))
        except OSError as error:
            complain(path, error)
    found = [device for device in found if device.gives_pictures]
    by_id, by_socket = (links(DEV / "v4l" / folder) for folder in ("by-id", "by-path"))
    unnamed = {device.card for device in found if device.path not in by_id}
    lasting = by_socket | {d.path: by_id[d.path] for d in found if d.card not in unnamed}
    return {lasting.get(device.path, device.path): device for device in found}


def links(folder: Path) -> dict[Path, Path]:
    """The first link in the folder to each device."""
    return {link.resolve(): link for link in sorted(folder.glob("*"), reverse=True)}
