"""The equations of Christoudias, Urtasun, Kapoor and Darrell (2009), plainly.

N is the number of samples and C of classes. A view's noise is a vector of N variances, in which
infinity marks a missing view, or a full N x N covariance.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from coview.hbct.arrays import Array


def inverse(matrix: Array) -> Array:
    """Invert a symmetric positive definite matrix."""
    if not matrix.size:
        return np.zeros(matrix.shape)
    factor, failed = lapack.dpotrf(matrix)
    if failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    whole: Array = upper + upper.T  # its lower half is zero
    np.fill_diagonal(whole, upper.diagonal())
    return whole


def inverse_among(matrix: Array, present: Array) -> Array:
    """Of the rows and columns that are `present`. The others are zero."""
    count, result = present.sum(), np.zeros(matrix.shape)
    if present[:count].all():  # as is usual, and far quicker to pick
        result[:count, :count] = inverse(matrix[:count, :count])
    else:
        both = present & present[:, None]
        result[both] = inverse(matrix[both].reshape(count, count)).ravel()
    return result


def view_precision(kernel: Array, noise: Array) -> Array:
    """(K + A)^-1, with a zero row and column wherever the view is missing."""
    noisy = kernel + (np.diag(noise) if noise.ndim == 1 else noise)
    return inverse_among(noisy, np.isfinite(noisy.diagonal()))


def consensus_kernel(kernels: Sequence[Array], noises: Sequence[Array]) -> Array:
    """Eq. 6. Every sample needs at least one view."""
    precisions = [view_precision(*view) for view in zip(kernels, noises, strict=True)]
    return inverse(np.sum(precisions, axis=0))


def posterior(consensus: Array, targets: Array, label_noise: Array) -> tuple[Array, Array]:
    """Eq. 9 for every sample: the mean (N, C) and the covariance (N, N).

    `label_noise` (N) is sigma squared, and infinite for an unlabelled sample.
    """
    labelled = np.flatnonzero(np.isfinite(label_noise))
    cross = consensus[:, labelled]
    gain = cross @ inverse(cross[labelled] + np.diag(label_noise[labelled]))
    return gain @ targets[labelled], consensus - gain @ cross.T
