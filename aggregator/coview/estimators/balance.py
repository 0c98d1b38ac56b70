"""Self-training for a batch in which the classes are about equally common.

With few labels, some classes draw too many samples. Standardising each class's scores undoes
that, and the surest answers can then serve as soft labels. A stream has no such balance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coview.hbct.arrays import Array

ROUNDS = (0.2, 0.4, 0.6, 0.8)  # share of each class that is given a soft label
_FEWEST = 10  # samples a class


def looks_balanced(scores: Array) -> bool:
    rows, classes = scores.shape
    shares = np.bincount(scores.argmax(axis=1), minlength=classes) / max(rows, 1)
    astray = abs(shares - 1 / classes).sum() / 2
    return bool(
        rows >= _FEWEST * classes
        and astray < 0.3 * (1 - 1 / classes)
        and shares.max() < 3 / classes
    )


@dataclass(frozen=True)
class Standardiser:
    mean: Array
    spread: Array

    @classmethod
    def of(cls, scores: Array) -> Self:
        centred = scores - scores.mean(axis=1, keepdims=True)
        return cls(centred.mean(axis=0), centred.std(axis=0) + 1e-12)

    def __call__(self, scores: Array) -> Array:
        return np.asarray((scores - scores.mean(axis=-1, keepdims=True) - self.mean) / self.spread)


def surest(scores: Array, share: float) -> dict[int, int]:
    """Row to class, for the rows of each class that lead by most."""
    ordered, best = np.sort(scores, axis=1), scores.argmax(axis=1)
    chosen: dict[int, int] = {}
    for column in range(scores.shape[1]):
        rows = np.flatnonzero(best == column)
        rows = rows[np.argsort(ordered[rows, -2] - ordered[rows, -1], kind="stable")]
        chosen |= dict.fromkeys(rows[: 1 + int(share * len(rows))].tolist(), column)
    return chosen
