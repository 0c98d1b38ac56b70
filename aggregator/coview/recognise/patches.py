"""Finds a small fault, by comparing each patch of a picture with all the patches that were taught.

A whole picture's distance averages a scratch away. After AnomalyDINO (Damm et al., 2024), each
patch is measured to its nearest taught patch, wherever that lay, and the worst few decide.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.reference import lesson_shares
from coview.recognise.novelty import Yardstick

_MOST = 48  # pictures whose patches are searched
_WORST = 2  # patches; a fault may lie across two
_SHARPER = 2  # strangeness for each unit of log distance, which varies half as much as a picture's


class Patches(NamedTuple):
    taught: Array  # (N, D)
    yardstick: Yardstick

    @classmethod
    def of(cls, grids: Array, lessons: Array) -> Self | None:
        """`grids` is (N, rows, columns, D). None unless a lesson can be held out."""
        chosen = np.unique(np.linspace(0, len(grids) - 1, _MOST).round().astype(int))
        grids, lessons, depth = grids[chosen], lessons[chosen], grids.shape[-1]
        if len(set(lessons)) < 2:
            return None
        held_out = np.array(
            [
                _worst(_strangeness(grid, grids[lessons != lesson].reshape(-1, depth)))
                for grid, lesson in zip(grids, lessons, strict=True)
            ]
        )
        usual, shares = math.exp(np.median(held_out)), lesson_shares(lessons)[:, None]
        return cls(grids.reshape(-1, depth), Yardstick.of(held_out, shares, usual, usual))

    def judge(self, grid: Array, strictness: float) -> tuple[Array, Array]:
        """Its strangeness beyond `Yardstick.limits`, and the novelty of each patch."""
        strange, limits = _strangeness(grid, self.taught), self.yardstick.limits(strictness)
        return _worst(strange) - limits, np.exp(strange - limits[0])


def _strangeness(grid: Array, taught: Array) -> Array:
    """(rows, columns): each patch's strangeness, from its distance to the nearest taught."""
    patches = grid.reshape(-1, grid.shape[-1])
    nearest = (np.vecdot(taught, taught) - 2 * patches @ taught.T).min(axis=1)
    squares = nearest + np.vecdot(patches, patches)
    # Copies of one picture must not make every other a fault, so a step in each byte is allowed.
    logs = np.log(squares + 4 * grid.shape[-1]).reshape(grid.shape[:-1])
    return np.asarray(_SHARPER * logs, float)


def _worst(strange: Array) -> float:
    return float(np.sort(strange, axis=None)[-_WORST:].mean())
