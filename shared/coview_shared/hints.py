"""Quality hints: what a node can tell about an observation without knowing any class."""

from typing import NamedTuple, Self


class Hints(NamedTuple):
    """Each lies between 0 and 1, and travels as one byte. A node sends 0 for what it lacks."""

    level: float = 0  # mean brightness; or loudness, from -90 to 0 dB of full scale
    detail: float = 0  # sharpness of the picture; or how much the loudness varies
    fill: float = 0  # share of the picture that is in focus; or an event's length over 4 s
    border: float = 0  # share of the picture's border that the focus region touches
    change: float = 0  # share of the picture that changed since the last observation
    strength: float = 0  # how surely a part model takes the focus region for a thing

    def pack(self) -> bytes:
        return bytes(round(255 * min(max(value, 0), 1)) for value in self)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        return cls(*(byte / 255 for byte in data[: len(cls._fields)]))
