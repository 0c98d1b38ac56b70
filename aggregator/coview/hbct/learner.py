"""HBCT with its examples and its window of unlabelled samples."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace

from coview.hbct import window
from coview.hbct.arrays import Array
from coview.hbct.consensus import Consensus, Member
from coview.hbct.kernels import squared_distance
from coview.hbct.samples import Labelled, Points, Unlabelled
from coview.hbct.solver import MOST_NOISE, Prediction, Projection
from coview.hbct.tuning import Parameters

_HUNCH_NOISE = 1.0


class Learner:
    def __init__(self, window_size: int, looseness: float = 0, rough: bool = False) -> None:
        """`looseness` is added to the noise of unlabelled samples, which nobody has checked.

        `rough` is as for `Consensus`.
        """
        self._window_size, self.looseness = window_size, looseness
        self.parameters = Parameters({}, {})
        self.classes: list[str] = []
        self.examples: dict[int, Labelled] = {}
        self.window: dict[int, Unlabelled] = {}
        self.revision = 0  # counts changes to `rows`
        self._model = Consensus({}, rough=rough)
        self._taught: set[tuple[str, str]] = set()  # view and class

    def fit(
        self, parameters: Parameters, examples: Sequence[Labelled], unlabelled: Sequence[Unlabelled]
    ) -> None:
        """Change to these samples. An unlabelled one whose anchor is not among them is dropped."""
        self.examples = {example.key: example for example in examples}
        self.window = {
            sample.key: sample for sample in unlabelled if sample.anchor in self.examples
        }
        self.classes = sorted({example.label for example in examples})
        self._taught = {(view, example.label) for example in examples for view in example.points}
        same_kernels, self.parameters = parameters.kernels == self.parameters.kernels, parameters
        members: dict[Hashable, Member] = {
            e.key: self._member(e.points, e.noise, e.label, 0) for e in examples
        }
        members |= {(s.key,): self._unlabelled(s) for s in self.window.values()}
        if same_kernels:
            self._model.become(members)
        else:
            self._model = Consensus(parameters.kernels, members.items(), self._model.rough)
        self.revision += 1

    def rows(self, view: str) -> list[tuple[int, int, int, Array]]:
        """What a view knows the classes by: the key, lesson, class number and point of each.

        They are its examples and, for a class that it was never taught, the window's samples. Those
        have their key, negated and less 1, as both key and lesson.
        """
        index = {label: i for i, label in enumerate(self.classes)}
        rows = [
            (e.key, e.lesson, index[e.label], e.points[view])
            for e in self.examples.values()
            if view in e.points
        ]
        return rows + [
            (-1 - s.key, -1 - s.key, index[self._label(s)], s.points[view])
            for s in self.window.values()
            if view in self._pupils(s)
        ]

    def project(self, points: Points) -> Projection:
        return self._model.project(points).of_classes(self._model.columns(self.classes))

    def variance(self, prediction: Prediction) -> float:
        return self._model.variance(prediction)

    def scores_of(self, key: int) -> Array:
        """The posterior mean (C) of a sample in the window."""
        return self._model.scores((key,))[self._model.columns(self.classes)]

    def learn(
        self,
        key: int,
        kept: Points,
        label: str,
        alike: dict[str, float],
        noise: Mapping[str, float] | None = None,
        hunch: bool = False,
    ) -> bool:
        """Offer the window the trusted views of a sample. Returns whether it was kept.

        `alike` has, for each view, the distance to expect between two sights of one thing.
        """
        teachers = [view for view in kept if (view, label) in self._taught]
        # One view alone has nothing to tie together, and changes no prediction.
        if len(kept) < 2 or not teachers or not self._window_size:
            return False
        kin = [example for example in self.examples.values() if example.label == label]
        peers = [sample for sample in self.window.values() if self._label(sample) == label]
        if not window.is_new(kept, [e.points for e in kin] + [p.points for p in peers], alike):
            return False
        near = [e for e in kin if teachers[0] in e.points]
        anchor = min(near, key=lambda e: squared_distance(e.points[teachers[0]], kept[teachers[0]]))
        sample = Unlabelled(key, anchor.key, kept, noise, label if hunch else None)
        if len(peers) >= window.share(self._window_size, len(self.classes)):
            peers.append(sample)
            leaving = peers[
                window.most_redundant([p.points for p in peers], [e.points for e in kin], alike)
            ]
            if leaving is sample:
                return False
            self.unlearn([leaving.key])
        if len(self.window) >= self._window_size:  # shares have shrunk, as classes were added
            labels = [self._label(each) for each in self.window.values()]
            self.unlearn([list(self.window)[labels.index(max(labels, key=labels.count))]])
        self.window[key] = sample
        self._model.absorb((key,), self._unlabelled(sample))
        self.revision += bool(self._pupils(sample))
        return True

    def unlearn(self, keys: Collection[int]) -> None:
        for key in keys:
            sample = self.window.pop(key)
            self._model.evict((key,))
            self.revision += bool(self._pupils(sample))

    def _label(self, sample: Unlabelled) -> str:
        return self.examples[sample.anchor].label

    def _pupils(self, sample: Unlabelled) -> list[str]:
        """The views that know the sample's class only from the window."""
        return [view for view in sample.points if (view, self._label(sample)) not in self._taught]

    def _unlabelled(self, sample: Unlabelled) -> Member:
        member = self._member(sample.points, sample.noise, sample.hunch, self.looseness)
        return replace(member, label_noise=_HUNCH_NOISE)

    def _member(
        self, points: Points, noise: Mapping[str, float] | None, label: str | None, more: float
    ) -> Member:
        known = noise or self.parameters.noise
        return Member(points, {view: min(known[view] + more, MOST_NOISE) for view in points}, label)
