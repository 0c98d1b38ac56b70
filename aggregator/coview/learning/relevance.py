"""Which blocks of a descriptor tell the classes apart, and which only vary.

A posture shows in a silhouette, whatever the clothes, and a fruit in its colour, wherever it lies.
Each block gets Fisher's ratio of the scatter between classes to that between lessons of one class.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.kernels import Rbf, squared_distances

_PRIOR_LESSONS = 2  # how many it is worth that half of a block's scatter is within classes
_SLIGHT = 0.1  # of a block's spread; scatter well under this says nothing either way


def emphasised(
    kernel: Rbf, weights: Sequence[float], points: Array, labels: Array, lessons: Array
) -> Rbf:
    """`weights` are the blocks' in the layout, and the rest have a row for each example."""
    together, same = lessons[:, None] == lessons, labels[:, None] == labels
    shares, siblings = 1 / together.sum(axis=1), same & ~together
    if same.all() or not siblings.any():
        return kernel
    parts = np.split(points, np.cumsum(kernel.blocks)[:-1], axis=1)
    apart = np.array([squared_distances(part, part) for part in parts])
    pairs = np.outer(shares, shares)
    between, within = (np.average(apart[:, p], axis=1, weights=pairs[p]) for p in (~same, siblings))
    count = shares @ siblings.any(axis=1)
    within = (count * within + _PRIOR_LESSONS * between / 2) / (count + _PRIOR_LESSONS)
    slight = _SLIGHT * np.array(weights) / sum(weights) + 1e-12
    emphasis = (np.maximum(between - within, 0) + slight) / (within + slight)
    emphasis *= (between.sum() + 1e-12) / (emphasis @ between + 1e-12)  # so that the width holds
    return replace(kernel, emphasis=tuple(emphasis.tolist()))
