"""A zone's model: its examples in the solver, and its verdict on one sample."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from coview.examples import Example, Reading
from coview.model.consensus import Consensus, Member
from coview.model.kernels import Rbf, squared_distances
from coview.model.variety import varied
from coview.results import ViewResult
from coview.stream.points import to_points
from coview_shared.messages import ViewInfo

_CLEAN = 0.05


@dataclass(frozen=True)
class Verdict:
    label: str | None
    confidence: float
    views: dict[str, ViewResult]


class Recogniser:
    def __init__(
        self, views: Mapping[str, ViewInfo], examples: list[Example], capacity: int
    ) -> None:
        self._views = views
        usable = [(e, points) for e in examples if (points := to_points(e.readings, views))]
        chosen = [
            usable[i]
            for i in varied([p for _, p in usable], [e.label for e, _ in usable], capacity)
        ]
        kernels = {}
        for view in views:
            x = np.array([points[view] for _, points in chosen if view in points])
            kernels[view] = Rbf(
                2 * max(0.05, float(np.median(squared_distances(x, x)))) if len(x) > 2 else 1
            )
        members = [(e.id, Member(p, dict.fromkeys(p, _CLEAN), e.label)) for e, p in chosen]
        self._model = Consensus(kernels, members)
        self.classes = self._model.classes

    def judge(self, readings: Mapping[str, Reading]) -> Verdict:
        if not self.classes:
            return Verdict(None, 0, {view: ViewResult("clean") for view in readings})
        projection = self._model.project(to_points(readings, self._views))
        fused = projection.fuse(np.full(len(readings), _CLEAN))
        views = {
            view: ViewResult("clean", self.classes[int(scores.argmax())], float(weight))
            for view, scores, weight in zip(
                readings, projection.answers, fused.weights, strict=True
            )
        }
        odds = np.exp(8 * (fused.scores - fused.scores.max()))
        return Verdict(self.classes[int(odds.argmax())], float(1 / odds.sum()), views)
