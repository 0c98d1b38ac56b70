"""A loss by which kernels and noise levels are compared, whatever the size of their scores.

The top score moves with both, at equal accuracy. So scores are taken relative to the best.
"""

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.evidence import softmax

USUAL_SHARPNESS = 9.0
_CHOICES = USUAL_SHARPNESS * 2 ** np.linspace(-2, 1.5, 15)
_DOUBT = 0.5  # of the usual sharpness, in natural logarithms
_SLIPS = 0.01  # share of lessons that may be wrongly labelled or spoiled


def relative(scores: Array) -> Array:
    """Scores (..., C), scaled so that the best is 1."""
    return np.asarray(scores / np.maximum(np.abs(scores).max(axis=-1, keepdims=True), 1e-12))


def probabilities(relative_scores: Array, sharpness: float = USUAL_SHARPNESS) -> Array:
    return softmax(sharpness * relative_scores)


def surprises(scores: Array, truth: Array, sharpness: float = USUAL_SHARPNESS) -> Array:
    right = probabilities(relative(scores), sharpness)[np.arange(len(truth)), truth]
    return np.asarray(-np.log(right + _SLIPS / scores.shape[1]))


def least_surprise(scores: Array, truth: Array, shares: Array) -> float:
    """The log loss of held-out scores (N, C), whose rows count `shares`, at a likely sharpness."""
    penalties = np.log(_CHOICES / USUAL_SHARPNESS) ** 2 / (2 * _DOUBT**2)
    losses = np.array([shares @ surprises(scores, truth, sharpness) for sharpness in _CHOICES])
    return float(losses[np.argmin(losses + penalties)])
