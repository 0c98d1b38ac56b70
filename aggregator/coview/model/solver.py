"""Exact HBCT, one sample at a time.

Eq. 6 makes the consensus prior's precision the sum of the views' P = (K + A)^-1. The solver keeps
each P, and the posterior mean and covariance of the consensus function. Every operation is then
a low-rank update that costs O(V N^2), where a refit costs O(V N^3).

Samples live in slots. A free slot has a zero row and column everywhere, as has a sample in the P
of a view that it lacks. Square matrices are in Fortran order, and only their upper half is kept.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from coview.model.arrays import Array
from coview.model.dense import inverse, view_precision

LEAST_NOISE, MOST_NOISE = 1e-3, 1e3  # beyond these, rounding errors grow


@dataclass(frozen=True)
class Projection:
    """The costly part of a prediction, which does not depend on the sample's own noise."""

    views: tuple[str, ...]
    b: Array  # (N, V): P k of each view
    g: Array  # (N, V): Sigma B
    answers: Array  # (V, C): each view's own scores
    shared: Array  # (V, V): B' Sigma B
    novelty: Array  # (V): k(x, x) - k' P k

    def of_classes(self, columns: Sequence[int]) -> Self:
        return replace(self, answers=self.answers[:, columns])

    def fuse(self, noise: Array) -> "Prediction":
        """Weigh the views, given this sample's noise (V) in each. Infinity leaves one out."""
        residual = self.novelty + noise
        # (shared + diag(residual))^-1, in a form in which an infinite residual gives zeros.
        trust = 1 / residual
        precision = lapack.dgesv(trust[:, None] * self.shared + np.eye(len(trust)), np.diag(trust))[
            2
        ]
        totals = precision.sum(axis=1)
        variance = 1 / totals.sum()
        weights = variance * totals
        return Prediction(self, residual, precision, weights, weights @ self.answers, variance)


@dataclass(frozen=True)
class Prediction:
    """Eq. 9's mean and variance, with the new sample included in the consensus kernel."""

    projection: Projection
    residual: Array  # (V)
    precision: Array  # (V, V)
    weights: Array  # (V), summing to 1
    scores: Array  # (C)
    variance: float


class Solver:
    def __init__(self, slots: int, classes: int) -> None:
        self.mean = np.zeros((slots, classes))
        self._covariance = np.zeros((slots, slots), order="F")
        self._precisions: dict[str, Array] = {}

    @classmethod
    def fitted(
        cls,
        kernels: Mapping[str, Array],
        noises: Mapping[str, Array],
        targets: Array,
        label_noise: Array,
    ) -> Self:
        """Start from a dense solution, in the terms of `dense`. A slot with no view is free."""
        solver = cls(*targets.shape)
        total = np.diag(1 / label_noise)
        for view, kernel in kernels.items():
            solver._precisions[view] = view_precision(kernel, noises[view]).T.copy(order="F")
            total += solver._precisions[view]
        used = np.flatnonzero(total.diagonal())
        solver._covariance[np.ix_(used, used)] = inverse(total[np.ix_(used, used)])
        solver.mean = solver._covariance @ (targets / label_noise[:, None])
        return solver

    @property
    def covariance(self) -> Array:
        return np.triu(self._covariance) + np.triu(self._covariance, 1).T

    def grow(self, slots: int = 0, classes: int = 0) -> None:
        """Targets are raw one-hot rows, so a new class is a column of zeros."""
        self.mean = np.pad(self.mean, ((0, slots), (0, classes)))
        if slots:
            self._covariance = np.asfortranarray(np.pad(self._covariance, (0, slots)))
            for view, precision in self._precisions.items():
                self._precisions[view] = np.asfortranarray(np.pad(precision, (0, slots)))

    def project(self, columns: Mapping[str, Array], diagonal: float = 1.0) -> Projection:
        """`columns` holds k(x, slot) for each present view, and `diagonal` is k(x, x)."""
        b = np.zeros((len(self.mean), len(columns)), order="F")
        novelty = np.full(len(columns), diagonal)
        for j, (view, column) in enumerate(columns.items()):
            if view in self._precisions:
                b[:, j] = blas.dsymv(1.0, self._precisions[view], column)
                novelty[j] -= column @ b[:, j]
        g = self._times_covariance(b)
        return Projection(tuple(columns), b, g, b.T @ self.mean, b.T @ g, np.maximum(novelty, 0))

    def absorb(self, prediction: Prediction, slot: int) -> None:
        """Put a sample, predicted from the present state, into a free slot without a label."""
        p, w, v = prediction.projection, prediction.weights, prediction.variance
        r = prediction.precision - np.outer(w, w) / v
        self._update(p.g, -r, p.answers)
        _set_column(self._covariance, slot, p.g @ w)
        self._covariance[slot, slot] = v
        self.mean[slot] = prediction.scores
        for view, b, residual in zip(p.views, p.b.T, prediction.residual, strict=True):
            if np.isfinite(residual):
                if view not in self._precisions:
                    self._precisions[view] = np.zeros_like(self._covariance)
                u = b.copy()
                u[slot] = -1
                blas.dsyr(1 / residual, u, a=self._precisions[view], overwrite_a=True)

    def label(self, slot: int, target: Array, noise: float) -> None:
        """One Kalman update. The same call with `-noise` takes the label off again."""
        column = _column(self._covariance, slot)
        gain = 1 / (column[slot] + noise)
        self.mean += np.outer(gain * column, target - self.mean[slot])
        blas.dsyr(-gain, column, a=self._covariance, overwrite_a=True)
        # The same values without the cancellation, whose error unlabelling would magnify.
        _set_column(self._covariance, slot, column * (noise * gain))

    def evict(self, slot: int) -> None:
        """Free an unlabelled slot, as if its sample had never been absorbed."""
        present = [p for p in self._precisions.values() if p[slot, slot] > 0]
        d = np.array([precision[slot, slot] for precision in present])
        b = np.empty((len(self.mean), len(present)), order="F")
        for j, precision in enumerate(present):
            column = _column(precision, slot)
            blas.dsyr(-1 / d[j], column, a=precision, overwrite_a=True)
            _set_column(precision, slot, np.zeros(len(column)))
            b[:, j] = -column / d[j]
        b[slot] = 0
        _set_column(self._covariance, slot, np.zeros(len(b)))
        self.mean[slot] = 0
        r = np.diag(d) - np.outer(d, d) / d.sum()
        g = self._times_covariance(b)
        self._update(g, np.linalg.solve(np.eye(len(d)) - r @ (b.T @ g), r), b.T @ self.mean)

    def _times_covariance(self, b: Array) -> Array:
        g = np.empty_like(b)
        for j, column in enumerate(b.T):
            g[:, j] = blas.dsymv(1.0, self._covariance, column)
        return g

    def _update(self, g: Array, t: Array, answers: Array) -> None:
        """mu += G T m and Sigma += G T G', for a symmetric T. One view ties nothing together."""
        if len(t) > 1:
            self.mean += g @ (t @ answers)
            # T is definite but for one zero, so half the work of a general update will do.
            values, vectors = np.linalg.eigh(t)
            sign, largest = np.sign(values.sum()), np.argsort(abs(values))[1:]
            root = g @ (vectors[:, largest] * np.sqrt(abs(values[largest])))
            blas.dsyrk(sign, root, beta=1.0, c=self._covariance, overwrite_c=True)


def _column(upper: Array, index: int) -> Array:
    return np.concatenate([upper[:index, index], upper[index, index:]])


def _set_column(upper: Array, index: int, column: Array) -> None:
    upper[:index, index], upper[index, index:] = column[:index], column[index:]
