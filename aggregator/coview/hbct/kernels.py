"""Kernels. Each is 1 between a point and itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from coview.hbct.arrays import Array


class Kernel(Protocol):
    def embed(self, points: Array) -> Array:
        """The part of the work that concerns one point alone, and so need be done only once."""

    def compare(self, a: Array, b: Array) -> Array:
        """Compare embedded rows (M, D) with embedded rows (N, D), giving (M, N)."""


def gram(kernel: Kernel, a: Array, b: Array) -> Array:
    return kernel.compare(kernel.embed(a), kernel.embed(b))


def squared_distance(a: Array, b: Array) -> float:
    difference = a - b
    return float(difference @ difference)


def squared_distances(a: Array, b: Array) -> Array:
    squares = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    return np.asarray(np.maximum(squares - 2 * a @ b.T, 0))


@dataclass(frozen=True)
class Rbf:
    """exp(-|x - x'|^2 / width). Each block of columns may count `emphasis` times as much."""

    stationary: ClassVar[bool] = True  # moving both points alike changes nothing
    width: float = 1.0
    blocks: tuple[int, ...] = ()  # their lengths
    emphasis: tuple[float, ...] = ()

    @cached_property
    def _scales(self) -> Array:
        emphasis = np.repeat(self.emphasis, self.blocks) if self.emphasis else np.ones(1)
        return np.asarray(np.sqrt(2 * emphasis / self.width))

    def embed(self, points: Array) -> Array:
        """Scaled, with half the squared length as a last column."""
        embedded = np.empty((*points.shape[:-1], points.shape[-1] + 1))
        scaled = np.multiply(points, self._scales, out=embedded[..., :-1])
        embedded[..., -1] = np.vecdot(scaled, scaled) / 2
        return embedded

    def compare(self, a: Array, b: Array) -> Array:
        probes = a.copy()
        probes[:, -1] = -1
        exponents = probes @ b.T
        exponents -= a[:, -1:]
        return np.asarray(np.exp(np.minimum(exponents, 0.0, out=exponents), out=exponents))


@dataclass(frozen=True)
class PyramidMatch:
    """Grauman and Darrell's kernel: a weighted sum of histogram intersections, one a level.

    A point holds the square roots of its weighted histograms, so that plain distance between
    points is Hellinger distance. The weights are thus in the points, whose scale does not matter.
    """

    def embed(self, points: Array) -> Array:
        squares = points * points
        return np.asarray(squares / np.maximum(squares.sum(axis=-1, keepdims=True), 1e-300))

    def compare(self, a: Array, b: Array) -> Array:
        """The lesser of two numbers is half of their sum less their difference."""
        from scipy.spatial.distance import cdist, pdist, squareform  # slow, and seldom needed

        sums = a.sum(axis=1)[:, None] + b.sum(axis=1)
        apart = squareform(pdist(a, "cityblock")) if a is b else cdist(a, b, "cityblock")
        return np.asarray(np.maximum(sums - apart, 0) / 2)
