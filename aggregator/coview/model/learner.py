"""HBCT with its indicators and its window: judges a sample, and may learn from it."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coview.model import indicators, window
from coview.model.arrays import Array
from coview.model.confidence import relative
from coview.model.consensus import Consensus, Member
from coview.model.indicators import FAMILIAR, Level
from coview.model.kernels import squared_distance
from coview.model.samples import Labelled, Points, Unlabelled
from coview.model.support import Support, make_support
from coview.model.tuning import Parameters

_CLEAR_CUT = 5.0  # how many times farther a sample may be if it resembles one class, not two
_HUNCH_NOISE = 1.0
_LONE = 1.3  # allowance for one view's distance, which scatters more than the mean of several


@dataclass(frozen=True)
class Opinion:
    """One view's part in a verdict."""

    level: Level
    scores: Array | None  # (C); None if it does not know the class in question
    weight: float
    strangeness: Array  # (C)


@dataclass(frozen=True)
class Verdict:
    views: dict[str, Opinion]
    scores: Array | None = None  # (C), relative to the best; None if no view is believed
    strangeness: float = np.inf  # about 1 for a usual sight of the best class
    mean: Array | None = None  # (C): the scores as Eq. 9 gives them

    @property
    def best(self) -> int:
        assert self.scores is not None
        return int(self.scores.argmax())


class Learner:
    def __init__(
        self,
        alike: Mapping[str, float | None],
        window_size: int,
        use_indicators: bool = True,
        scenes: Collection[str] = (),
    ) -> None:
        """`alike` has, for each view, the distance to expect between two sights of one thing.

        `scenes` are the views that describe a fixed scene, and not a thing.
        """
        self._scenes = scenes
        self._alike, self._window_size, self._use_indicators = alike, window_size, use_indicators
        self.parameters = Parameters({}, {})
        self.classes: list[str] = []
        self.examples: dict[int, Labelled] = {}
        self.window: dict[int, Unlabelled] = {}
        self._model = Consensus({})
        self._columns: list[int] = []  # where the model keeps each class
        self._support: dict[str, Support] = {}
        self._taught: set[tuple[str, str]] = set()  # view and class

    def fit(
        self, parameters: Parameters, examples: Sequence[Labelled], held: Sequence[Unlabelled]
    ) -> None:
        """Change to these samples. An unlabelled one whose anchor is not among them is dropped."""
        self.examples = {example.key: example for example in examples}
        self.window = {sample.key: sample for sample in held if sample.anchor in self.examples}
        self.classes = sorted({example.label for example in examples})
        self._taught = {(view, example.label) for example in examples for view in example.points}
        same_kernels, self.parameters = parameters.kernels == self.parameters.kernels, parameters
        members: dict[Hashable, Member] = {
            e.key: self._member(e.points, e.noise, e.label) for e in examples
        }
        members |= {
            (s.key,): replace(self._member(s.points, s.noise, s.hunch), label_noise=_HUNCH_NOISE)
            for s in self.window.values()
        }
        if same_kernels:
            self._model.become(members)
        else:
            self._model = Consensus(parameters.kernels, members.items())
        self._columns = [self._model.classes.index(label) for label in self.classes]
        self._support = {}
        self._refresh_support(parameters.kernels)

    def strangeness(self, points: Points) -> Array:
        """(V, C): how far each point is from each class, in usual distances."""
        strange = np.full((len(points), len(self.classes)), np.inf)
        for j, (view, point) in enumerate(points.items()):
            if support := self._support.get(view):
                strange[j] = support.strangeness(point)
        return strange

    def judge(
        self,
        points: Points,
        strange: Array,
        given: Mapping[str, Level],
        noise: Mapping[str, float] | None = None,
    ) -> Verdict:
        """`strange` is the points' `strangeness`.

        The indicators can only raise the `given` levels. Known `noise` stands in for them.
        """
        levels = np.array([given.get(view, Level.CLEAN) for view in points])
        if not self.classes:
            return Verdict(
                {v: Opinion(Level(levels[j]), None, 0, strange[j]) for j, v in enumerate(points)}
            )
        projection = self._model.project(points).of_classes(self._columns)
        silent = indicators.unversed(levels, strange)
        clean = np.array([(noise or self.parameters.noise)[view] for view in points])
        near, far = indicators.near_and_far(levels, strange)
        outnumbered = far > near > 0  # it is the thing that is strange, and some view is fooled
        if self._use_indicators and not noise and not outnumbered:
            if near:
                fixed = [view in self._scenes for view in points]
                levels = np.where(silent, levels, indicators.by_support(levels, strange, fixed))
            levels = indicators.by_agreement(levels, projection, np.where(silent, np.inf, clean))
        believed = (levels == Level.CLEAN) & ~silent
        weights, scores, strangeness, mean = np.zeros(len(points)), None, np.inf, None
        if believed.any():
            fused = projection.fuse(np.where(silent, np.inf, indicators.noise_of(levels, clean)))
            weights, mean = np.maximum(fused.weights, 0), fused.scores
            weights /= weights.sum()
            scores = relative(mean)
            strangeness = _strangeness(scores, strange[believed], weights[believed])
            if outnumbered:
                strangeness = max(strangeness, float(np.median(strange[believed].min(axis=1))))
        opinions = {
            view: Opinion(
                Level(levels[j]),
                None if silent[j] else projection.answers[j],
                float(weights[j]),
                strange[j],
            )
            for j, view in enumerate(points)
        }
        return Verdict(opinions, scores, strangeness, mean)

    def scores_of(self, key: int) -> Array:
        """The posterior mean (C) of a sample in the window."""
        return self._model.scores((key,))[self._columns]

    def learn(
        self, key: int, points: Points, verdict: Verdict, noise: Mapping[str, float] | None = None
    ) -> bool:
        """Offer the window a sample whose answer was accepted. Returns whether it was kept."""
        label = self.classes[verdict.best]
        kept = {
            view: points[view]
            for view, opinion in verdict.views.items()
            if view in points and opinion.level is Level.CLEAN
        }
        teachers = [view for view in kept if (view, label) in self._taught]
        # One view alone has nothing to tie together, and changes no prediction.
        if len(kept) < 2 or not teachers or not self._window_size or _conflict(verdict, kept):
            return False
        kin = [example for example in self.examples.values() if example.label == label]
        peers = [sample for sample in self.window.values() if self._label(sample) == label]
        alike = {
            view: self._support[view].alike if view in self._support else self._alike[view] or 1.0
            for view in self._alike
        }
        if not window.is_new(kept, [e.points for e in kin] + [p.points for p in peers], alike):
            return False
        near = [e for e in kin if teachers[0] in e.points]
        anchor = min(near, key=lambda e: squared_distance(e.points[teachers[0]], kept[teachers[0]]))
        sample = Unlabelled(key, anchor.key, kept, noise)
        if len(peers) >= window.share(self._window_size, len(self.classes)):
            peers.append(sample)
            leaving = peers[
                window.most_redundant([p.points for p in peers], [e.points for e in kin], alike)
            ]
            if leaving is sample:
                return False
            self.unlearn([leaving.key])
        if len(self.window) >= self._window_size:  # shares have shrunk, as classes were added
            labels = [self._label(held) for held in self.window.values()]
            self.unlearn([list(self.window)[labels.index(max(labels, key=labels.count))]])
        self.window[key] = sample
        self._model.absorb((key,), self._member(kept, noise))
        self._refresh_support(self._pupils(sample))
        return True

    def unlearn(self, keys: Collection[int]) -> None:
        for key in keys:
            sample = self.window.pop(key)
            self._model.evict((key,))
            self._refresh_support(self._pupils(sample))

    def _label(self, sample: Unlabelled) -> str:
        return self.examples[sample.anchor].label

    def _pupils(self, sample: Unlabelled) -> list[str]:
        """The views that know the sample's class only from the window."""
        return [view for view in sample.points if (view, self._label(sample)) not in self._taught]

    def _member(
        self, points: Points, noise: Mapping[str, float] | None, label: str | None = None
    ) -> Member:
        return Member(
            points, {view: (noise or self.parameters.noise)[view] for view in points}, label
        )

    def _refresh_support(self, views: Collection[str]) -> None:
        """Support rests on examples, so that a stranger cannot become familiar by returning."""
        index = {label: i for i, label in enumerate(self.classes)}
        for view in views:
            rows = [
                (e.points[view], index[e.label], e.lesson)
                for e in self.examples.values()
                if view in e.points
            ]
            rows += [
                (s.points[view], index[self._label(s)], -1 - s.key)
                for s in self.window.values()
                if view in self._pupils(s)
            ]
            if rows:
                self._support[view] = make_support(rows, len(index), self._alike[view])
            else:
                self._support.pop(view, None)


def _strangeness(scores: Array, strangeness: Array, weights: Array) -> float:
    """The believed views' mean distance from the best class, less what a clear lead is worth."""
    distances = strangeness[:, scores.argmax()]
    if not (known := np.isfinite(distances)).any():
        return np.inf
    lead = 1 - np.sort(np.append(scores, 0))[-2]
    shares = weights[known] + 1e-9
    mean = np.log(np.maximum(distances[known], 0.1)) @ shares / shares.sum()
    credit = _CLEAR_CUT ** ((lead - 0.5) * (1 - 1 / len(scores)))  # among few, a lead comes cheap
    return float(np.exp(mean) / credit / (_LONE if known.sum() == 1 else 1))


def _conflict(verdict: Verdict, views: Collection[str]) -> bool:
    """Whether a view plainly shows another class. That is a wrong pairing, not a hard sample."""
    for view in views:
        opinion = verdict.views[view]
        own = opinion.strangeness.min()
        if (
            opinion.scores is not None
            and own < FAMILIAR
            and opinion.strangeness[verdict.best] > 3 * max(own, 0.5)
        ):
            return True
    return False
