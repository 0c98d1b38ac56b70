"""Judges one sample: weighs its views, fuses them by HBCT, and says how strange it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from coview.model.arrays import Array
from coview.model.confidence import relative
from coview.model.kernels import Kernel
from coview.model.learner import Learner
from coview.recognise.calibration import Calibration, Sensed, mean_measure
from coview.recognise.reliability import OCCLUDED, Evidence, infer, noise_of
from coview.recognise.support import Habits, Measure, Row, Support

_SHARPNESS = 8.0  # turns one view's scores into probabilities
_MISFIT = 0.5  # added to a new sample's noise: a view that has seen the like may yet be wrong
_PLAINLY = 2.0  # log odds
_PEER = 0.5  # of the best view's reliability, from which a view is believed


@dataclass(frozen=True)
class Opinion:
    """One view's part in a verdict."""

    reliability: float  # the probability that it is clean
    stale: float = 0.0  # the probability that it is stale
    believed: bool = True  # it is among the most reliable
    weight: float = 0.0
    column: int | None = None  # the class that it would name alone
    dissent: bool = False  # it all but rules out the zone's best class


@dataclass(frozen=True)
class Verdict:
    views: dict[str, Opinion] = field(default_factory=dict)
    empty: float = (
        0.0  # its probability, if all that is seen is a fault and other views see nothing
    )
    scores: Array | None = None  # (C), relative to the best; None if no view knows any class
    stranger: float = 0.0  # the log odds that it is one
    limit: float = math.inf  # above which it is refused
    oddest: int | None = None  # the hint that is most unusual, if any is

    @property
    def best(self) -> int:
        assert self.scores is not None
        return int(self.scores.argmax())

    @property
    def accepted(self) -> bool:
        return self.scores is not None and self.stranger <= self.limit

    @property
    def guess(self) -> int | None:
        """The best class, unless it is plainly a stranger. A slight excess is left to the visit."""
        return None if self.scores is None or self.stranger > self.limit + _PLAINLY else self.best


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
        self._learner, self._strictness, self._weighs = learner, strictness, weighs
        self._supports = {
            name: Support([Row(*row) for row in rows], len(learner.classes), *view)
            for name, view in views.items()
            if (rows := learner.rows(name))
        }
        self._calibration = Calibration(self._supports, hints, recent)

    def follow(self, recent: Mapping[int, Mapping[str, Sensed]]) -> None:
        self._calibration.follow(recent)

    def named(self) -> dict[int, int]:
        """The class of each recent sample that has a clear one, by key."""
        return self._calibration.named(self._strictness)

    def judge(
        self,
        sample: Mapping[str, Sensed],
        past: Mapping[str, tuple[bool, float]],
        blank: Sequence[float] = (),
    ) -> Verdict:
        """`past` is from `Staleness`, and `blank` is as in `infer`."""
        measures = {
            view: self._supports[view].measure(seen.point[None])
            for view, seen in sample.items()
            if view in self._supports
        }
        evidence = {
            view: self._evidence(view, seen, measures.get(view), *past.get(view, (False, 0)))
            for view, seen in sample.items()
        }
        belief = infer(evidence, blank, len(self._learner.classes))
        clean = belief.clean if self._weighs else dict.fromkeys(sample, 1.0)
        stale = belief.stale if self._weighs else dict.fromkeys(sample, 0.0)
        empty = belief.empty if belief.empty > 0.5 and max(clean.values()) < OCCLUDED else 0.0
        if not measures:
            return Verdict({view: Opinion(clean[view], stale[view]) for view in sample}, empty)
        # A view that never saw the likeliest class cannot speak of it.
        likeliest = belief.classes.argmax()
        versed = [v for v, m in measures.items() if np.isfinite(m.distances[0, likeliest])]
        versed = versed or list(measures)
        usual = np.array([self._learner.parameters.noise[view] for view in versed])
        merits = [
            clean[v] * self._calibration.skills[v] * _decisiveness(measures[v]) for v in versed
        ]
        noise = noise_of(np.array(merits), usual + _MISFIT)
        fused = self._learner.project({view: sample[view].point for view in versed}).fuse(noise)
        shares = np.maximum(fused.weights, 0)
        weights = dict(zip(versed, (shares / shares.sum()).tolist(), strict=True))
        least = _PEER * max(clean[view] for view in versed)
        believed = [view for view in versed if clean[view] >= least]
        together = mean_measure([measures[view] for view in believed])
        scores = relative(np.where(np.isfinite(together.distances[0]), fused.scores, 0))
        best = int(np.where(np.isfinite(together.distances[0]), scores, -np.inf).argmax())
        # The window may have made the class clear, so its lead is HBCT's.
        together = together._replace(scores=(scores * abs(together.scores).max())[None])
        refusal = self._calibration.refusal(believed)
        opinions = {
            view: Opinion(
                clean[view],
                stale[view],
                clean[view] >= least,
                weights.get(view, 0.0),
                self._own_answer(view, measures[view]) if view in versed else None,
                view in versed and evidence[view].classes[best] < 0.02,
            )
            for view in sample
        }
        leader = max(weights, key=weights.__getitem__)
        odd = self._calibration.expectation(leader).each_odd(sample[leader].hints)
        return Verdict(
            opinions,
            empty,
            scores,
            float(
                refusal.log_odds(
                    self._calibration.strangeness(together, believed, np.array([best]))
                )[0]
            ),
            refusal.limit(self._strictness),
            int(odd.argmax()) if odd.max() > 1 else None,
        )

    def _evidence(
        self, view: str, seen: Sensed, measure: Measure | None, old: bool, blame: float
    ) -> Evidence:
        classes = np.full(len(self._learner.classes), np.nan)
        if measure is None:
            return Evidence(classes)
        known = np.isfinite(measure.distances[0])
        classes[known] = softmax(_SHARPNESS * measure.scores[0, known])
        usual = self._calibration.expectation(view)
        far, odd = usual.far(measure.distances.min()), usual.odd(seen.hints)
        return Evidence(classes, float(far), float(odd), old, blame)

    def _own_answer(self, view: str, measure: Measure) -> int | None:
        refusal = self._calibration.refusal([view])
        refused = refusal.log_odds(self._calibration.strangeness(measure, [view]))[
            0
        ] > refusal.limit(self._strictness)
        return None if refused else int(measure.scores.argmax())


def _decisiveness(measure: Measure) -> float:
    """From 0.3 for a view that cannot choose between two classes, to 1.3 for one that is sure."""
    second, best = np.sort(np.append(measure.scores, 0))[-2:]
    return float(1.3 - max(second, 0) / max(best, 1e-9))
