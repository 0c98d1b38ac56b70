"""What there is to replay."""

from collections.abc import Iterator
from dataclasses import dataclass

from coview.stream.entries import Entry


@dataclass(frozen=True)
class Tape:
    entries: Iterator[tuple[int, Entry]]  # with arrival times; a run opens with Started
    origin: int  # the time from which spans count
    seconds: float | None  # its length, if that is known
    views: frozenset[str]
