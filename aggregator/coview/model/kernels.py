"""Kernels. Each is 1 between a point and itself."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from coview.model.arrays import Array


class Kernel(Protocol):
    def embed(self, points: Array) -> Array:
        """The part of the work that concerns one point alone, and so need be done only once."""

    def compare(self, a: Array, b: Array) -> Array:
        """Compare embedded rows (M, D) with embedded rows (N, D), giving (M, N)."""


def gram(kernel: Kernel, a: Array, b: Array) -> Array:
    return kernel.compare(kernel.embed(a), kernel.embed(b))


def squared_distances(a: Array, b: Array) -> Array:
    squares = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    return np.asarray(np.maximum(squares - 2 * a @ b.T, 0))


@dataclass(frozen=True)
class Rbf:
    """exp(-|x - x'|^2 / width). Each block of columns may count `emphasis` times as much."""

    width: float = 1.0
    blocks: tuple[int, ...] = ()  # their lengths
    emphasis: tuple[float, ...] = ()

    def embed(self, points: Array) -> Array:
        """Scaled, with the squared length as a last column."""
        scales = np.repeat(self.emphasis, self.blocks) if self.emphasis else 1.0
        scaled = points * np.sqrt(scales / self.width)
        return np.concatenate([scaled, (scaled * scaled).sum(axis=-1, keepdims=True)], axis=-1)

    def compare(self, a: Array, b: Array) -> Array:
        doubled = 2 * a
        doubled[:, -1] = -1
        return np.asarray(np.exp(np.minimum(doubled @ b.T - a[:, -1:], 0)))
