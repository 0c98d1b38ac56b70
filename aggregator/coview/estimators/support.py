"""How familiar a view's point is: its distance to each class, against what is usual."""

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import squared_distances

_PRIOR_LESSONS = 2  # how many held-out lessons the expected distance is worth
_UNMEASURED = 1.3  # allowance on the expected distance, until held-out lessons measure it
_TIGHTEST = 0.15  # of the expected distance


class Support:
    """What one view knows of the classes."""

    def __init__(self, points: Array, classes: Array, lessons: Array, count: int) -> None:
        """Row by row: a point, its class out of `count`, and its lesson."""
        self._classes, self._count, self._middle = classes, count, points.mean(axis=0)
        # Reading them is most of the cost. Once they are centred, single precision is ample.
        self._points = (points - self._middle).astype(np.float32)
        self._squares = np.vecdot(self._points, self._points)
        apart = squared_distances(points, points)
        siblings = (classes[:, None] == classes) & (lessons[:, None] != lessons)
        held_out = np.where(siblings, apart, np.inf).min(axis=1)
        known = held_out if np.isfinite(held_out).any() else apart[apart > 0] / 2
        known = known[np.isfinite(known) & (known > 0)]
        self.alike = alike = float(np.median(known)) if known.size else 1.0
        scored = np.isfinite(held_out)
        _, lesson_of, sizes = np.unique(lessons[scored], return_inverse=True, return_counts=True)
        shares = 1 / sizes[lesson_of]
        # A held-out lesson has one fewer to be near than a new sight will have.
        kin = np.bincount(classes[scored], shares, count)[classes[scored]].clip(2)
        logs = np.log(np.maximum(held_out[scored] * (kin - 1) / kin / alike, _TIGHTEST))
        excess = (shares @ logs + _PRIOR_LESSONS * np.log(_UNMEASURED)) / (
            shares.sum() + _PRIOR_LESSONS
        )
        # Lessons given in one pose must not rule out all others, so tightness counts by half.
        overall = max(excess, excess / 2)
        # A class that varies more than most gets more room. One that varies less may yet turn.
        own = np.bincount(classes[scored], shares * (logs - overall), count).clip(0)
        self.usual = alike * np.exp(
            overall + own / (np.bincount(classes[scored], shares, count) + 1)
        )

    def strangeness(self, point: Array) -> Array:
        """(C): the nearest of each class, in usual distances. Infinite for a class not seen."""
        point = (point - self._middle).astype(np.float32)
        nearest = np.full(self._count, np.inf, np.float32)
        np.minimum.at(nearest, self._classes, self._squares - 2 * (self._points @ point))
        return np.asarray(np.maximum(nearest + point @ point, 0) / self.usual)
