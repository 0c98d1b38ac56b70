"""Quality hints: what a node can tell about an observation without knowing any class."""

from typing import NamedTuple, Self

_FAINTEST = 7


class Hints(NamedTuple):
    """Each lies between 0 and 1, and travels as one byte. A node sends 0 for what it lacks."""

    level: float = 0  # mean brightness; or loudness, from -90 to 0 dB of full scale
    detail: float = 0  # sharpness of the picture; or how much the loudness varies
    fill: float = 0  # share of the picture that is in focus; or an event's length over 4 s
    border: float = 0  # share of the border that the focus touches; or the room's share of a sound
    change: float = 0  # share of the picture that changed since the last observation
    strength: float = 0  # how surely a part model takes the focus region for a thing

    def pack(self) -> bytes:
        return _pack(self)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        return cls(*(byte / 255 for byte in data[: len(cls._fields)]))


class Optics(NamedTuple):
    """Two more bytes after the hints, from a view that describes its whole picture."""

    crispness: float  # the logarithm of its strongest fine edges, from -7 to 0
    flatness: float  # the share of it that is exactly even, as only a drawn picture is

    def pack(self) -> bytes:
        return _pack((max(self.crispness / _FAINTEST + 1, 1 / 255), self.flatness))

    @classmethod
    def unpack(cls, hints: bytes) -> Self | None:
        if len(data := hints[len(Hints._fields) :]) < len(cls._fields) or not data[0]:
            return None
        return cls((data[0] / 255 - 1) * _FAINTEST, data[1] / 255)


def _pack(values: tuple[float, ...]) -> bytes:
    return bytes(round(255 * min(max(value, 0), 1)) for value in values)
