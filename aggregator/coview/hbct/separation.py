"""How far apart a view's classes lie, against how much one of them varies.

A few held-out lessons can be named rightly by luck. But in a view of noise every class is as near
as every other, and that shows at once, even among the examples of one lesson a class.
"""

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import squared_distances
from coview.hbct.reference import lesson_shares

_CLEAR = 0.5  # log ratio of squared distances, from which classes are plainly apart
_LEAST = 0.05


def separation(points: Array, columns: Array, lessons: Array, floor: float) -> float:
    """Up to 1, which it also is if the lessons cannot tell. Distances under `floor` are nothing."""
    apart = np.log(squared_distances(points, points) + floor)
    np.fill_diagonal(apart, np.inf)
    same, together = columns[:, None] == columns, lessons[:, None] == lessons
    kin = same & ~together if (same & ~together).any() else together
    own = np.where(kin, apart, np.inf).min(axis=1)
    classes = np.unique(columns)
    if len(classes) < 2 or not (tested := np.isfinite(own)).any():
        return 1.0
    nearest = np.column_stack([apart[:, columns == each].min(axis=1) for each in classes])
    leads = np.mean(nearest, axis=1, where=columns[:, None] != classes) - own
    lead = np.average(leads[tested], weights=lesson_shares(lessons)[tested])
    return float(np.clip(lead / _CLEAR, _LEAST, 1))
