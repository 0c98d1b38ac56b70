"""Judges one sample: weighs its views, fuses them by HBCT, and says how strange it is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.confidence import probabilities, relative
from coview.hbct.kernels import Kernel
from coview.hbct.learner import Learner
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
        measures = {
            view: self._supports[view].measure(seen.point[None])
            for view, seen in sample.items()
            if view in self._supports
        }
        evidence = {
            view: self._evidence(view, seen, measures.get(view), *past.get(view, (False, 0)))
            for view, seen in sample.items()
        }
        evidence |= {view: evidence[view]._replace(blind=odds) for view, odds in blind.items()}
        belief = infer(evidence, blank, len(self._learner.classes))
        if not self._weighs:
            belief = belief._replace(
                clean=dict.fromkeys(sample, 1.0), stale=dict.fromkeys(sample, 0.0)
            )
        clean, stale = belief.clean, belief.stale
        empty = belief.empty if belief.empty > 0.5 and max(clean.values()) < OCCLUDED else 0.0
        if not measures:
            return Verdict({view: Opinion(clean[view], stale[view]) for view in sample}, empty)

        # A view that never saw the likeliest class cannot speak of it.
        likeliest = belief.classes.argmax()
        versed = {v: m for v, m in measures.items() if np.isfinite(m.distances[0, likeliest])}
        versed = versed or measures
        mean, weights = self._fuse(sample, versed, clean)

        least = _PEER * max(clean[view] for view in versed)
        trusted = [view for view in versed if clean[view] >= least]
        together = mean_measure([measures[view] for view in trusted])
        scores = relative(np.where(np.isfinite(together.distances[0]), mean, 0))
        # The window may have made the class clear, so its lead is HBCT's.
        together = together._replace(scores=(scores * abs(together.scores).max())[None])
        refusal = self.calibration.refusal(trusted)
        blindness = min(evidence[view].blind for view in trusted)
        stranger = float(refusal.log_odds(together)[0]) + blindness

        opinions = {
            view: Opinion(
                clean[view],
                stale[view],
                clean[view] >= least,
                weights.get(view, 0.0),
                self._own_answer(view, versed[view]) if view in versed else None,
                bool(evidence[view].classes[scores.argmax()] < _RULED_OUT),
            )
            for view in sample
        }
        leader, oddest = max(weights, key=weights.__getitem__), None
        if evidence[leader].odd > 1:
            usual = self.calibration.expectation(leader)
            oddest = int(usual.each_odd(sample[leader].hints).argmax())
        return Verdict(opinions, empty, scores, stranger, refusal.limit, oddest, blindness > BLIND)

    def _fuse(
        self,
        sample: Mapping[str, Sensed],
        measures: Mapping[str, Measure],
        clean: Mapping[str, float],
    ) -> tuple[Array, dict[str, float]]:
        """HBCT's scores (C) from the views that have `measures`, and each one's share in them."""
        skills, usual = self.calibration.skills, self._learner.parameters.noise
        merits = np.array([clean[v] * skills[v] * _decisiveness(m) for v, m in measures.items()])
        noise = noise_of(merits, np.array([usual[view] + _MISFIT for view in measures]))
        fused = self._learner.project({view: sample[view].point for view in measures}).fuse(noise)
        shares = np.maximum(fused.weights, 0)
        return fused.scores, dict(zip(measures, (shares / shares.sum()).tolist(), strict=True))

    def _evidence(
        self, view: str, seen: Sensed, measure: Measure | None, old: bool, blame: float
    ) -> Evidence:
        classes = np.full(len(self._learner.classes), np.nan)
        if measure is None:
            return Evidence(classes)
        known = np.isfinite(measure.distances[0])
        classes[known] = probabilities(measure.scores[0, known], _SHARPNESS)
        usual = self.calibration.expectation(view)
        far, odd = usual.far(measure.distances.min()), usual.odd(seen.hints)
        return Evidence(classes, float(far), float(odd), old, blame)

    def _own_answer(self, view: str, measure: Measure) -> int | None:
        refusal = self.calibration.refusal([view])
        refused = refusal.log_odds(measure)[0] > refusal.limit
        return None if refused else int(measure.scores.argmax())


def _decisiveness(measure: Measure) -> float:
    """From 0.3 for a view that cannot choose between two classes, to 1.3 for one that is sure."""
    second, best = np.sort(np.append(measure.scores, 0))[-2:]
    return float(1.3 - max(second, 0) / max(best, 1e-9))
