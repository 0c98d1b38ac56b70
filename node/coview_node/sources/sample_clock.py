"""Capture times for live sound, whose drivers' own times cannot be trusted."""

from coview_node.media import SAMPLE_RATE, Samples, Sound

_CREEP = 0.002  # share of a delay that is put down to a slow sound card
_LOST = 0.5  # seconds of delay that mean samples were lost


class SampleClock:
    """Counts samples. Arrival can only be late, so the earliest arrivals set the origin."""

    def __init__(self) -> None:
        self._next: float | None = None

    def stamp(self, samples: Samples, arrival: float) -> Sound:
        length = len(samples) / SAMPLE_RATE
        start = arrival - length
        if self._next is not None and 0 < start - self._next < _LOST:
            start = self._next + _CREEP * (start - self._next)
        self._next = start + length
        return Sound(start, samples)
