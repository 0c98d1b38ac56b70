"""Views that lie side by side in one 2-D array, a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from coview.hbct.arrays import Array

Views = Sequence[ArrayLike] | ArrayLike  # a list of 2-D arrays, or a table
ViewColumns = Sequence[int] | Sequence[slice | Sequence[int]]  # their widths, or their columns


def is_table(Xs: Any) -> bool:
    """Its items are rows, where those of a list of views are 2-D."""
    if hasattr(Xs, "__array__") and not issparse(Xs):
        Xs = np.atleast_1d(np.asarray(Xs))
        return not len(Xs) or np.ndim(Xs[0]) < 2
    if isinstance(Xs, Sequence):
        return len(Xs) > 0 and all(np.ndim(item) < 2 for item in Xs)
    return bool(issparse(Xs))


def split(table: Array, view_columns: ViewColumns | None) -> list[Array]:
    """Without `view_columns`, the table is one view."""
    if view_columns is None:
        return [table]
    width = table.shape[1]
    given: list[Any] = list(view_columns) if np.iterable(view_columns) else []
    if given and all(isinstance(each, int | np.integer) for each in given):
        if min(given) < 1 or sum(given) != width:
            raise ValueError(
                f"view_columns: the widths {[*map(int, given)]} must be positive, "
                f"and add up to the {width} columns of X"
            )
        return np.split(table, np.cumsum(given)[:-1], axis=1)
    if not given:
        raise ValueError("view_columns must be a list with each view's width, or its columns")
    return [table[:, _columns(j, each, width)] for j, each in enumerate(given)]


def _columns(view: int, given: Any, width: int) -> Array:
    try:
        columns = np.arange(width)[given if isinstance(given, slice) else np.asarray(given)]
        if columns.ndim == 1 and len(columns) and (getattr(given, "stop", 0) or 0) <= width:
            return np.asarray(columns)
    except (IndexError, TypeError):
        pass
    raise ValueError(
        f"view_columns: view {view} needs a slice or a list of the {width} columns of X, "
        f"not {given!r}"
    )
