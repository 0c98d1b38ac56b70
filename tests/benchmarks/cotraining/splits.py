"""One draw of labelled and unlabelled rows, with some of their views corrupted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

CLEAN, OCCLUDED, PARTIAL = range(3)


class Case(NamedTuple):
    labels: int  # of each class
    disagreement: int  # percentage of rows with one view replaced
    partial: bool = False  # half of the other views lose a quadrant
    clean_labels: bool = False  # no labelled row is corrupted


@dataclass(frozen=True)
class Split:
    Xs: list
    truth: np.ndarray
    labelled: np.ndarray
    corruption: np.ndarray  # (rows, views)
    kernels: list | None = None

    @property
    def y(self):
        return np.where(self.labelled, self.truth, np.nan)

    def known(self, levels):
        """What the paper assumes: the levels of the labelled rows, and of no others."""
        return np.where(self.labelled[:, None], levels, np.nan)


def lay_out(case, classes, unlabelled, rng):
    """Each row's class, whether it is labelled, and its corruption. Classes take turns."""
    rows = np.arange(classes * (case.labels + unlabelled))
    labelled = rows < classes * case.labels
    corruption = PARTIAL * (case.partial & (rng.random((len(rows), 2)) < 0.5))
    for part in (rows[labelled], rows[~labelled]):
        chosen = rng.permutation(part)[: round(len(part) * case.disagreement / 100)]
        corruption[chosen, np.arange(len(chosen)) % 2] = OCCLUDED
    if case.clean_labels:
        corruption[labelled] = CLEAN
    return rows % classes, labelled, corruption


def draw_within(truth, pool, rng):
    """For each row, a number below `pool` that no other row of its class has."""
    orders = np.array([rng.permutation(pool) for _ in range(truth.max() + 1)])
    return orders[truth, np.arange(len(truth)) // len(orders)]
