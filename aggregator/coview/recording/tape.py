"""What there is to replay."""

from collections.abc import Iterator
from dataclasses import dataclass

from coview.types.entries import Clock, Entry
from coview_shared.messages import SECOND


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
