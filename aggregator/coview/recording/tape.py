"""What there is to replay."""

from collections.abc import Iterator
from dataclasses import dataclass

from coview.types.entries import Clock, Entry, Started
from coview_shared.messages import SECOND

_UNCLOCKED = 10 * SECOND  # far longer than an aggregator goes without noting the time


@dataclass(frozen=True)
class Tape:
    entries: Iterator[tuple[int, Entry]]  # with arrival times; a run opens with Started
    origin: int  # the time from which spans count
    seconds: float | None  # its length, if that is known
    views: frozenset[str]
    zones: frozenset[str] = frozenset()


def clocked(entries: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, Entry]]:
    """Tell the core the time every second, as an aggregator would."""
    last = 0
    for time, entry in entries:
        if time - last >= SECOND:
            last = time
            yield time, Clock()
        yield time, entry


def without_gaps(
    entries: Iterator[tuple[int, Entry]], longest: int = _UNCLOCKED
) -> Iterator[tuple[int, Entry]]:
    """Only a clock entry makes the core skip a gap, and a damaged time may open one of years."""
    clocked, clock = 0, Clock()
    for time, entry in entries:
        if isinstance(entry, Started | Clock):
            clocked, clock = time, entry if isinstance(entry, Clock) else Clock()
        elif time - clocked > longest:
            clocked = time
            yield time, clock
        yield time, entry
