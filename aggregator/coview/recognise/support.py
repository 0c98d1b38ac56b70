"""What one view makes of a point, from its examples alone.

The window has no say here, so a stranger cannot become familiar by returning. The same measure is
taken of each lesson while it is held out, which shows what to expect of a taught thing, and while
its whole class is held out, which shows what to expect of a stranger.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.dense import inverse
from coview.hbct.kernels import Kernel, Rbf, squared_distances

_NOISE = 0.02
_NEAREST = 0.05  # of the usual distance; a copy of an example is no surer than that
_PRIOR_LESSONS = 1  # how many lessons it is worth that a class varies as most do
_BENDING = 4  # drift, for each unit of distance within one lesson


class Measure(NamedTuple):
    """For one point each is (C), and for M points (M, C)."""

    distances: Array  # the log squared distance to each class, less its room; infinite if untaught
    scores: Array  # a Gaussian process's: about 1 for an example's class, and 0 far from all


class Row(NamedTuple):
    key: int
    lesson: int
    column: int  # of its class
    point: Array


class Habits(NamedTuple):
    """What a descriptor says of itself, as in its layout."""

    alike: float
    drift: float = 0
    bends: bool = False  # it follows a thing from moment to moment, which may change its shape


class Support:
    def __init__(
        self,
        rows: Sequence[Row],
        classes: int,
        kernel: Kernel,
        habits: Habits,
        blocked: Sequence[Array] = (),
    ) -> None:
        """`blocked` are points that were taught as showing the view blocked."""
        rows = sorted(rows, key=lambda row: row.column)
        self.keys, self.lessons, self._columns, points = map(np.array, zip(*rows, strict=True))
        self.alike, self._classes, self._kernel = habits.alike, classes, kernel
        self._taught, self._starts = np.unique(self._columns, return_index=True)
        self._scales, self._width = _emphasis(kernel, points)
        scaled = points * self._scales
        self._middle = scaled.mean(axis=0)
        # Reading them is most of the cost. Once they are centred, single precision is ample.
        self._points = np.asfortranarray(scaled - self._middle, np.float32)
        self._squares = np.vecdot(self._points, self._points)
        self._apart = squared_distances(scaled, scaled)
        self._blocked = np.array(blocked) * self._scales if len(blocked) else None
        self._embedded = None if self._width else kernel.embed(points)
        matrix = self._likeness(points, self._apart)
        self._precision = inverse(matrix + _NOISE * np.eye(len(matrix)))
        self._targets = np.eye(classes)[self._columns]
        self._weights = self._precision @ self._targets
        together = self.lessons[:, None] == self.lessons
        shares = lesson_shares(self.lessons)
        # What changes its shape within one lesson will have other shapes that no lesson showed.
        bending = np.average((self._apart * together).max(axis=1), weights=shares)
        self.drift = habits.drift + _BENDING * habits.bends * float(bending)
        self.floor = habits.alike / 2 + habits.drift  # distances well under this are all alike
        self._room = np.zeros(classes)
        self._room = self._room_by_class(
            self._by_class(np.where(together, np.inf, self._apart)), shares
        )

    def measure(self, points: Array) -> Measure:
        """Of rows (M, D)."""
        scaled = points * self._scales
        x = (scaled - self._middle).astype(np.float32)
        apart = (np.vecdot(x, x)[:, None] + self._squares - 2 * (x @ self._points.T)).astype(float)
        distances = self._by_class(apart)
        if self._blocked is not None:  # the paper's rule, as a matter of degree
            blockage = self._logarithm(squared_distances(scaled, self._blocked).min(axis=1))
            distances += 2 * np.maximum(distances.min(axis=1) - blockage, 0)[:, None]
        return Measure(distances, self._likeness(points, apart) @ self._weights)

    def without_lessons(self) -> tuple[Measure, Array]:
        """Each example without its lesson, and whether its class has another lesson."""
        measure = self._without(self.lessons)
        return measure, np.isfinite(measure.distances[np.arange(len(self.keys)), self._columns])

    def skill(self, held_out: Measure, usable: Array) -> float:
        """The odds that it names a held-out lesson rightly, from `without_lessons`.

        Rows that came from the window are only guesses, and count as one lesson a class.
        """
        lessons = np.where(self.lessons < 0, -1 - self._columns, self.lessons)
        shares = usable * lesson_shares(lessons)
        right = held_out.scores.argmax(axis=1) == self._columns
        return float((shares @ right + 1) / (shares @ ~right + 1))

    def without_classes(self) -> tuple[Measure, Array]:
        """Each example as a stranger, and whether there is another class."""
        return self._without(self._columns), np.full(len(self.keys), len(self._taught) > 1)

    def _likeness(self, points: Array, apart: Array) -> Array:
        """The kernel's values. An RBF's follow from the distances."""
        if self._embedded is None:
            return np.exp(apart / -self._width)
        return self._kernel.compare(self._kernel.embed(points), self._embedded)

    def _without(self, groups: Array) -> Measure:
        together = groups[:, None] == groups
        scores = self._targets - np.linalg.solve(self._precision * together, self._weights)
        return Measure(self._by_class(np.where(together, np.inf, self._apart)), scores)

    def _room_by_class(self, held_out: Array, shares: Array) -> Array:
        """How much more each class varies between its lessons than most do, in logarithms."""
        own = held_out[np.arange(len(shares)), self._columns]
        columns, shares, own = (each[np.isfinite(own)] for each in (self._columns, shares, own))
        own = np.logaddexp(own, np.log(self.floor))
        excess = own - shares @ own / max(shares.sum(), 1)
        total, count = (
            np.bincount(columns, each, self._classes) for each in (shares * excess, shares)
        )
        return np.asarray(total / (count + _PRIOR_LESSONS))

    def _by_class(self, apart: Array) -> Array:
        distances = np.full((len(apart), self._classes), np.inf)
        distances[:, self._taught] = self._logarithm(np.minimum.reduceat(apart, self._starts, 1))
        return np.asarray(distances - self._room)

    def _logarithm(self, apart: Array) -> Array:
        return np.asarray(np.log(np.maximum(apart, 0) + _NEAREST * self.alike))


def lesson_shares(lessons: Array) -> Array:
    """Weights by which the rows of one lesson, being near copies, count as one together."""
    _, which, sizes = np.unique(lessons, return_inverse=True, return_counts=True)
    return np.asarray(1 / sizes[which])


def _emphasis(kernel: Kernel, points: Array) -> tuple[Array, float]:
    """Factors that give the blocks their tuned say, and leave the points as far apart in all.

    With them comes an RBF kernel's width for the points so scaled, or 0 for another kernel.
    """
    if not (isinstance(kernel, Rbf) and kernel.emphasis):
        return np.ones(points.shape[1]), kernel.width if isinstance(kernel, Rbf) else 0
    emphasis, variances = np.repeat(kernel.emphasis, kernel.blocks), points.var(axis=0) + 1e-12
    gain = float(variances.sum() / (emphasis @ variances))
    return np.sqrt(emphasis * gain), kernel.width * gain
