"""The online solver, with the samples and kernels that it needs to be used and rebuilt."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import Kernel
from coview.hbct.slots import Slots
from coview.hbct.solver import LEAST_NOISE, MOST_NOISE, Prediction, Projection, Solver

_GROW_BY = 32  # slots
_WORTH_A_REBUILD = 24  # changed members
_REBUILD_AFTER = 5_000  # updates, so that rounding errors cannot add up
_FITS_THE_CACHE = 200  # members, up to which single precision saves nothing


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
        self,
        kernels: Mapping[str, Kernel],
        members: Iterable[tuple[Hashable, Member]] = (),
        rough: bool = False,
    ) -> None:
        """If `rough`, a large model keeps its points, and predicts, in single precision."""
        self.rough = rough
        self.kernels = dict(kernels)
        self.members = dict(members)
        self.classes: list[str]  # the columns of scores; a class may have lost its last member
        self._solver: Solver
        self._points: dict[str, Slots]  # by view
        self._free: list[int]
        self._rebuild()

    def project(self, points: Mapping[str, Array]) -> Projection:
        return self._project(points, self._is_rough)

    def columns(self, labels: Iterable[str]) -> list[int]:
        """Where these classes' scores are. Any update may move them, by a rebuild."""
        index = {label: column for column, label in enumerate(self.classes)}
        return [index[label] for label in labels]

    def variance(self, prediction: Prediction) -> float:
        return self._solver.variance(prediction, self._is_rough)[0]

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
            for slots in self._points.values():
                slots.grow(_GROW_BY)
        noise = np.array([member.noise[view] for view in member.points])
        slot = self._slots[key] = self._free.pop()
        self._solver.absorb(self._project(member.points, rough=False).fuse(noise), slot)
        for view, point in member.points.items():
            self._place(view, {slot: point})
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

    @property
    def _is_rough(self) -> bool:
        return self.rough and len(self.members) > _FITS_THE_CACHE

    def _project(self, points: Mapping[str, Array], rough: bool) -> Projection:
        blank = np.zeros(len(self._solver.mean))
        columns = {
            view: self._points[view].column(x, rough) if view in self._points else blank
            for view, x in points.items()
        }
        return self._solver.project(columns, rough)

    def _target(self, label: str | None) -> Array:
        return np.array([name == label for name in self.classes], float)

    def _place(self, view: str, by_slot: Mapping[int, Array]) -> None:
        points = np.array(list(by_slot.values()))
        if view not in self._points:
            count = len(self._slots) + len(self._free)
            self._points[view] = Slots(self.kernels[view], count, points[0], self.rough)
        self._points[view].put(list(by_slot), points)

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
            for view in member.points:
                noises[view][slot] = member.noise[view]
            if member.label is not None:
                targets[slot], label_noise[slot] = self._target(member.label), member.label_noise
        for view in dict.fromkeys(v for member in self.members.values() for v in member.points):
            members = enumerate(self.members.values())
            self._place(view, {slot: m.points[view] for slot, m in members if view in m.points})
        kernels = ((view, slots.gram()) for view, slots in self._points.items())
        self._solver = Solver.fitted(kernels, noises, targets, label_noise)
