"""Judges one sample: how strange each view is, how far to believe it, and what HBCT then says."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from coview.hbct.arrays import Array
from coview.hbct.evidence import SCALE, HeldOutAnswers, Say, softmax
from coview.hbct.learner import Learner
from coview.hbct.solver import MOST_NOISE, Projection
from coview.recognise.novelty import STEEPNESS, Neighbours, Yardstick, strangeness, together
from coview.recognise.optics_baseline import BLIND
from coview.recognise.patches import Patches
from coview.recognise.points import Sensed
from coview.recognise.reliability import Evidence, far, infer
from coview.recognise.signs import Signs
from coview.types.verdicts import OCCLUDED, Opinion, Verdict

_RULED_OUT = 0.02  # probability of a class
_PEER = 0.5  # of the best view's reliability, from which a view is trusted
_DRIFTED = 0.85  # that a sample is a taught thing, if only the drift that is allowed admits it


class ViewModel(NamedTuple):
    """What lessons have shown of one view."""

    neighbours: Neighbours
    yardstick: Yardstick  # for it alone
    say: Say
    signs: Signs
    blocked: Array  # points that were taught as showing it blocked
    favour: Array  # (C): each class's share of its lessons
    masking: float  # the distance that a sound may gain, if all of it is the room's
    patches: Patches | None  # in a zone of one class


class Measured(NamedTuple):
    """What held-out lessons show of some views together."""

    yardstick: Yardstick
    sharpness: float  # views err together, so their evidence is worth less than its sum


class _Sights(NamedTuple):
    """What each view makes of its part of a sample, a row each."""

    distances: Array  # (V, C)
    strangeness: Array
    novelty: Array
    projection: Projection
    variances: Array  # with the noise of a clean view
    evidence: Evidence


@dataclass(frozen=True)
class Recogniser:
    learner: Learner
    views: Mapping[str, ViewModel]  # those that know any class
    measured: Callable[[tuple[str, ...]], Measured]
    strictness: float
    weighs: bool = True  # if not, every view is taken to be clean

    @cached_property
    def silent(self) -> frozenset[str]:
        """The views that have no say."""
        return frozenset(name for name, view in self.views.items() if view.say.noise == math.inf)

    @cached_property
    def neighbours(self) -> dict[str, Neighbours]:
        """Of the views that have a say."""
        return {n: view.neighbours for n, view in self.views.items() if n not in self.silent}

    def judge(
        self,
        sample: Mapping[str, Sensed],
        past: Mapping[str, tuple[bool, float]],
        blank: Sequence[float],
        blind: Mapping[str, float],
    ) -> Verdict:
        """`past` is from `Staleness`, `blind` from `Eyesight`, and `blank` is as in `infer`."""
        opinions = {name: Opinion(1.0) for name in sample if name not in self.views}
        views = {n: self.views[n] for n in sample if n in self.views and n not in self.silent}
        if not views:
            return Verdict(opinions)
        sights = self._sights(views, sample, past, blind)
        seeing, ones = sights.evidence, np.ones(len(views))
        belief = infer(seeing, blank)
        if not self.weighs:
            belief = belief._replace(clean=ones, sound=ones, stale=0 * ones)

        # A view that never saw the likeliest class cannot speak of it.
        versed = seeing.known[:, belief.classes.argmax()]
        versed = versed if versed.any() else ones > 0
        peers = belief.clean >= _PEER * belief.clean[versed].max()
        names = tuple(compress(views, trusted := peers & versed))
        yardstick, sharpness = self.measured(names)
        nearest = together(sights.distances[trusted])
        strange = float(strangeness(nearest))

        shares = (belief.sound + 1e-9) * versed
        noise = sights.variances * shares.max() / (shares + 1e-12) - sights.projection.novelty
        fused = sights.projection.fuse(np.minimum(noise, MOST_NOISE))
        logits = sharpness * SCALE * fused.scores / self.learner.variance(fused)
        chances = softmax(np.where(np.isfinite(nearest), logits, -np.inf))

        best, weights = chances.argmax(), np.maximum(fused.weights, 1e-12) * versed
        for j, (name, view) in enumerate(views.items()):
            named = versed[j] and sights.strangeness[j] <= view.yardstick.limit(self.strictness)
            opinions[name] = Opinion(
                float(belief.clean[j]),
                float(belief.stale[j]),
                bool(peers[j]),
                float(weights[j] / weights.sum()),
                int(seeing.classes[j].argmax()) if named else None,
                float(sights.novelty[j]) if seeing.known[j, best] else None,
                bool(seeing.known[j, best] and seeing.classes[j, best] < _RULED_OUT),
            )

        fault = seeing.blind[trusted].min()
        slack = min(_slack(views[name], sample[name].hints) for name in names)
        beyond = whole = strange - yardstick.limits(self.strictness, slack)
        for name in names:  # a small fault may show in one view alone
            if (patches := views[name].patches) and (grid := sample[name].patches) is not None:
                own, novelties = patches.judge(grid, self.strictness)
                beyond = np.maximum(beyond, own)
                opinions[name] = replace(opinions[name], patches=novelties.round(2).tolist())
        beyond_edge, beyond_usual, refusal = expit(STEEPNESS * beyond + fault).tolist()
        leader = list(views)[weights.argmax()]
        oddities = views[leader].signs.each(sample[leader].hints)
        return Verdict(
            opinions,
            belief.empty if belief.empty > 0.5 and belief.clean.max() < OCCLUDED else 0.0,
            chances,
            fused.scores,
            math.exp(beyond[0]),
            (1 - beyond_usual) * (1 - (1 - _DRIFTED) * beyond_edge),
            refusal,
            int(oddities.argmax()) if oddities.prod() > 1 else None,
            min(blind.get(name, 0.0) for name in names) > BLIND,
            math.exp(beyond[0] - beyond[2] - fault / STEEPNESS),
            bool(whole[2] <= 0 < beyond[2]),
            bool(beyond[2] <= 0),
        )

    def _sights(
        self,
        views: Mapping[str, ViewModel],
        sample: Mapping[str, Sensed],
        past: Mapping[str, tuple[bool, float]],
        blind: Mapping[str, float],
    ) -> _Sights:
        points, models = {name: sample[name].point for name in views}, views.values()
        distances = np.array([view.neighbours.distances(points[n]) for n, view in views.items()])
        known, strange = np.isfinite(distances), strangeness(distances)
        novelty = np.exp(strange - [view.yardstick.edge for view in models])

        # Away from the examples, scores lean to the class that was taught most often.
        projection = self.learner.project(points)
        lean = projection.answers.sum(axis=1) * np.minimum(novelty, 1)
        scores = projection.answers - lean[:, None] * np.array([view.favour for view in models])
        variances = projection.novelty + [view.say.noise for view in models]
        logits = HeldOutAnswers(np.where(known, scores, -np.inf), variances).logits(0)

        signs = Signs(*map(np.array, zip(*(view.signs for view in models), strict=True)))
        old, blame = np.array([past.get(name, (False, 0)) for name in views]).T
        faults = [
            blind.get(name, 0.0) + _blockage(view, points[name], own)
            for (name, view), own in zip(views.items(), distances, strict=True)
        ]
        evidence = Evidence(
            softmax(np.where(known, logits, -np.inf)),
            known,
            far(STEEPNESS * (strange - [view.yardstick.limit() for view in models])),
            *signs.odds(np.array([sample[name].hints for name in views])),
            old,
            blame,
            np.array(faults),
        )
        projection = projection._replace(answers=scores)
        return _Sights(distances, strange, novelty, projection, variances, evidence)


def _slack(view: ViewModel, hints: Array) -> float:
    return view.masking and view.masking * view.signs.masking(hints)


def _blockage(view: ViewModel, point: Array, distances: Array) -> float:
    """The paper's nearest-neighbour rule, as log odds."""
    if not len(view.blocked):
        return 0.0
    nearer = distances.min() - view.neighbours.distance_to(point, view.blocked)
    return 2 * STEEPNESS * max(float(nearer), 0.0)
