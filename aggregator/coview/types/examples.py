"""What a zone knows: what it was taught, and what it kept from the stream."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from coview.types.pickling import ByFields
from coview_shared.messages import Frozen
from coview_shared.names import Label, Name

LONGEST_FILE_NAME = 300
_MOST_FINGERPRINTS = 16  # of one view, so that a welcome fits in a message


@dataclass(frozen=True, slots=True)
class Reading(ByFields):
    """One view's part of a sample. A zone holds thousands, so it is no pydantic model."""

    fingerprint: str
    descriptor: bytes
    hints: bytes = b""
    flags: int = 0


class Example(Frozen):
    """A labelled sample. Those taught by one command share a lesson, and its span of time."""

    id: int
    lesson: int
    label: Label
    time: float
    start: float
    end: float
    readings: dict[Name, Reading]
    blocked: bool = False  # it shows no class, but what its one view looks like when blocked
    file: Annotated[str, Field(max_length=LONGEST_FILE_NAME)] = (
        ""  # within the folder that it was taught from
    )


class Memory(Frozen):
    """A sample that nobody labelled, kept from the stream."""

    id: int
    time: float
    readings: dict[Name, Reading]
    anchor: int | None = None  # in the window: the example that it resembles
    guess: Label | None = None  # the likeliest class of a doubt, or of a recent one that was named
    sightings: int = 1  # how often a doubt has come up
    recent: bool = False  # it is one of the latest samples, by which views are compared

    @property
    def is_doubt(self) -> bool:
        return self.anchor is None and not self.recent


def last_used(samples: Iterable[Example | Memory]) -> dict[tuple[str, str], float]:
    """The time of the latest sample, by view and fingerprint."""
    return {
        (view, reading.fingerprint): sample.time
        for sample in sorted(samples, key=lambda sample: sample.time)
        for view, reading in sample.readings.items()
    }


def newest_fingerprints(times: Mapping[tuple[str, str], float]) -> dict[str, tuple[str, ...]]:
    """For each view, those that it last learnt with."""
    found: dict[str, list[str]] = {}
    for view, fingerprint in sorted(times, key=lambda made: -times[made]):
        found.setdefault(view, []).append(fingerprint)
    return {view: tuple(sorted(each[:_MOST_FINGERPRINTS])) for view, each in found.items()}


def fingerprints(samples: Iterable[Example | Memory]) -> dict[str, tuple[str, ...]]:
    return newest_fingerprints(last_used(samples))


class ViewTuning(Frozen):
    fingerprint: str
    width: float = Field(gt=0)
    emphasis: tuple[Annotated[float, Field(gt=0)], ...] = ()
    noise: float = Field(ge=1e-3, le=1e3)
    nuisance: str = ""  # its axes: rows of little-endian half floats, in Base64
    gain: float = Field(default=1, gt=0)
    agreement: tuple[float, ...] = ()  # what the stream showed of its noise and skill


class Tuning(Frozen):
    """The outcome of cross-validation."""

    views: dict[Name, ViewTuning] = {}
    harmed: bool = False  # held-out lessons did worse with the window than without
