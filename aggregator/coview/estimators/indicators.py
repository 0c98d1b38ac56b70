"""Noise indicators for arrays, that need no labelled occlusions.

The paper copies a sample's noise level from its nearest labelled neighbour, so somebody has to
label occlusions. Here a view is also doubted for lack of support (it is far from everything
taught, while another view is near) and for lack of agreement (the others outvote it).
"""

from enum import IntEnum

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.solver import MOST_NOISE, Projection

FAMILIAR = 2.5  # times the usual distance
QUORUM = 3  # views, below which none can be outvoted
_UNSUPPORTED, _ALIEN = 4.5, 9.0
_RULED_OUT = 0.2  # of a view's top score


class Level(IntEnum):
    CLEAN = 0
    DEGRADED = 1
    OCCLUDED = 2


def noise_of(levels: Array, clean: Array) -> Array:
    return np.asarray(
        np.minimum(clean + np.array([0, 5, MOST_NOISE])[levels] * (1 + clean), MOST_NOISE)
    )


def near_and_far(levels: Array, strangeness: Array) -> tuple[int, int]:
    """How many clean views know what they see, and how many do not. `strangeness` is (V, C)."""
    nearest = strangeness.min(axis=1)[levels == Level.CLEAN].tolist()
    return sum(n < FAMILIAR for n in nearest), sum(_UNSUPPORTED <= n < np.inf for n in nearest)


def by_support(levels: Array, strangeness: Array) -> Array:
    nearest = strangeness.min(axis=1)
    doubted = 1 * (nearest >= _UNSUPPORTED) + (nearest >= _ALIEN)
    return np.asarray(np.maximum(levels, doubted * np.isfinite(nearest)))


def unversed(levels: Array, strangeness: Array) -> Array:
    """Mark the views that never saw the class of which another is sure. They cannot speak of it."""
    blank = np.isinf(strangeness)
    marked = np.array(blank.all(axis=1))
    if not blank.any():
        return marked
    nearest = np.where(levels == Level.CLEAN, strangeness.min(axis=1), np.inf)
    for view in np.argsort(nearest):
        if nearest[view] < FAMILIAR and not marked[view]:
            marked |= blank[:, strangeness[view].argmin()]
    return np.asarray(marked)


def rules_out(scores: Array, index: int) -> bool:
    """A view that merely cannot tell two classes apart rules out neither."""
    return bool(scores[index] < _RULED_OUT * scores.max())


def by_agreement(levels: Array, projection: Projection, noise: Array) -> Array:
    """Doubt a view that rules out what most of the others, and at least two, agree on."""
    voters = np.flatnonzero((levels == Level.CLEAN) & np.isfinite(noise))
    votes = projection.answers[voters].argmax(axis=1)
    if len(voters) < QUORUM or (tally := np.bincount(votes)).max() * 2 <= len(voters):
        return levels
    levels = levels.copy()
    for view in voters:
        if rules_out(projection.answers[view], int(tally.argmax())):
            levels[view] = Level.DEGRADED
    return levels
