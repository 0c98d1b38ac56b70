"""Tells where one visit ends and the next begins, and picks its settled samples to learn from."""

from collections.abc import Mapping

from coview.examples import Reading
from coview.model.indicators import Level
from coview.model.kernels import squared_distance
from coview.model.samples import Points
from coview.stream.align import Moment
from coview.stream.knowledge import Judgement
from coview_shared.messages import SECOND, Flag, ViewInfo

_ANOTHER_THING = 2.0  # usual distances, from one tick to the next
_LOOSEST = 0.25  # of a usual distance; unrelated things, at 1, must still count as a change
_AT_REST = 0.3
_SETTLED = 2 * SECOND // 5
_STAYING = 3 * SECOND  # by then, a word about the thing has been said if it will be


class Visits:
    def __init__(self) -> None:
        self._stills: Mapping[str, Reading] = {}
        self._believed: Points = {}
        self._resting: Points = {}
        self._rest_began = 0
        self._sample: tuple[Judgement, float] | None = None
        self._taken = False

    @property
    def occupied(self) -> bool:
        return bool(self._believed)

    def changed(self, stills: Mapping[str, Reading]) -> dict[str, Reading]:
        return {
            view: reading
            for view, reading in stills.items()
            if self._stills.get(view) is not reading
        }

    def may_have_ended(self, stills: Mapping[str, Reading]) -> bool:
        return stills != self._stills

    def has_ended(self, stills: Judgement, moment: Moment, views: Mapping[str, ViewInfo]) -> bool:
        """A visit ends when a believed view changes, or none that is left sees anything."""
        self._stills, before = stills.readings, self._believed
        now = {
            v: stills.points[v] for v, o in stills.verdict.views.items() if o.level is Level.CLEAN
        }
        if not now and not any(
            (glance := moment.glances.get(view))
            and not glance.reading
            and not glance.flags & Flag.DARK
            for view in before
        ):
            return False  # they are lost or blocked, which says nothing about the thing
        self._believed = now
        if now.keys() != self._resting.keys() or _moved(now, self._resting, views) > _AT_REST:
            self._resting, self._rest_began = now, moment.tick
        return not now.keys() & before.keys() or _moved(now, before, views) > _ANOTHER_THING

    def note(self, seen: Judgement, moment: Moment, time: float) -> tuple[Judgement, float] | None:
        """Returns a sample when it is time to learn from it."""
        if moment.events or self._rest_began == moment.tick:
            due = (
                self.take_sample()
                if self._rest_began == moment.tick or self._repeats(moment)
                else None
            )
            self._rest_began = max(self._rest_began, moment.tick - _SETTLED)
            self._taken = False
            if due:
                return due
        richer = not self._sample or len(seen.points) >= len(self._sample[0].points)
        if (
            seen.points
            and richer
            and not self._taken
            and moment.tick - self._rest_began >= _SETTLED
        ):
            self._sample = (seen, time)
        return self.take_sample() if moment.tick - self._rest_began >= _STAYING else None

    def take_sample(self) -> tuple[Judgement, float] | None:
        sample, self._sample = self._sample, None
        self._taken = self._taken or bool(sample)
        return sample

    def drop_sample(self) -> None:
        self._sample = None

    def _repeats(self, moment: Moment) -> bool:
        return bool(
            self._sample and any(view in self._sample[0].points for view, _ in moment.events)
        )


def _moved(now: Points, before: Points, views: Mapping[str, ViewInfo]) -> float:
    moves = (
        squared_distance(now[v], before[v]) / min(views[v].layout.alike, _LOOSEST)
        for v in now.keys() & before.keys()
    )
    return float(max(moves, default=0))
