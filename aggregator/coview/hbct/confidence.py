"""From scores to probabilities.

Neither HBCT's variance nor its top score is a confidence: both move as the window fills, at equal
accuracy. So scores are taken relative to the best, and `sharpness` is fitted to held-out lessons.
"""

import numpy as np

from coview.hbct.arrays import Array

USUAL_SHARPNESS = 9.0
_CHOICES = USUAL_SHARPNESS * 2 ** np.linspace(-2, 1.5, 15)
_DOUBT = 0.5  # of the usual sharpness, in natural logarithms
_SLIPS = 0.01  # share of lessons that may be wrongly labelled or spoiled


def relative(scores: Array) -> Array:
    """Scores (..., C), scaled so that the best is 1."""
    return np.asarray(scores / np.maximum(np.abs(scores).max(axis=-1, keepdims=True), 1e-12))


def probabilities(relative_scores: Array, sharpness: float) -> Array:
    odds = np.exp(sharpness * (relative_scores - relative_scores.max(axis=-1, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def surprise(
    scores: Array, truth: Array, shares: Array, sharpness: float = USUAL_SHARPNESS
) -> float:
    """The log loss of held-out scores (N, C), whose rows count `shares` each."""
    return float(shares @ surprises(scores, truth, sharpness))


def surprises(scores: Array, truth: Array, sharpness: float = USUAL_SHARPNESS) -> Array:
    right = probabilities(relative(scores), sharpness)[np.arange(len(truth)), truth]
    return np.asarray(-np.log(right + _SLIPS / scores.shape[1]))


def fit_sharpness(scores: Array, truth: Array, shares: Array) -> float:
    penalties = np.log(_CHOICES / USUAL_SHARPNESS) ** 2 / (2 * _DOUBT**2)
    losses = [surprise(scores, truth, shares, sharpness) for sharpness in _CHOICES]
    return float(_CHOICES[np.argmin(losses + penalties)])
