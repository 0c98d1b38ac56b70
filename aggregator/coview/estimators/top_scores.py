"""Spoiled views in a batch, where no node gives hints and distances have no known scale.

A view is doubted when its top score is far below its usual one, and another view's is not. The
scores come from the examples alone: a recurring occluder, once in the window, backs itself.

It is for rows with too few views to vote. Among many, one is always sure and one always unsure.
"""

from collections.abc import Sequence

import numpy as np

from coview.estimators.indicators import Level
from coview.hbct.consensus import Consensus, Member
from coview.hbct.samples import Labelled, Points
from coview.hbct.tuning import Parameters

_USUAL = 0.8  # quantile of the top scores; up to half the rows may be spoiled
_WEAK = 0.6  # of the best view's share of its usual top score
_NOISE = 0.05


class TopScores:
    def __init__(
        self, parameters: Parameters, examples: Sequence[Labelled], rows: Sequence[Points]
    ) -> None:
        self._models = {
            view: Consensus(
                {view: kernel},
                [
                    (e.key, Member({view: e.points[view]}, {view: _NOISE}, e.label))
                    for e in examples
                    if view in e.points
                ],
            )
            for view, kernel in parameters.kernels.items()
        }
        tops = [self._tops(points) for points in rows]
        self._usual = {
            view: float(np.quantile(seen, _USUAL)) + 1e-12
            for view in self._models
            if (seen := [top[view] for top in tops if view in top])
        }

    def levels(self, points: Points) -> dict[str, Level]:
        shares = {
            view: min(1, top / self._usual[view])
            for view, top in self._tops(points).items()
            if view in self._usual
        }
        best = max(shares.values(), default=0)
        return {view: Level.DEGRADED for view, share in shares.items() if share < _WEAK * best}

    def _tops(self, points: Points) -> dict[str, float]:
        tops = {}
        for view, point in points.items():
            if len((model := self._models[view]).classes) > 1:
                scores = model.project({view: point}).answers[0]
                tops[view] = float(scores.max() - scores.mean())
        return tops
