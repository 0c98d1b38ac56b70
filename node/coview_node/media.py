"""The types that pass from sources to views."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from coview_shared.messages import Sense as Sense

SAMPLE_RATE = 16_000

Picture = NDArray[Any]  # (rows, columns, 3) bytes, blue first
Samples = NDArray[np.float32]  # mono, at SAMPLE_RATE, between -1 and 1


class Frame(NamedTuple):
    """A picture that is converted only if somebody wants it, and before the next is drawn.

    A large one may be far quicker to make at half its size. Once `read_half` has given that, `read`
    can be left until it is needed.
    """

    time: float
    read: Callable[[], Picture]
    read_half: Callable[[], Picture | None] = lambda: None

    def read_roughly(self) -> Picture:
        """At half its size, if that still has 960 pixels along its longer side."""
        return self.read() if (half := self.read_half()) is None else half


class Repeat(Frame):
    """An earlier picture in place of a frame that was not decoded. It lacks the sensor's noise."""


class Sound(NamedTuple):
    time: float  # of the first sample
    samples: Samples


class Numbers(NamedTuple):
    """Readings that have come by `time`. With none, it says that the last ones still hold."""

    time: float
    values: NDArray[Any] = np.zeros((0, 0))  # a row for each reading; NaN where a channel has none
    names: Sequence[str] = ()  # of the columns; else they are 1, 2 and so on
    ages: NDArray[Any] | None = None  # how long before `time` each row was read; else no time
    held: Mapping[str, float] = {}  # each channel's last value before these; the node fills it in


class Sighting(NamedTuple):
    """What a mote makes of a frame. It has no descriptor if it shows the empty scene."""

    flags: int = 0
    hints: bytes = b""
    box: bytes = b""  # of the thing; a whole frame has none
    descriptor: bytes = b""


class MoteOrders(Protocol):
    """The way back to a mote. Any thread may use it."""

    def ask_for(self, things: bool, period: float) -> None: ...

    def learn_empty(self, start: float, end: float) -> str:
        """Returns what went wrong, if anything."""

    def take_back(self) -> str: ...

    @property
    def owes(self) -> bool:
        """Whether the last order waits for it to wake."""


class Relayed(NamedTuple):
    """What a mote sees, or with no `sighting`, only that its relay is listening."""

    time: float
    mote: MoteOrders
    sighting: Sighting | None = None
    taught: bool = False  # its empty scene is not a guess
    held: bool = False  # it sleeps, and this is what it last saw


Item = Frame | Sound | Numbers | Relayed


def converted(frame: Frame) -> Frame:
    """One that can still be read after the next has been drawn."""
    if (half := frame.read_half()) is not None:
        return frame._replace(read=cache(frame.read), read_half=lambda: half)
    picture = frame.read()
    return type(frame)(frame.time, lambda: picture)


def end_of(item: Item) -> float:
    """When all of it has been captured."""
    return item.time + (len(item.samples) / SAMPLE_RATE if isinstance(item, Sound) else 0)


class SourceError(Exception):
    """A sensor failed. The node reports it, and opens the source again."""


class Unauthorised(SourceError):
    """A camera refused the password. Many lock the account if that happens often."""


class BadFrame(SourceError):
    """One frame is damaged, and the next may well be whole."""

    def __init__(self) -> None:
        super().__init__("the camera gave a frame that cannot be decoded")


class Source(Protocol):
    """Coview's own sources may also have a `notice` of what is amiss, and a longer `patience`."""

    @property
    def senses(self) -> tuple[Sense, ...]:
        """What it can give. A view gets the first unless its settings need another."""

    @property
    def duration(self) -> float | None:
        """None for a sensor, whose times are `time.monotonic()`. A file counts from 0."""

    def stream(self, senses: set[Sense]) -> Generator[Item]:
        """Open the source, and yield in order of time until it ends."""
