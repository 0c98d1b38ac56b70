"""What a view's distance and hints usually are, and what it means when they are not."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from coview.hbct.arrays import Array
from coview.recognise.spread import Spread

_DISTANCE_SCALE, _HINT_SCALE = 0.4, 0.05  # until lessons measure them
_REACH = 3.0  # how far beyond the usual a distance may lie, in logarithms
_STILL_NEAR = 0.1  # share of spoiled views and strangers whose distance is usual
_UPSET = 0.3  # chance that a fault moves any one hint, which may then lie anywhere from 0 to 1
_UNFORESEEN = 0.003  # chance that a clean view has hints like a spoiled one


class Sights(NamedTuple):
    values: Array  # a row for each
    weights: Array

    def joined(self, values: Array, weights: Array) -> "Sights":
        return Sights(np.concatenate([self.values, values]), np.append(self.weights, weights))


class Expectation(NamedTuple):
    """Of a clean view of a taught thing."""

    distance: Spread  # the logarithm of the squared distance to the nearest example
    hints: Spread

    @classmethod
    def of(cls, distances: Sights, hints: Sights, alike: float) -> Self:
        return cls(
            Spread.of(*distances, Spread(np.log(alike), np.array(_DISTANCE_SCALE))),
            Spread.of(*hints, Spread(np.zeros(()), np.array(_HINT_SCALE)), trust=0),
        )

    @classmethod
    def stacked(cls, views: Iterable["Expectation"]) -> Self:
        """It judges a row of each at once."""
        return cls(*map(Spread.stacked, zip(*views, strict=True)))

    def far(self, distance: Array) -> Array:
        """How much likelier this distance is for anything else."""
        steps = self.distance.steps(distance)
        beyond = expit(2 * (steps - 1)) / _REACH
        usual = self.distance.density(np.maximum(steps, 0))
        return np.asarray(_STILL_NEAR + (1 - _STILL_NEAR) * beyond / usual)

    def odd(self, hints: Array) -> Array:
        """How much likelier these hints are for a spoiled view. It is bounded, so never a veto."""
        return np.asarray(1 / (1 / self.each_odd(hints).prod(axis=-1) + _UNFORESEEN))

    def each_odd(self, hints: Array) -> Array:
        """The same for each hint, and 1 for one that the view lacks."""
        ratios = 1 - _UPSET + _UPSET / self.hints.density(self.hints.steps(hints))
        return np.where((hints > 0) | (self.hints.middle > 0), ratios, 1)
