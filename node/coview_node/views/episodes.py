"""Joins moments of activity into events, and says when each is due to be described."""

from typing import Any, NamedTuple

from coview_shared.messages import Flag

LONGEST = 10.0  # seconds, after which an event ends and another may begin
_FIRST = 1.1  # seconds before the first interim description, so that a word or a nod has none
_AGAIN = 0.5  # seconds between them, well within a zone's usual `hold`


class Episode(NamedTuple):
    start: float
    end: float
    final: bool

    @property
    def fill(self) -> float:
        """Its length as a hint, which the protocol gives in units of 4 s."""
        return (self.end - self.start) / 4

    def fields(self, time: float, flags: int = 0) -> dict[str, Any]:
        """Its part of an observation. Whole milliseconds keep `stamp - began` the same."""
        now, start, end = (round(t * 1000) for t in (time, self.start, self.end))
        return {
            "time": now / 1000,
            "flags": int(flags | (not self.final and Flag.BUSY)),
            "began": now - start,
            "ended": max(0, now - end),
        }


class Episodes:
    def __init__(self, step: float, pause: float, shortest: float) -> None:
        """An event ends after `pause` seconds, and needs `shortest` seconds of activity."""
        self._step, self._pause, self._shortest = step, pause, shortest
        self._start = self._end = self._due = 0.0
        self._active = 0  # steps

    @property
    def busy(self) -> bool:
        return self._active > 0

    def add(self, time: float, active: bool) -> Episode | None:
        """Take the step that ends at this time."""
        if active:
            if not self.busy:
                self._start, self._due = time - self._step, time + _FIRST
            self._active, self._end = self._active + 1, time
        if not self.busy:
            return None
        enough = self._active >= round(self._shortest / self._step)
        if time - self._end >= self._pause - self._step / 2 or time - self._start >= LONGEST:
            self._active = 0
            return Episode(self._start, self._end, final=True) if enough else None
        if active and enough and time >= self._due:
            self._due = time + _AGAIN
            return Episode(self._start, self._end, final=False)
        return None
