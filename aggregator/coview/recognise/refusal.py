"""Whether a thing is a stranger, at a stated risk of refusing a taught one.

A sample's strangeness is how far it lies from its best class, less how clearly that class leads.
Held-out lessons show how strange taught things are, and held-out classes how strange strangers
are. The zone's recent samples are a mixture of the two, which refines both and gives their shares.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, log_expit

from coview.hbct.arrays import Array
from coview.recognise.spread import Spread
from coview.recognise.support import Measure

_LEAD = 1.0  # a full lead makes up for this much distance, in logarithms
_SCALE = 0.5  # of strangeness, until lessons measure it
_STRANGERS, _TRUST = 0.2, 10  # their share, and how many recent samples that guess is worth
_DRIFT = 0.5  # of the logarithm of the drift, which is added to the scale
_TIGHTNESS = 0.3  # lessons given in one pose must not rule out all others, so it counts this much
_ROUNDS = 5


def refused_share(strictness: float) -> float:
    """The most of the taught things that may be refused."""
    return 0.2 * strictness**2


def strangeness(measure: Measure, floor: Array | float) -> Array:
    """(M): for the class that has the best score."""
    rows = np.arange(len(measure.scores))
    scores = np.where(np.isfinite(measure.distances), measure.scores, -np.inf)
    columns = scores.argmax(axis=1)
    own = scores[rows, columns]
    scores[rows, columns] = 0
    distances = np.logaddexp(measure.distances[rows, columns], np.log(floor))
    return np.asarray(distances - _LEAD * (own - scores.max(axis=1)))


class Weighed(NamedTuple):
    values: Array
    weights: Array


class Yardstick(NamedTuple):
    """Squared distances, where unrelated things are 1 apart."""

    alike: float  # between two sights of one thing
    floor: float  # under which they are all much the same
    drift: float  # by which a taught thing may change in ways that nothing has shown yet


@dataclass(frozen=True)
class Refusal:
    taught: Spread
    strangers: Spread
    share: Array | float  # of strangers
    expected: Spread  # of taught things, by their descriptors alone
    floor: Array | float  # as in `Yardstick`
    strictness: float

    @classmethod
    def fitted(
        cls,
        lessons: Weighed,
        classes: Weighed,
        recent: Array,
        yardstick: Yardstick,
        strictness: float,
    ) -> Self:
        """Each is strangeness: of held-out lessons, of held-out classes, and of recent samples."""
        alike, floor, drift = yardstick
        usual = Spread(np.array(math.log(alike + floor) - _LEAD / 2), np.array(_SCALE))
        unrelated = Spread(np.array(math.log(1 + floor) - _LEAD / 4), np.array(_SCALE))
        strangers = Spread.of(*classes, unrelated)
        values = np.append(lessons.values, recent)
        strange, share = np.zeros(len(recent)), _STRANGERS
        for _ in range(_ROUNDS if len(recent) else 1):  # expectation and maximisation
            taught = Spread.of(values, np.append(lessons.weights, 1 - strange), usual)
            scale = np.hypot(taught.scale, _DRIFT * math.log1p(drift / alike))
            fit = cls(Spread(taught.middle, scale), strangers, share, usual, floor, strictness)
            strange = expit(fit._log_odds(recent))
            share = (strange.sum() + _STRANGERS * _TRUST) / (len(recent) + _TRUST)
        return fit

    @classmethod
    def stacked(cls, fits: Sequence["Refusal"]) -> Self:
        """Its `log_odds` judges a row by each at once. It has no one `limit`."""
        taught, strangers, expected = map(
            Spread.stacked, zip(*((f.taught, f.strangers, f.expected) for f in fits), strict=True)
        )
        share, floor = np.array([(fit.share, fit.floor) for fit in fits]).T
        return cls(taught, strangers, share, expected, floor, fits[0].strictness)

    def log_odds(self, measure: Measure) -> Array:
        """(M): that each is a stranger."""
        return self._log_odds(strangeness(measure, self.floor))

    def _log_odds(self, values: Array) -> Array:
        """Of strangeness. Each density is flat on its own side, so the odds only rise.

        Strangers that look as usual as taught things cannot be counted, and are left out.
        """
        steps = self.taught.steps(values)
        taught = self.taught.density(np.maximum(steps, 0))
        strange = self.strangers.density(np.minimum(self.strangers.steps(values), 0))
        odds = strange / taught * self.share / (1 - self.share)
        return np.asarray(np.log(odds) + log_expit(3 * (steps - 0.5)))

    @cached_property
    def limit(self) -> float:
        """The log odds above which a sample is refused.

        It must be rarer among taught things than the stated share, and likely to be a stranger.
        """
        if not (strictness := self.strictness):
            return math.inf
        share = refused_share(strictness)
        measured, expected = self.taught.exceeded_by(share), self.expected.exceeded_by(share)
        rare = max(measured, expected + _TIGHTNESS * (measured - expected))
        likely = math.log((1 - strictness) / strictness + 1e-9)
        return max(float(self._log_odds(np.array(rare))), likely)
