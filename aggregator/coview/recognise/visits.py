"""Tells where one visit ends and the next begins, and picks its samples to learn from."""

from collections.abc import Collection, Mapping
from typing import Generic, TypeVar

from coview.hbct.kernels import squared_distance
from coview.hbct.samples import Points
from coview.recognise.verdict import Verdict
from coview_shared.messages import SECOND

_ANOTHER_THING = 1.0  # usual distances, from one tick to the next
_LOOSEST = 0.25  # of a usual distance; unrelated things, at 1, must still count as a change
_AT_REST = 0.3
_SETTLED = 2 * SECOND // 5  # a visit's first moments show the thing coming in
_STAYING = 3 * SECOND  # by then, a word about the thing has been said if it will be
_SPACING = SECOND  # between samples of a thing that keeps moving

Sample = TypeVar("Sample")


class Visits(Generic[Sample]):
    def __init__(self, alike: Mapping[str, float]) -> None:
        self._alike = alike
        self._trusted: Points = {}
        self._best: int | None = None
        self._began = 0
        self._resting: Points = {}
        self._rest_began = 0
        self._sample: tuple[Sample, Collection[str]] | None = None  # with its views
        self._taken = False
        self._next = 0  # before which no sample of this visit is due

    @property
    def occupied(self) -> bool:
        return bool(self._trusted)

    def has_ended(
        self, stills: Points, verdict: Verdict, blank: Collection[str], tick: int
    ) -> bool:
        """It ends when trusted views jump to another class, or none that is left sees anything.

        A thing that moves or bends jumps too, but stays in its class. `blank` views see nothing.
        """
        before, best = self._trusted, verdict.guess
        now = {v: stills[v] for v, o in verdict.views.items() if o.trusted and not verdict.empty}
        if not now and not before.keys() & set(blank):
            return False  # they are lost or blocked, which says nothing about the thing
        jumped = best != self._best and self._moved(now, before) > _ANOTHER_THING
        self._trusted, self._best = now, best
        if now.keys() != self._resting.keys() or self._moved(now, self._resting) > _AT_REST:
            self._resting, self._rest_began = now, tick
        if ended := jumped or not now.keys() & before.keys():
            self._began, self._next = tick, 0
        return ended

    def note(
        self, sample: Sample, views: Collection[str], events: Collection[str], tick: int
    ) -> Sample | None:
        """Returns a sample when it is time to learn from it. `events` are views with a new one."""
        due = None
        if events or self._rest_began == tick:
            repeats = self._sample and any(view in self._sample[1] for view in events)
            if repeats or (self._rest_began == tick and tick >= self._next):
                due = self.take_sample()
            if due:
                self._next = tick + _SPACING
            if self._rest_began == tick:
                self._sample = None
            self._rest_began = max(self._rest_began, tick - _SETTLED)
            self._taken = False
        richer = not self._sample or len(views) >= len(self._sample[1])
        if views and richer and not self._taken and (events or tick - self._began >= _SETTLED):
            self._sample = (sample, views)
        return due or (self.take_sample() if tick - self._rest_began >= _STAYING else None)

    def take_sample(self) -> Sample | None:
        taken, self._sample = self._sample, None
        self._taken = self._taken or bool(taken)
        return taken[0] if taken else None

    def drop_sample(self) -> None:
        self._sample = None

    def _moved(self, now: Points, before: Points) -> float:
        moves = (
            squared_distance(now[view], before[view]) / min(self._alike[view], _LOOSEST)
            for view in now.keys() & before.keys()
        )
        return float(max(moves, default=0))
