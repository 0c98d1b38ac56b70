"""Checks the arrays that estimators are given, in mvlearn's conventions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coview.hbct.arrays import Array
from coview.hbct.kernels import Kernel
from coview.hbct.solver import LEAST_NOISE, MOST_NOISE


def check_views(Xs: Any, widths: Sequence[int] | None = None) -> list[Array]:
    """One 2-D array a view, with equal numbers of rows. A row of NaN is a missing view."""
    views = [np.asarray(X, float) for X in Xs]
    if not views or any(X.ndim != 2 or not X.size for X in views):
        raise ValueError("Xs must be a list of 2-D arrays, one a view, none of them empty")
    if len({len(X) for X in views}) > 1:
        raise ValueError(f"every view needs the same number of rows, not {[len(X) for X in views]}")
    if widths is not None and [X.shape[1] for X in views] != list(widths):
        raise ValueError(
            f"expected views with {list(widths)} columns, got {[X.shape[1] for X in views]}"
        )
    for j, X in enumerate(views):
        if len(bad := np.flatnonzero(~np.isfinite(X).all(axis=1) & ~np.isnan(X).all(axis=1))):
            raise ValueError(f"view {j}, row {bad[0]}: a row is either all numbers or all NaN")
    return views


def check_labels(y: ArrayLike, rows: int, marker: Any = None) -> tuple[Array, Array]:
    """Return which rows have a label, and those labels. NaN, None or `marker` means none."""
    if np.ndim(marker):
        raise ValueError(f"unlabelled must be one value, such as -1, not {marker!r}")
    if np.shape(y) != (rows,):
        raise ValueError(f"y must have the shape ({rows},), not {np.shape(y)}")
    values: list[Any] = np.asarray(y, object).tolist()
    # An array of strings has turned -1 into "-1".
    nones = (None,) if marker is None else (None, marker, str(marker))
    labelled = np.array([value not in nones and value == value for value in values], bool)
    return labelled, np.array(
        [value for value, known in zip(values, labelled, strict=True) if known]
    )


def check_classes(classes: ArrayLike, marker: object) -> list[Any]:
    """Sorted, and without the marks of unlabelled rows that `np.unique(y)` leaves among them."""
    if len(shape := np.shape(classes)) != 1:
        raise ValueError(f"classes must be a list of labels, not {classes!r}")
    return sorted(set(check_labels(classes, shape[0], marker)[1].tolist()))


def check_noise(noise: ArrayLike, views: Sequence[Array]) -> Array:
    """Variances (rows, views), held within what the solver can do exactly. Infinity stays."""
    levels = np.asarray(noise, float)
    if levels.shape != (len(views[0]), len(views)) or not (levels >= 0).all():
        raise ValueError(
            f"noise must be variances in an array of shape {(len(views[0]), len(views))}"
        )
    return np.where(np.isinf(levels), np.inf, levels.clip(LEAST_NOISE, MOST_NOISE))


def check_covariances(noise: ArrayLike, views: Sequence[Array]) -> Array:
    """Covariances (views, rows, rows). One that is nearly singular has its diagonal raised."""
    matrices, shape = np.asarray(noise, float), (len(views), len(views[0]), len(views[0]))
    if matrices.shape != shape or not np.isfinite(matrices).all():
        raise ValueError(f"noise covariances must be numbers in an array of shape {shape}")
    least = np.linalg.eigvalsh(matrices)[:, :1, None]
    if not np.allclose(matrices, matrices.mT) or least.min() < -1e-8 * (1 + matrices.max()):
        raise ValueError("noise covariances must be symmetric and positive semi-definite")
    return np.asarray(matrices + np.maximum(LEAST_NOISE - least, 0) * np.eye(shape[1]))


def check_levels(levels: ArrayLike | None, shape: tuple[int, ...]) -> Array:
    """A copy of the noise levels (rows, views), with NaN for those that are not known."""
    given = np.full(shape, np.nan) if levels is None else np.array(levels, float)
    known = given[~np.isnan(given)]
    if given.shape != shape or not np.isin(known, np.arange(shape[0])).all():
        raise ValueError(
            f"levels must be NaN or whole numbers from 0 to {shape[0] - 1}, "
            f"in an array of shape {shape}"
        )
    return given


def check_groups(groups: ArrayLike | None, rows: int) -> Array:
    """A number for each row's group. Without any, each row is its own."""
    if groups is None:
        return np.arange(rows)
    if np.shape(groups) != (rows,):
        raise ValueError(f"groups must have the shape ({rows},), not {np.shape(groups)}")
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(g, len(numbers)) for g in np.asarray(groups).tolist()])


def check_kernels(kernels: Sequence[Kernel | None] | None, views: int) -> list[Kernel | None]:
    given: list[Kernel | None] = [None] * views
    if kernels is not None:
        given = list(kernels) if isinstance(kernels, Sequence) else []
    usable = (k is None or (hasattr(k, "embed") and hasattr(k, "compare")) for k in given)
    if len(given) != views or not all(usable):
        raise ValueError(f"kernels must be a list with a Kernel or None for each of {views} views")
    return given


def present(X: Array) -> Array:
    return np.asarray(~np.isnan(X[:, 0]))


class Scaler:
    """Gives each column of a view unit variance."""

    def __init__(self, X: Array, active: bool = True) -> None:
        rows = X[present(X)]
        self._mean, self._spread = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if active and len(rows) > 1:
            self._mean, self._spread = (
                rows.mean(axis=0),
                np.where(np.ptp(rows, axis=0), rows.std(axis=0), 1),
            )

    def __call__(self, X: Array) -> Array:
        return np.asarray((X - self._mean) / self._spread)
