"""Chooses parameters by cross-validation or by maximum likelihood, with exact gradients.

Both criteria are functions of the labelled rows' covariance (L, L). They return a loss and its
gradient in that matrix. A model turns that into the gradient in its own parameters' logarithms.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import xlogy

from coview.hbct.arrays import Array
from coview.hbct.dense import inverse
from coview.hbct.solver import LEAST_NOISE, MOST_NOISE

Criterion = Callable[[Array], tuple[float, Array]]
Model = Callable[[Array], tuple[Array, Callable[[Array], Array]]]

USUAL_NOISE = 0.1
NOISE_RANGE = (LEAST_NOISE, MOST_NOISE)
_HELD_OUT = 2  # of each class, in one fold
_MOST_STEPS = 25


def power_range(tunable: bool) -> tuple[float, float]:
    """An RBF matrix raised to a power, element by element, has its width divided by that."""
    return (1 / 4, 16) if tunable else (1, 1)


def power_slope(powered: Array, gradient: Array) -> float:
    """The gradient in the power's logarithm, from that in the powered matrix."""
    return float((gradient * xlogy(abs(powered), abs(powered))).sum())


def likelihood(truth: Array) -> Criterion:
    """The negative log marginal likelihood of the one-against-all targets, for each target."""
    targets = 2.0 * (truth[:, None] == np.unique(truth)) - 1

    def criterion(covariance: Array) -> tuple[float, Array]:
        precision = _precision(covariance)
        weights, classes = precision @ targets, targets.shape[1]
        loss = (targets * weights).sum() - classes * np.linalg.slogdet(precision)[1]
        gradient = classes * precision - weights @ weights.T
        return float(loss) / (2 * targets.size), gradient / (2 * targets.size)

    return criterion


def cross_validation(truth: Array, groups: Array) -> Criterion | None:
    """The squared error of held-out scores, at the scale that suits them best.

    Their scale is left free because it changes no answer. None if nothing can be held out.
    """
    folds = _folds(truth, groups)
    together, same = folds[:, None] == folds, truth[:, None] == np.unique(truth)
    scored = ((truth[:, None] == truth) & ~together).any(axis=1)[:, None]
    if same.shape[1] < 2 or not scored.any():
        return None
    targets = same - 1 / same.shape[1]
    size = (scored * targets**2).sum()

    def criterion(covariance: Array) -> tuple[float, Array]:
        precision = _precision(covariance)
        within = inverse(precision * together)
        residuals = within @ (precision @ targets)
        scores = scored * (targets - residuals)
        scale = max((scores * targets).sum(), 0) / ((scores**2).sum() + 1e-12)
        errors = scored * targets - scale * scores
        pull = within @ errors * (2 * scale / size)
        slope = pull @ targets.T - (pull @ residuals.T) * together
        return float((errors**2).sum() / size), -precision @ (slope + slope.T) @ precision / 2

    return criterion


def search(
    model: Model, criterion: Criterion | None, start: Array, ranges: Sequence[tuple[float, float]]
) -> Array:
    """The positive parameters, within their ranges, at which the loss stops falling."""
    if not criterion:
        return start

    def objective(logs: Array) -> tuple[float, Array]:
        covariance, chain = model(np.exp(logs))
        loss, gradient = criterion(covariance)
        return 100 * loss, 100 * chain(gradient)  # the first step is as long as the gradient

    found = minimize(
        objective,
        np.log(start),
        jac=True,
        method="L-BFGS-B",
        bounds=np.log(ranges),
        options={"maxiter": _MOST_STEPS, "ftol": 1e-4},
    )
    return np.asarray(np.exp(found.x).clip(*np.transpose(ranges)))


def _precision(covariance: Array) -> Array:
    return inverse(covariance + LEAST_NOISE * np.eye(len(covariance)))


def _folds(truth: Array, groups: Array) -> Array:
    """Two groups of each class a fold, as in the paper; one, if a class has fewer than four."""
    folds = np.zeros(len(truth), int)
    for label in np.unique(truth):
        names, ranks = np.unique(groups[truth == label], return_inverse=True)
        folds[truth == label] = ranks // (_HELD_OUT if len(names) >= 2 * _HELD_OUT else 1)
    return folds
