"""Weighs the views of one row, for arrays, which come with no hints and no lessons to hold out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from coview.estimators import indicators
from coview.estimators.indicators import FAMILIAR, Level
from coview.estimators.support import Support
from coview.hbct.arrays import Array
from coview.hbct.learner import Learner
from coview.hbct.samples import Points


class Verdict(NamedTuple):
    clean: Points  # the views that are trusted
    mean: Array | None  # (C): the scores as Eq. 9 gives them; None if no view is trusted
    conflict: bool = False  # a trusted view plainly shows another class: a wrong pairing


class Judge:
    def __init__(self, learner: Learner, use_indicators: bool) -> None:
        self._learner, self._use_indicators = learner, use_indicators
        self._revision = -1
        self._made: dict[str, Support] = {}

    @property
    def alike(self) -> dict[str, float]:
        supports, views = self._supports(), self._learner.parameters.kernels
        return {view: supports[view].alike if view in supports else 1.0 for view in views}

    def __call__(
        self, points: Points, given: Mapping[str, Level], noise: Mapping[str, float] | None
    ) -> Verdict:
        """The indicators can only raise the `given` levels. Known `noise` stands in for them."""
        learner, supports = self._learner, self._supports()
        strange = np.full((len(points), len(learner.classes)), np.inf)
        for j, (view, point) in enumerate(points.items()):
            if view in supports:
                strange[j] = supports[view].strangeness(point)
        levels = np.array([given.get(view, Level.CLEAN) for view in points])
        projection = learner.project(points)
        silent = indicators.unversed(levels, strange)
        usual = np.array([(noise or learner.parameters.noise)[view] for view in points])
        near, far = indicators.near_and_far(levels, strange)
        outnumbered = far > near > 0  # it is the row that is strange, and some view is fooled
        if self._use_indicators and not noise and not outnumbered:
            if near:
                levels = np.where(silent, levels, indicators.by_support(levels, strange))
            levels = indicators.by_agreement(levels, projection, np.where(silent, np.inf, usual))
        clean = {v: x for (v, x), level in zip(points.items(), levels, strict=True) if not level}
        if not (trusted := (levels == Level.CLEAN) & ~silent).any():
            return Verdict(clean, None)
        mean = projection.fuse(np.where(silent, np.inf, indicators.noise_of(levels, usual))).scores
        own, named = strange[trusted].min(axis=1), strange[trusted, mean.argmax()]
        return Verdict(clean, mean, bool(np.any((own < FAMILIAR) & (named > 3 * own.clip(0.5)))))

    def _supports(self) -> dict[str, Support]:
        learner = self._learner
        if self._revision != learner.revision:
            self._revision, self._made = learner.revision, {}
            for view in learner.parameters.kernels:
                if rows := learner.rows(view):
                    _, lessons, classes, points = map(np.array, zip(*rows, strict=True))
                    self._made[view] = Support(points, classes, lessons, len(learner.classes))
        return self._made
