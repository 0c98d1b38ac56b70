"""K-means, from which EM starts."""

import numpy as np

from coview_node.descriptors.histograms import Array

_ROUNDS = 10


def kmeans(x: Array, count: int, rng: np.random.Generator) -> Array:
    """The cluster of each row. It starts from random rows, so dense places get more clusters."""
    centres = x[rng.choice(len(x), count, replace=len(x) < count)]
    for _ in range(_ROUNDS):
        nearest = (x @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        sizes = np.bincount(nearest, minlength=count)
        sums = np.column_stack([np.bincount(nearest, column, count) for column in x.T])
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return np.asarray(nearest)
