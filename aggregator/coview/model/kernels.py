"""Kernels. Each is 1 between a point and itself."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from coview.model.arrays import Array


class Kernel(Protocol):
    def __call__(self, a: Array, b: Array) -> Array:
        """Compare the rows of a (M, D) with the rows of b (N, D), giving (M, N)."""


def squared_distances(a: Array, b: Array) -> Array:
    squares = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    return np.asarray(np.maximum(squares - 2 * a @ b.T, 0))


@dataclass(frozen=True)
class Rbf:
    """exp(-|x - x'|^2 / width)."""

    width: float = 1.0

    def __call__(self, a: Array, b: Array) -> Array:
        return np.exp(squared_distances(a, b) / -self.width)
