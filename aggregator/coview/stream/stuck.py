"""Finds cameras that show an old picture.

Stillness is no fault. But when another view changes to a class that this one rules out, the one
that changed is believed. Once makes a view stale; three times without a change make it stuck.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from coview.model.arrays import Array
from coview.model.indicators import FAMILIAR, Level, rules_out
from coview.model.kernels import squared_distance
from coview.model.learner import Verdict
from coview.model.samples import Points
from coview_shared.messages import SECOND

_SAME_PICTURE = 0.1  # of the usual distance between two sights of one thing
_HEAD_START = SECOND // 2  # views of one change may be this far apart
_STUCK_AFTER = 3


@dataclass
class _Still:
    point: Array
    since: int
    contradictions: list[int] = field(default_factory=list)  # when the others changed
    contradicted: bool = False
    lesson: int | None = None  # the window sample with this picture


class Stillness:
    def __init__(self) -> None:
        self._views: dict[str, _Still] = {}

    def forget(self, view: str) -> None:
        self._views.pop(view, None)

    def watch(self, points: Points, alike: Mapping[str, float], time: int) -> None:
        for view, point in points.items():
            still = self._views.get(view)
            if not still or squared_distance(point, still.point) > _SAME_PICTURE * alike[view]:
                self._views[view] = _Still(point, time)

    def levels(self) -> dict[str, Level]:
        return {
            view: Level.OCCLUDED if len(still.contradictions) >= _STUCK_AFTER else Level.DEGRADED
            for view, still in self._views.items()
            if still.contradicted or len(still.contradictions) >= _STUCK_AFTER
        }

    def weigh(self, verdict: Verdict) -> list[int]:
        """Note who contradicts whom. Returns the window samples to take back."""
        taken_back = []
        opinions = {
            view: o
            for view, o in verdict.views.items()
            if view in self._views and o.scores is not None
        }
        for view, opinion in opinions.items():
            assert opinion.scores is not None
            still = self._views[view]
            newer = [
                (self._views[name].since, int(other.scores.argmax()))
                for name, other in opinions.items()
                if self._views[name].since > still.since + _HEAD_START
                and other.scores is not None
                and other.level is Level.CLEAN
                and other.strangeness.min() < FAMILIAR
            ]
            if not newer:  # once may have been the other view's fault
                still.contradicted &= len(still.contradictions) > 1
                continue
            still.contradicted = all(rules_out(opinion.scores, index) for _, index in newer)
            latest = max(newer)[0]
            if still.contradicted and len(still.contradictions) < _STUCK_AFTER:
                if not still.contradictions or latest > still.contradictions[-1] + _HEAD_START:
                    still.contradictions.append(latest)
                if still.lesson is not None and len(still.contradictions) == _STUCK_AFTER:
                    taken_back.append(still.lesson)
        return taken_back

    def fresh(self, views: Mapping[str, object]) -> list[str]:
        """Those whose picture is not in the window yet. Twice, it would tie two things together."""
        return [
            view for view in views if view not in self._views or self._views[view].lesson is None
        ]

    def learnt(self, key: int, views: Mapping[str, object]) -> None:
        for view in self._views.keys() & views.keys():
            self._views[view].lesson = key
