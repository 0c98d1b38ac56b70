"""Which unlabelled samples to keep.

HBCT ties a sample's views together, so a window of many copies, or of views paired wrongly, does
harm. Each class has a share that it cannot exceed, and gives up its most redundant sample first.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import squared_distances
from coview.hbct.samples import Points

_MOST_A_CLASS = 24
_NEAR_COPY = 0.1  # of the usual distance between two sights of one thing


def share(size: int, classes: int) -> int:
    return min(_MOST_A_CLASS, -(-size // classes))


def is_new(points: Points, others: Sequence[Points], alike: dict[str, float]) -> bool:
    """Whether no sample that is held has all of these views, and nearly the same in each."""
    for view, point in points.items():  # the first view mostly leaves none to compare
        if others := [other for other in others if view in other]:
            apart = np.array([other[view] for other in others]) - point
            others = list(compress(others, np.vecdot(apart, apart) <= _NEAR_COPY * alike[view]))
    return not others


def most_redundant(
    samples: Sequence[Points], examples: Sequence[Points], alike: dict[str, float]
) -> int:
    """The index of the sample that another one, or an example, best stands in for."""
    apart = _apart([*samples, *examples], len(samples), alike)
    np.fill_diagonal(apart, np.inf)
    return int(apart.min(axis=1).argmin())


def _apart(samples: Sequence[Points], first: int, alike: dict[str, float]) -> Array:
    """From each of the first few to all: the largest distance in any view that it has.

    That is infinite if the other lacks the view.
    """
    apart = np.zeros((first, len(samples)))
    for view in sorted({view for sample in samples[:first] for view in sample}):
        having = [i for i, sample in enumerate(samples) if view in sample]
        rows = [i for i in having if i < first]
        points = np.array([samples[i][view] for i in having])
        block = np.full((len(rows), len(samples)), np.inf)
        block[:, having] = squared_distances(points[: len(rows)], points) / alike[view]
        apart[rows] = np.maximum(apart[rows], block)
    return apart
