"""Judges one sample: weighs its views, fuses them by HBCT, and says how strange it is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.confidence import probabilities, relative
from coview.hbct.kernels import Kernel
from coview.hbct.learner import Learner
from coview.hbct.samples import Points
from coview.recognise.calibration import Calibration, Sensed, mean_measure
from coview.recognise.eyesight import BLIND
from coview.recognise.reliability import OCCLUDED, Evidence, infer, noise_of
from coview.recognise.support import Habits, Measure, Row, Support
from coview.recognise.verdict import Opinion, Verdict

_SHARPNESS = 8.0  # turns one view's scores into probabilities
_MISFIT = 0.5  # added to a new sample's noise: a view that has seen the like may yet be wrong
_RULED_OUT = 0.02  # probability of a class
_PEER = 0.5  # of the best view's reliability, from which a view is trusted


class ViewModel(NamedTuple):
    kernel: Kernel  # with no nuisance taken out, since that was fitted to the held-out lessons too
    habits: Habits
    blocked: Sequence[Array]


class Recogniser:
    def __init__(
        self,
        learner: Learner,
        views: Mapping[str, ViewModel],
        hints: Mapping[str, Mapping[int, Array]],
        recent: Mapping[int, Mapping[str, Sensed]],
        strictness: float,
        weighs: bool = True,
    ) -> None:
        """`hints` are by view and then by the key of `learner.rows`.

        Unless it `weighs` them, every view is taken to be clean.
        """
        self._learner, self._weighs = learner, weighs
        self._supports = {
            name: Support([Row(*row) for row in rows], len(learner.classes), *view)
            for name, view in views.items()
            if (rows := learner.rows(name))
        }
        self.calibration = Calibration(self._supports, hints, recent, strictness)

    def judge(
        self,
        sample: Mapping[str, Sensed],
        past: Mapping[str, tuple[bool, float]],
        blank: Sequence[float],
        blind: Mapping[str, float],
    ) -> Verdict:
        """`past` is from `Staleness`, `blind` from `Eyesight`, and `blank` is as in `infer`."""
        views = tuple(view for view in sample if view in self._supports)
        order = (*views, *(view for view in sample if view not in views))
        measure = self._measure(sample, views)
        evidence = self._evidence(sample, order, measure, past, blind)
        belief = infer(evidence, blank)
        if not self._weighs:
            belief = belief._replace(clean=np.ones(len(order)), stale=np.zeros(len(order)))
        clean, stale = (dict(zip(order, each.tolist(), strict=True)) for each in belief[:2])
        empty = belief.empty if belief.empty > 0.5 and max(clean.values()) < OCCLUDED else 0.0
        if not views:
            return Verdict({view: Opinion(clean[view], stale[view]) for view in sample}, empty)

        # A view that never saw the likeliest class cannot speak of it.
        versed = np.flatnonzero(evidence.known[:, belief.classes.argmax()]).tolist()
        versed = versed or list(range(len(views)))
        speaking = {views[j]: sample[views[j]].point for j in versed}
        mean, weights = self._fuse(speaking, measure.scores[versed], belief.clean[versed])

        least = _PEER * max(clean[view] for view in speaking)
        trusted = [j for j in versed if clean[views[j]] >= least]
        together = mean_measure(measure.distances[trusted, None], measure.scores[trusted, None])
        scores = relative(np.where(np.isfinite(together.distances[0]), mean, 0))
        # The window may have made the class clear, so its lead is HBCT's.
        together = together._replace(scores=(scores * abs(together.scores).max())[None])
        refusal = self.calibration.refusal([views[j] for j in trusted])
        blindness = min(blind.get(views[j], 0.0) for j in trusted)
        stranger = float(refusal.log_odds(together)[0]) + blindness

        answers, best = self._own_answers(views, measure), scores.argmax()
        dissents = evidence.known[:, best] & (evidence.classes[:, best] < _RULED_OUT)
        opinions = {
            view: Opinion(
                clean[view],
                stale[view],
                clean[view] >= least,
                weights.get(view, 0.0),
                answers[view] if view in speaking else None,
                bool(dissents[order.index(view)]),
            )
            for view in sample
        }
        leader, oddest = max(weights, key=weights.__getitem__), None
        if evidence.odd[order.index(leader)] > 1:
            usual = self.calibration.expectation(leader)
            oddest = int(usual.each_odd(sample[leader].hints).argmax())
        return Verdict(opinions, empty, scores, stranger, refusal.limit, oddest, blindness > BLIND)

    def _measure(self, sample: Mapping[str, Sensed], views: Sequence[str]) -> Measure:
        """A row for each of these views."""
        both = np.empty((2, len(views), len(self._learner.classes)))
        for j, view in enumerate(views):
            both[0, j], both[1, j] = self._supports[view].measure(sample[view].point[None])
        return Measure(*both)

    def _evidence(
        self,
        sample: Mapping[str, Sensed],
        order: tuple[str, ...],
        measure: Measure,
        past: Mapping[str, tuple[bool, float]],
        blind: Mapping[str, float],
    ) -> Evidence:
        """The views that have a row of `measure` come first in `order`. The rest know nothing."""
        count, shape = len(measure.scores), (len(order), len(self._learner.classes))
        classes, known = np.zeros(shape), np.zeros(shape, bool)
        (far, odd), (old, blame) = np.ones((2, len(order))), np.zeros((2, len(order)))
        if views := order[:count]:
            usual = self.calibration.panel(views).expectation
            known[:count] = np.isfinite(measure.distances)
            scores = np.where(known[:count], measure.scores, -np.inf)
            classes[:count] = probabilities(scores, _SHARPNESS)
            far[:count] = usual.far(measure.distances.min(axis=1))
            odd[:count] = usual.odd(np.array([sample[view].hints for view in views]))
            old[:count], blame[:count] = zip(*(past.get(v, (False, 0)) for v in views), strict=True)
        odds = np.array([blind.get(view, 0.0) for view in order])
        return Evidence(classes, known, far, odd, old, blame, odds)

    def _fuse(self, points: Points, own: Array, clean: Array) -> tuple[Array, dict[str, float]]:
        """HBCT's scores (C), and each view's share in them. `own` has each view's own scores."""
        skills, usual = self.calibration.skills, self._learner.parameters.noise
        merits = clean * [skills[view] for view in points] * _decisiveness(own)
        noise = noise_of(merits, np.array([usual[view] + _MISFIT for view in points]))
        fused = self._learner.project(points).fuse(noise)
        shares = np.maximum(fused.weights, 0)
        return fused.scores, dict(zip(points, (shares / shares.sum()).tolist(), strict=True))

    def _own_answers(self, views: tuple[str, ...], measure: Measure) -> dict[str, int | None]:
        _, refusal, limits = self.calibration.panel(views)
        refused, best = refusal.log_odds(measure) > limits, measure.scores.argmax(axis=1).tolist()
        return {view: None if refused[j] else best[j] for j, view in enumerate(views)}


def _decisiveness(scores: Array) -> Array:
    """From 0.3 for a view that cannot choose between two classes, to 1.3 for one that is sure."""
    ranked = np.sort(np.maximum(scores, 0))
    second = ranked[:, -2] if ranked.shape[1] > 1 else 0
    return np.asarray(1.3 - second / np.maximum(ranked[:, -1], 1e-9))
