"""Kernel widths, block emphasis and noise levels, by leaving out one lesson at a time.

A few lessons can be fitted by chance, so every step away from the usual value must pay for
itself in held-out log loss.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.confidence import least_surprise, surprises
from coview.hbct.dense import inverse, view_precision
from coview.hbct.kernels import Kernel, Rbf, gram, squared_distances
from coview.hbct.samples import Labelled, Points
from coview.hbct.solver import LEAST_NOISE

_NOISES = (0.01, 0.04, 0.16, 0.64, 2.56, 10.24)
_STEP_COST = 3.0  # log loss that a step of a factor of 4 must save
_LUCK = 1.5  # standard errors that a change of emphasis must save besides


@dataclass(frozen=True)
class Parameters:
    kernels: Mapping[str, Kernel]
    noise: Mapping[str, float]  # of a clean view


def usual_parameters(kernels: Mapping[str, Kernel]) -> Parameters:
    """Each view adds its own pull towards smoothness, so more views need more noise."""
    return Parameters(kernels, dict.fromkeys(kernels, _NOISES[_usual_step(len(kernels))]))


def _usual_step(views: int) -> int:
    return min(max(views - 2, 0), 4)


def usual_width(points: Array, least: float) -> float:
    """The median squared distance. It moves in steps, so that most teaching needs no rebuild."""
    apart = squared_distances(points, points)[np.triu_indices(len(points), 1)]
    return float(2 ** (round(2 * np.log2(max(least, np.median(apart) if apart.size else 0))) / 2))


class Folds:
    """The lessons that can be held out: those whose class has another."""

    def __init__(self, examples: Sequence[Labelled]) -> None:
        self.labels, self.truth = np.unique(
            [example.label for example in examples], return_inverse=True
        )
        lessons = np.array([example.lesson for example in examples])
        self._together = lessons[:, None] == lessons
        self.scored = ((self.truth[:, None] == self.truth) & ~self._together).any(axis=1)
        self.shares = self.scored / self._together.sum(axis=1)

    @property
    def usable(self) -> bool:
        return len(self.labels) > 1 and bool(self.scored.any())

    def held_out(self, covariance: Array) -> Array:
        """Each example's scores (N, C), from a Gaussian process that lacks its lesson's labels."""
        precision = inverse(covariance + LEAST_NOISE * np.eye(len(covariance)))
        targets = np.eye(len(self.labels))[self.truth]
        return np.asarray(
            targets - np.linalg.solve(precision * self._together, precision @ targets)
        )

    def losses(self, covariance: Array) -> Array:
        return surprises(self.held_out(covariance), self.truth)


def tune(
    usual: Parameters,
    examples: Sequence[Labelled],
    window: Sequence[Points],
    fixed: Collection[str] = (),
) -> Parameters:
    """The noise is chosen with the window present. The kernels of `fixed` views are kept."""
    if not examples or not (folds := Folds(examples)).usable:
        return usual
    kernels = {
        view: kernel if view in fixed else _tune_kernel(view, kernel, examples)
        for view, kernel in usual.kernels.items()
    }
    grams = view_grams(kernels, [*(example.points for example in examples), *window])
    start = _usual_step(len(kernels))

    def trial(step: int) -> tuple[float, Parameters]:
        noise = dict.fromkeys(kernels, _NOISES[step])
        scores = folds.held_out(examples_covariance(grams, noise, len(examples)))
        loss = least_surprise(scores, folds.truth, folds.shares)
        return loss + _STEP_COST / 2 * abs(step - start), Parameters(kernels, noise)

    best = trial(start)
    for steps in (range(start + 1, len(_NOISES)), range(start - 1, -1, -1)):
        for step in steps:
            if best[0] < _STEP_COST / 2 or (other := trial(step))[0] >= best[0]:
                break
            best = other
    return best[1]


def does_harm(
    parameters: Parameters, examples: Sequence[Labelled], window: Sequence[Points]
) -> bool:
    """Whether held-out lessons do plainly worse with the window than by the lessons alone."""
    if not (window and examples and (folds := Folds(examples)).usable):
        return False
    taught = [example.points for example in examples]
    alone, helped = (
        folds.shares
        @ folds.losses(
            examples_covariance(
                view_grams(parameters.kernels, samples), parameters.noise, len(taught)
            )
        )
        for samples in (taught, [*taught, *window])
    )
    return bool(helped > alone + _STEP_COST)


def view_grams(
    kernels: Mapping[str, Kernel], samples: Sequence[Points]
) -> dict[str, tuple[Array, Array]]:
    """For each view that any sample has: its kernel matrix (N, N), and which samples have it."""
    grams = {}
    for view, kernel in kernels.items():
        present = np.array([view in sample for sample in samples])
        if present.any():
            x, matrix = (
                np.array([sample[view] for sample in samples if view in sample]),
                np.eye(len(samples)),
            )
            matrix[np.ix_(present, present)] = gram(kernel, x, x)
            grams[view] = (matrix, present)
    return grams


def examples_covariance(
    grams: Mapping[str, tuple[Array, Array]], noise: Mapping[str, float], count: int
) -> Array:
    """Eq. 6, for the first `count` samples."""
    precisions = (
        view_precision(k, np.where(present, noise[v], np.inf)) for v, (k, present) in grams.items()
    )
    return inverse(np.sum(list(precisions), axis=0))[:count, :count]


def _tune_kernel(view: str, kernel: Kernel, examples: Sequence[Labelled]) -> Kernel:
    examples = [example for example in examples if view in example.points]
    if not isinstance(kernel, Rbf) or not examples or not (folds := Folds(examples)).usable:
        return kernel
    x = np.array([example.points[view] for example in examples])
    parts = np.split(x, np.cumsum(kernel.blocks)[:-1], axis=1)
    apart = np.array([squared_distances(part, part) for part in parts])
    given, noise = np.array(kernel.emphasis or [1.0] * len(parts)), _NOISES[0] * np.eye(len(x))
    usual_size = given @ apart.mean(axis=(1, 2)) + 1e-12

    def settings(steps: Array) -> tuple[Array, float]:
        """Step 0 is the width's, which keeps its meaning whatever the blocks' emphasis."""
        emphasis = given * 4.0 ** steps[1:]
        size = emphasis @ apart.mean(axis=(1, 2)) + 1e-12
        return emphasis, kernel.width * 2.0 ** steps[0] * size / usual_size

    def losses(steps: Array) -> Array:
        emphasis, width = settings(steps)
        return folds.losses(np.exp(np.tensordot(emphasis / -width, apart, 1)) + noise)

    def cost(steps: Array) -> float:
        """Among so many blocks one will help by luck, so a gain must also be steady."""
        changes = losses(steps) - usual
        luck = _LUCK * np.sqrt(folds.shares @ changes**2) * steps[1:].any()
        size = abs(steps[0]) / 2 + abs(steps[1:]).sum()
        return float(folds.shares @ (usual + changes) + luck + _STEP_COST * size)

    steps = np.zeros(len(parts) + 1)
    usual = losses(steps)
    best = cost(steps)
    for _ in range(4):
        # A block with little weight may do nothing at one step, and everything at three.
        moves = [
            (0, -1),
            (0, 1),
            *((i, by) for i in range(1, len(steps)) for by in (-1, 1, 3) if len(parts) > 1),
        ]
        trials = [steps + by * (np.arange(len(steps)) == index) for index, by in moves]
        costs = [cost(trial) for trial in trials] if best > _STEP_COST / 2 else [best]
        if min(costs) >= best:
            break
        steps, best = trials[int(np.argmin(costs))], min(costs)
    emphasis, width = settings(steps)
    return replace(
        kernel, width=float(width), emphasis=tuple(emphasis.tolist()) if kernel.blocks else ()
    )
