"""The paper's quantised noise (Eq. 8): indicators by nearest neighbour, and variances by search."""

from collections.abc import Callable, Sequence

import numpy as np

from coview.estimators import search
from coview.estimators.batch import Batch
from coview.hbct.arrays import Array
from coview.hbct.dense import inverse, view_precision


def from_nearest(gram: Array, known: Array, values: Array, otherwise: float) -> Array:
    """For each row of `gram` (rows, N), the value of its nearest `known` (N) neighbour.

    A kernel is 1 between a point and itself, so the most alike is the nearest.
    """
    if not known.any():
        return np.full(len(gram), otherwise)
    return np.asarray(values[known][gram[:, known].argmax(axis=1)])


def consensus_model(batch: Batch, noises: Sequence[Array], levels: Array) -> search.Model:
    """Eq. 6 at the labelled rows, from V powers of the kernels and then (V, P) variances.

    Each view's variances multiply its `noises`, which are 1 for a view that is present and
    infinite for one that is not. A known covariance (N, N) stands as it is, with a variance of 1.
    """
    count, rows = len(noises), np.flatnonzero(batch.present.any(axis=1))
    block, labelled = np.ix_(rows, rows), np.searchsorted(rows, batch.labelled)

    def model(values: Array) -> tuple[Array, Callable[[Array], Array]]:
        variances = values[count:].reshape(count, -1)
        kernels = [gram**power for gram, power in zip(batch.grams, values, strict=False)]
        precisions = [
            view_precision(kernels[j], noises[j] * variances[j, levels[:, j]])[block]
            for j in range(count)
        ]
        cross = inverse(np.sum(precisions, axis=0))[:, labelled]

        def chain(gradient: Array) -> Array:
            by_power, by_variance = np.zeros(count), np.zeros(variances.shape)
            for j, precision in enumerate(precisions):
                reach = precision @ cross
                slope = reach @ gradient @ reach.T  # in K_j + A_j
                by_power[j] = search.power_slope(kernels[j][block], slope)
                np.add.at(by_variance[j], levels[rows, j], slope.diagonal())
            return np.concatenate([by_power, (by_variance * variances).ravel()])

        return cross[labelled], chain

    return model
