"""What `rpicam-vid --list-cameras` says of a Raspberry Pi's cameras, and which mode to ask for."""

import re
from typing import NamedTuple

_CAMERA = re.compile(r"^(\d+) : (\S+)(.*?)(?=^\d+ : |\Z)", re.MULTILINE | re.DOTALL)
_MODE = re.compile(r"(\d+)x(\d+) \[([\d.]+) fps - \(\d+, ?\d+\)/(\d+)x(\d+) crop\]")
_NEARLY = 0.95  # a binned mode may lose a few rows


class Mode(NamedTuple):
    width: int
    height: int
    fps: float
    area: int  # of the sensor that it reads


class PiSensor(NamedTuple):
    chip: str
    modes: list[Mode]

    def widest_mode(self, width: int, fps: float) -> Mode | None:
        """The smallest that sees everything. If it can, it also has this rate, and this width."""
        most = max((mode.area for mode in self.modes), default=0)
        whole = [mode for mode in self.modes if mode.area >= _NEARLY * most]
        return min(
            whole, key=lambda m: (max(fps - m.fps, 0), m.width < width, m.width), default=None
        )


def pi_sensors(listing: str) -> dict[int, PiSensor]:
    return {
        int(number): PiSensor(
            chip,
            [
                Mode(int(width), int(height), float(fps), int(across) * int(down))
                for width, height, fps, across, down in _MODE.findall(modes)
            ],
        )
        for number, chip, modes in _CAMERA.findall(listing)
    }
