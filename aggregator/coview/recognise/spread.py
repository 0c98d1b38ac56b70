"""Where values usually lie, judged from few of them."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from coview.hbct.arrays import Array

_TAILS = 7  # degrees of freedom; real values stray more often than normal ones
_PEAK = math.gamma((_TAILS + 1) / 2) / math.gamma(_TAILS / 2) / math.sqrt(_TAILS * math.pi)
_PRIOR_SCALES = 3  # how many values a prior scale is worth


class Spread(NamedTuple):
    """Student's t for the next value. With arrays, it is one for each column."""

    middle: Array
    scale: Array

    @classmethod
    def of(cls, values: Array, weights: Array, prior: "Spread", trust: float = 1) -> Self:
        """The rows of `values` count `weights` each, and the prior's middle counts `trust`.

        With a row of weights for each of several fits, they are all made at once.
        """
        count, total = weights @ np.ones_like(values), weights @ values
        middle = (total + trust * prior.middle) / (count + trust)
        squares = weights @ values**2 - middle * (2 * total - middle * count)
        variance = (squares + _PRIOR_SCALES * prior.scale**2) / (
            np.maximum(count - 1, 0) + _PRIOR_SCALES
        )
        return cls(middle, np.sqrt(variance * (1 + 1 / np.maximum(count + trust, 1))))

    @classmethod
    def stacked(cls, spreads: Iterable["Spread"]) -> Self:
        """A row for each."""
        return cls(*map(np.array, zip(*spreads, strict=True)))

    def steps(self, values: Array) -> Array:
        return np.asarray((values - self.middle) / self.scale)

    def density(self, steps: Array) -> Array:
        return np.asarray(_PEAK / self.scale * (1 + steps**2 / _TAILS) ** (-(_TAILS + 1) / 2))

    def exceeded_by(self, share: float) -> float:
        """The value that this share lie above, but for the strays."""
        return float(self.middle - self.scale * ndtri(share))
