"""When each tick is due, in a replay at a set speed."""

from coview_shared.messages import SECOND


class Pace:
    """The time between two runs, and any other in which there were no ticks, is skipped."""

    def __init__(self, speed: float) -> None:
        self._speed, self._played = speed, 0
        self._run: object = None
        self._reached = 0

    def due(self, tick: int, period: int, run: object) -> float:
        """Seconds after the first tick. `period` is the usual time between ticks of its zone."""
        if run is not self._run or tick - self._reached > period + SECOND:
            self._run, self._reached = run, tick
        self._played += max(0, tick - self._reached)
        self._reached = max(tick, self._reached)
        return self._played / SECOND / self._speed
