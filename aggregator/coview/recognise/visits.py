"""Tells where one visit ends and the next begins, and picks its samples to learn from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from coview.hbct.kernels import squared_distance
from coview.hbct.samples import Points
from coview.recognise.vectors import Vector
from coview.recognise.verdict import Judgement, Verdict
from coview.types.examples import Reading
from coview.types.moments import Moment
from coview_shared.messages import SECOND, Flag

_ANOTHER_THING = 1.0  # usual distances, from one tick to the next
_LOOSEST = 0.25  # of a usual distance; unrelated things, at 1, must still count as a change
_AT_REST = 0.3
_SETTLED = 2 * SECOND // 5  # a visit's first moments show the thing coming in
_STAYING = 3 * SECOND  # by then, a word about the thing has been said if it will be
_SPACING = SECOND  # between samples of a thing that keeps moving


@dataclass(frozen=True)
class Settled:
    """A sample to learn from."""

    seen: Judgement
    time: float


class Ending(NamedTuple):
    sample: Settled | None  # if the visit has one that was not learnt from yet
    stale: dict[str, float]  # the probability that each view was, when it was last judged
    judged: int
    emptied: bool  # nothing has taken the thing's place


@dataclass
class Visits:
    alike: Mapping[str, float]
    stills: Mapping[str, Reading] = field(default_factory=dict)
    trusted: Mapping[str, Vector] = field(default_factory=dict)
    best: int | None = None
    began: int = 0
    resting: Mapping[str, Vector] = field(default_factory=dict)
    rest_began: int = 0
    sample: Settled | None = None
    taken: bool = False
    next_due: int = 0  # before which no sample of this visit is
    latest: tuple[Verdict, int] | None = None  # with its tick

    def changed(self, stills: Mapping[str, Reading]) -> list[str] | None:
        """The views with a new reading, or None if all is as in the last moment."""
        before, self.stills = self.stills, stills
        if stills == before:
            return None
        return [view for view, reading in stills.items() if reading is not before.get(view)]

    def follow(
        self, in_view: Judgement, blank: Collection[str], tick: int, turned: bool
    ) -> Ending | None:
        """A visit ends when trusted views jump to another class, or none left sees anything.

        A thing that moves or bends jumps too, but stays in its class. `blank` views see nothing.
        It also ends when the cameras have `turned` to another of the things in view.
        """
        verdict, before = in_view.verdict, self.trusted
        opinions = {} if verdict.empty else verdict.views
        now = {view: in_view.points[view] for view, each in opinions.items() if each.trusted}
        if not now and not before.keys() & set(blank):
            return None  # they are lost or blocked, which says nothing about the thing
        jumped = verdict.guess != self.best and self._moved(now, before) > _ANOTHER_THING
        self.trusted, self.best = now, verdict.guess
        if now.keys() != self.resting.keys() or self._moved(now, self.resting) > _AT_REST:
            self.resting, self.rest_began = now, tick
        if not (jumped or turned) and now.keys() & before.keys():
            return None
        self.began, self.next_due = tick, 0
        last, judged = self.latest or (Verdict(), 0)
        stale = {view: opinion.stale for view, opinion in last.views.items()}
        return Ending(self._take_sample(), stale, judged, emptied=not now)

    def note(self, sample: Settled, moment: Moment) -> Settled | None:
        """Returns a sample when it is time to learn from it."""
        tick, views, due = moment.tick, sample.seen.points, None
        events = [view for view, event in moment.events if not event.flags & Flag.BUSY]
        self.latest = sample.seen.verdict, tick
        if events or self.rest_began == tick:
            repeats = self.sample and any(view in self.sample.seen.points for view in events)
            if repeats or (self.rest_began == tick and tick >= self.next_due):
                due = self._take_sample()
            if due:
                self.next_due = tick + _SPACING
            if self.rest_began == tick:
                self.sample = None
            self.rest_began = max(self.rest_began, tick - _SETTLED)
            self.taken = False
        richer = not self.sample or len(views) >= len(self.sample.seen.points)
        if views and richer and not self.taken and (events or tick - self.began >= _SETTLED):
            self.sample = sample
        return due or (self._take_sample() if tick - self.rest_began >= _STAYING else None)

    def drop_sample(self) -> None:
        self.sample = None

    def _take_sample(self) -> Settled | None:
        taken, self.sample = self.sample, None
        self.taken = self.taken or bool(taken)
        return taken

    def _moved(self, now: Points, before: Points) -> float:
        moves = (
            squared_distance(now[view], before[view]) / min(self.alike[view], _LOOSEST)
            for view in now.keys() & before.keys()
        )
        return float(max(moves, default=0))
