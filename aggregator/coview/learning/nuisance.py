"""Directions in which a view's points move without changing class: weather, light, clothes.

They are the main axes of the scatter within classes, and the kernel shrinks each by how much of
that scatter it carries. This is within-class whitening, shrunk towards doing nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import Kernel, Rbf, squared_distances

_MOST_AXES = 16
_SHRINKAGE = 0.1  # an axis with this share of the scatter counts half as much as before
_STORED = np.dtype("<f2")


@dataclass(frozen=True)
class Discounted:
    """A kernel that makes less of the nuisance."""

    stationary: ClassVar[bool] = True
    plain: Rbf
    axes: bytes  # rows of half floats; the square of each one's length is the share that it loses
    gain: float = 1  # keeps the examples as far apart in all

    @cached_property
    def _rows(self) -> Array:
        return np.frombuffer(self.axes, _STORED).astype(float).reshape(-1, sum(self.plain.blocks))

    def embed(self, points: Array) -> Array:
        embedded = self.plain.embed(points)
        scaled = embedded[..., :-1]
        scaled -= scaled @ self._rows.T @ self._rows
        scaled *= self.gain
        embedded[..., -1] = np.vecdot(scaled, scaled) / 2
        return embedded

    def compare(self, a: Array, b: Array) -> Array:
        return self.plain.compare(a, b)


def plain(kernel: Kernel) -> Kernel:
    """Held-out lessons need this one, since the nuisance was fitted to them too."""
    return kernel.plain if isinstance(kernel, Discounted) else kernel


def nuisance_axes(points: Array, labels: Array) -> Array:
    """Rows, each of whose squared length is the share that a point loses along it."""
    _, which, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = np.eye(len(sizes))[which]
    scatter = (points - (members.T @ points / sizes[:, None])[which]) / np.sqrt(sizes[which, None])
    if len(scatter) > scatter.shape[1]:
        scatter = np.asarray(np.linalg.qr(scatter, "r"))  # the same axes, from fewer rows
    variances, mixes = np.linalg.eigh(scatter @ scatter.T)
    main = np.flatnonzero(variances > 1e-9)[-_MOST_AXES:]
    losses = 1 - (1 + variances[main] / (_SHRINKAGE * variances.sum())) ** -0.5
    return np.asarray((mixes[:, main] * np.sqrt(losses / variances[main])).T @ scatter)


def discounted(
    plain: Rbf, examples: Sequence[tuple[Array, str]], seen: Sequence[tuple[Array, str]]
) -> Discounted | None:
    """Each is a point and its class. None if nothing varies within a class."""
    if not examples:
        return None
    points, labels = map(np.array, zip(*examples, *seen, strict=True))
    scaled = plain.embed(points)[:, :-1]
    if not len(axes := nuisance_axes(scaled, labels)):
        return None
    kernel = Discounted(plain, axes.astype(_STORED).tobytes())
    before, after = (
        squared_distances(x, x).mean() + 1e-12
        for x in (scaled[: len(examples)], kernel.embed(points[: len(examples)])[:, :-1])
    )
    return Discounted(plain, kernel.axes, float(np.sqrt(before / after)))
