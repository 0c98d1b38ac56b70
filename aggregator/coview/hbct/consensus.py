"""The online solver, with the samples and kernels that it needs to be used and rebuilt."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import Kernel
from coview.hbct.solver import LEAST_NOISE, MOST_NOISE, Prediction, Projection, Solver

_GROW_BY = 32  # slots
_WORTH_A_REBUILD = 24  # changed members
_REBUILD_AFTER = 5_000  # updates, so that rounding errors cannot add up


@dataclass(frozen=True)
class Member:
    """A sample in the model. A view that it lacks has no entry."""

    points: Mapping[str, Array]
    noise: Mapping[str, float]
    label: str | None = None
    label_noise: float = LEAST_NOISE

    def __post_init__(self) -> None:
        if not self.points:
            raise ValueError("a sample needs at least one view")
        if not all(
            LEAST_NOISE <= a <= MOST_NOISE for a in (*self.noise.values(), self.label_noise)
        ):
            raise ValueError(f"noise must lie between {LEAST_NOISE} and {MOST_NOISE}")


class Consensus:
    """Its memory follows the most members that it has held at once."""

    def __init__(
        self, kernels: Mapping[str, Kernel], members: Iterable[tuple[Hashable, Member]] = ()
    ) -> None:
        self.kernels = dict(kernels)
        self.members = dict(members)
        self.classes: list[str]  # the columns of scores; a class may have lost its last member
        self._solver: Solver
        self._points: dict[str, Array]  # embedded; by view, a row a slot
        self._free: list[int]
        self._rebuild()

    def project(self, points: Mapping[str, Array]) -> Projection:
        return self._solver.project({view: self._column(view, x) for view, x in points.items()})

    def columns(self, labels: Iterable[str]) -> list[int]:
        """Where these classes' scores are. Any update may move them, by a rebuild."""
        index = {label: column for column, label in enumerate(self.classes)}
        return [index[label] for label in labels]

    def variance(self, prediction: Prediction) -> float:
        return self._solver.variance(prediction)[0]

    def scores(self, key: Hashable) -> Array:
        """The posterior mean (C) of a member."""
        return np.array(self._solver.mean[self._slots[key]])

    def become(self, members: Mapping[Hashable, Member]) -> None:
        """Hold just these members: by updates if few differ, and else by a rebuild.

        Under one key, a view's point must always be the same.
        """
        same = {
            key
            for key, old in self.members.items()
            if key in members and old.noise == members[key].noise
        }
        if len(self.members) + len(members) - 2 * len(same) > _WORTH_A_REBUILD:
            self.members = dict(members)
            self._rebuild()
            return
        for key in [key for key in self.members if key not in same]:
            self.evict(key)
        for key, member in members.items():
            if key not in same:
                self.absorb(key, member)
            elif member.label != self.members[key].label:
                self.label(key, member.label, member.label_noise)

    def absorb(self, key: Hashable, member: Member) -> None:
        if not self._free:
            self._free = list(range(len(self._solver.mean), len(self._solver.mean) + _GROW_BY))
            self._solver.grow(slots=_GROW_BY)
            self._points = {v: np.pad(x, ((0, _GROW_BY), (0, 0))) for v, x in self._points.items()}
        noise = np.array([member.noise[view] for view in member.points])
        slot = self._slots[key] = self._free.pop()
        self._solver.absorb(self.project(member.points).fuse(noise), slot)
        self._place(slot, member)
        self.members[key] = replace(member, label=None)
        self.label(key, member.label, member.label_noise)

    def label(self, key: Hashable, label: str | None, noise: float = LEAST_NOISE) -> None:
        """Give, change or take off a member's label."""
        old, slot = self.members[key], self._slots[key]
        if old.label is not None:
            self._solver.label(slot, self._target(old.label), -old.label_noise)
        if label is not None:
            if label not in self.classes:
                self.classes.append(label)
                self._solver.grow(classes=1)
            self._solver.label(slot, self._target(label), noise)
        self.members[key] = replace(old, label=label, label_noise=noise)
        self._updates += 1
        if self._updates >= _REBUILD_AFTER:
            self._rebuild()

    def evict(self, key: Hashable) -> None:
        self.label(key, None)
        del self.members[key]
        self._free.append(self._slots.pop(key))
        self._solver.evict(self._free[-1])

    def _column(self, view: str, point: Array) -> Array:
        if view not in self._points:
            return np.zeros(len(self._solver.mean))
        kernel = self.kernels[view]
        return np.asarray(kernel.compare(kernel.embed(point[None]), self._points[view])[0])

    def _target(self, label: str | None) -> Array:
        return np.array([name == label for name in self.classes], float)

    def _place(self, slot: int, member: Member) -> None:
        for view, raw in member.points.items():
            point = self.kernels[view].embed(raw)
            if view not in self._points:
                self._points[view] = np.zeros((len(self._slots) + len(self._free), len(point)))
            self._points[view][slot] = point

    def _rebuild(self) -> None:
        labels = (member.label for member in self.members.values())
        self.classes = list(dict.fromkeys(label for label in labels if label is not None))
        count = len(self.members)
        size = count + 1  # BLAS refuses empty matrices
        self._slots = {key: slot for slot, key in enumerate(self.members)}
        self._free, self._updates = [count], 0
        self._points = {}
        noises = {view: np.full(size, np.inf) for view in self.kernels}
        targets, label_noise = np.zeros((size, len(self.classes))), np.full(size, np.inf)
        for slot, member in enumerate(self.members.values()):
            self._place(slot, member)
            for view in member.points:
                noises[view][slot] = member.noise[view]
            if member.label is not None:
                targets[slot], label_noise[slot] = self._target(member.label), member.label_noise
        kernels = {view: self.kernels[view].compare(x, x) for view, x in self._points.items()}
        self._solver = Solver.fitted(kernels, noises, targets, label_noise)
