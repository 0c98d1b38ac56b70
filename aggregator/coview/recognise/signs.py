"""What it means when a view's hints are unlike those of its lessons."""

import math
from typing import NamedTuple, Self

import numpy as np

from coview.hbct.arrays import Array
from coview_shared.hints import Hints

_SCALE, _TRUST = 0.05, 3  # of a hint until lessons measure it, and how many they are worth
_TAILS = 7  # degrees of freedom; real values stray more often than normal ones
_PEAK = math.gamma((_TAILS + 1) / 2) / math.gamma(_TAILS / 2) / math.sqrt(_TAILS * math.pi)
_UPSET = 0.3  # chance that a fault moves any one hint, which may then lie anywhere from 0 to 1
_UNFORESEEN = 0.003  # chance that a clean view has hints like a spoiled one
_OF_THE_THING = np.isin(Hints._fields, ("level", "detail", "fill"))


class Signs(NamedTuple):
    """Student's t for each hint. With rows, it is one for each view or example."""

    middle: Array
    scale: Array

    @classmethod
    def of(cls, hints: Array, shares: Array) -> Self:
        """The rows of `hints` count `shares` each. With rows of shares, all are fitted at once."""
        count, total = shares @ np.ones_like(hints), shares @ hints
        middle = total / count
        squares = shares @ hints**2 - middle * total
        variance = (squares + _TRUST * _SCALE**2) / (np.maximum(count - 1, 0) + _TRUST)
        return cls(middle, np.sqrt(variance * (1 + 1 / np.maximum(count, 1))))

    def each(self, hints: Array) -> Array:
        """How much likelier each hint is if the view is spoiled; 1 for one that the view lacks."""
        steps = (hints - self.middle) / self.scale
        density = _PEAK / self.scale * (1 + steps**2 / _TAILS) ** (-(_TAILS + 1) / 2)
        return np.where((hints > 0) | (self.middle > 0), 1 - _UPSET + _UPSET / density, 1)

    def masking(self, hints: Array) -> float:
        """For a sound as loud as the lessons', how much more of it than usual is the room's."""
        now, usual, scale = Hints(*hints), Hints(*self.middle), Hints(*self.scale)
        return max(now.border - usual.border, 0) if now.level > usual.level - scale.level else 0

    def odds(self, hints: Array) -> tuple[Array, Array]:
        """The same for all hints together, and then if it is clean but shows another thing.

        Another thing has its own size and texture. They are bounded, so no hint is a veto.
        """
        each = self.each(hints)
        own, rest = (each[..., part].prod(axis=-1) for part in (_OF_THE_THING, ~_OF_THE_THING))
        own, rest = (1 / (1 / x + _UNFORESEEN) for x in (own, rest))
        return own * rest, own
