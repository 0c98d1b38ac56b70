"""Exact HBCT, one sample at a time.

Eq. 6 makes the consensus prior's precision the sum of the views' P = (K + A)^-1. The solver keeps
each P, and the posterior mean and covariance of the consensus function. Every operation is then
a low-rank update that costs O(V N^2), where a refit costs O(V N^3).

Samples live in slots. A free slot has a zero row and column everywhere, as has a sample in the P
of a view that it lacks.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from coview.hbct.arrays import Array
from coview.hbct.dense import inverse_among, view_precision
from coview.hbct.symmetric import Symmetric

LEAST_NOISE, MOST_NOISE = 1e-3, 1e3  # beyond these, rounding errors grow


class Projection(NamedTuple):
    """The costly part of a prediction, which does not depend on the sample's own noise.

    The views' weights sum to 1, so only differences matter. That saves a product with Sigma.
    """

    b: Array  # (V, N): P k of each view
    g: Array  # (V, N): (B - b_0) Sigma
    views: tuple[str, ...]
    answers: Array  # (V, C): each view's own scores
    shared: Array  # (V, V): B Sigma B', less a constant
    novelty: Array  # (V): k(x, x) - k' P k

    def of_classes(self, columns: Sequence[int]) -> Self:
        return self._replace(answers=self.answers[:, columns])

    def fuse(self, noise: Array) -> "Prediction":
        """Weigh the views, given this sample's noise (V) in each. Infinity leaves one out."""
        trust = 1 / (self.novelty + noise)
        # The weights w minimise w' (shared + 1 / trust) w. The last row makes them sum to 1.
        system = _bordered_identity(len(trust)).copy()
        system[:-1, :-1] += trust[:, None] * self.shared
        system[:-1, -1] = trust
        solved = lapack.dgetri(*lapack.dgetrf(system)[:2])[0]
        weights = solved[:-1, -1]
        return Prediction(self, trust, solved[:-1, :-1] * trust, weights, weights @ self.answers)


class Prediction(NamedTuple):
    """Eq. 9's mean, with the new sample included in the consensus kernel."""

    projection: Projection
    trust: Array  # (V): 1 / (novelty + noise)
    tie: Array  # (V, V): the precision of the views' disagreement; its rows sum to 0
    weights: Array  # (V), summing to 1
    scores: Array  # (C)


class Solver:
    def __init__(self, slots: int, classes: int) -> None:
        self.mean = np.zeros((slots, classes))
        self._covariance = Symmetric(slots)
        self._precisions: dict[str, Symmetric] = {}

    @classmethod
    def fitted(
        cls,
        kernels: Iterable[tuple[str, Array]],
        noises: Mapping[str, Array],
        targets: Array,
        label_noise: Array,
    ) -> Self:
        """Start from a dense solution, in the terms of `dense`. A slot with no view is free."""
        solver = cls(*targets.shape)
        total = np.diag(1 / label_noise)
        for view, kernel in kernels:
            total += (precision := view_precision(kernel, noises[view]))
            solver._precisions[view] = Symmetric.of(precision)
            del kernel, precision  # before the next are made
        covariance = inverse_among(total, total.diagonal() != 0)
        solver._covariance = Symmetric.of(covariance)
        solver.mean = covariance @ (targets / label_noise[:, None])
        return solver

    def grow(self, slots: int = 0, classes: int = 0) -> None:
        """Targets are raw one-hot rows, so a new class is a column of zeros."""
        self.mean = np.pad(self.mean, ((0, slots), (0, classes)))
        for matrix in (self._covariance, *self._precisions.values()) if slots else ():
            matrix.grow(slots)

    def project(self, columns: Mapping[str, Array], rough: bool = False) -> Projection:
        """`columns` holds k(x, slot) for each present view.

        A `rough` one reads single precision. It will do for an answer, but not for `absorb`.
        """
        k = np.array(list(columns.values()), float)
        b = np.empty_like(k)
        for j, view in enumerate(columns):
            b[j] = self._precisions[view].times(k[j], rough) if view in self._precisions else 0
        g = self._spread(b, rough)
        products, novelty = b @ g.T, np.maximum(1 - np.vecdot(k, b), 0.0)
        return Projection(
            b, g, tuple(columns), b @ self.mean, products + products[0, :, None], novelty
        )

    def variance(self, prediction: Prediction, rough: bool = False) -> tuple[float, Array]:
        """Eq. 9's variance, and the covariance (N) of the new sample with the others."""
        weights, used = prediction.weights, prediction.trust > 0
        blend = weights @ prediction.projection.b
        column = self._covariance.times(blend, rough)
        return float(blend @ column + np.sum(weights[used] ** 2 / prediction.trust[used])), column

    def absorb(self, prediction: Prediction, slot: int) -> None:
        """Put a sample, predicted from the present state, into a free slot without a label."""
        p, (variance, column) = prediction.projection, self.variance(prediction)
        self._update(p.g, -prediction.tie, p.answers)
        column[slot] = variance
        self._covariance.set_column(slot, column)
        self.mean[slot] = prediction.scores
        for view, b, trust in zip(p.views, p.b, prediction.trust, strict=True):
            if trust:
                if view not in self._precisions:
                    self._precisions[view] = Symmetric(len(self.mean))
                u = b.copy()
                u[slot] = -1
                self._precisions[view].add(trust, u)

    def label(self, slot: int, target: Array, noise: float) -> None:
        """One Kalman update. The same call with `-noise` takes the label off again."""
        column = self._covariance.column(slot)
        gain = 1 / (column[slot] + noise)
        self.mean += np.outer(gain * column, target - self.mean[slot])
        self._covariance.add(-gain, column)
        # The same values without the cancellation, whose error unlabelling would magnify.
        self._covariance.set_column(slot, column * (noise * gain))

    def evict(self, slot: int) -> None:
        """Free an unlabelled slot, as if its sample had never been absorbed."""
        columns = [(precision, precision.column(slot)) for precision in self._precisions.values()]
        columns = [(precision, column) for precision, column in columns if column[slot] > 0]
        for precision, column in columns:
            precision.add(-1 / column[slot], column)
            precision.set_column(slot, 0)
        b = np.array([column for _, column in columns])
        d = b[:, slot].copy()
        b /= -d[:, None]
        b[:, slot] = 0
        self._covariance.set_column(slot, 0)
        self.mean[slot] = 0
        r = np.diag(d) - np.outer(d, d) / d.sum()
        g = self._spread(b)
        self._update(g, lapack.dgesv(np.eye(len(d)) - r @ (b @ g.T), r)[2], b @ self.mean)

    def _spread(self, b: Array, rough: bool = False) -> Array:
        """Sigma times each row's difference from the first."""
        g: Array = b - b[0]
        for j in range(1, len(g)):
            g[j] = self._covariance.times(g[j], rough)
        return g

    def _update(self, g: Array, t: Array, answers: Array) -> None:
        """mu += G' T m and Sigma += G' T G, for a symmetric T whose rows sum to 0."""
        if len(t) > 1:
            self.mean += g.T @ (t @ answers)
            values, vectors, _ = lapack.dsyev(t)
            largest = abs(values).argsort()[1:]  # one is zero
            self._covariance.add(values[largest], vectors.T[largest] @ g)


@cache
def _bordered_identity(size: int) -> Array:
    return np.vstack([np.eye(size, size + 1), np.ones(size + 1)]) - np.diag([0] * size + [1])
