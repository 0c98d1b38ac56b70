"""How unlike every example a sample is, on a scale that held-out lessons set.

It is measured against examples alone, so nothing becomes known by returning. A sample's
*strangeness* is the logarithm of its distance from the nearest class, less that class's lead over
the next. The strangeness of each lesson, while it is held out, shows how strange a taught thing
may be. Distances are squared, and in a descriptor's own units, where unrelated things are 1 apart.
"""

import math
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from coview.hbct.arrays import Array
from coview.hbct.kernels import squared_distances

STEEPNESS = 4.0  # log odds of a stranger, for each unit of strangeness beyond a limit
USUAL_STRICTNESS = 0.5
NEAREST = 3  # lessons that an explanation shows
_FLOOR = 0.1  # of `alike`; distances well under it are all much the same
_MOST_LEAD = 3.0
# These were chosen on the benchmarks' development takes, for few false refusals.
_SPREAD, _TRUST = 0.65, 2.5  # of strangeness until lessons measure it; how many that is worth
_TOWARDS_APART = 0.3  # where classes differ more than `alike`, one thing's sights do so too
_FEW = 4  # lessons a class; with more, what they measure replaces what was allowed for
_LEAST = 1.3  # times `alike`; lessons that were given in one pose must not rule out all others
_FARTHEST = 2  # times `alike`: as far as that lets a sight be, whatever its class's lead


class Metric(NamedTuple):
    scales: Array  # (D): the say of each number
    axes: Array  # (A, D): directions in which things of one class vary, and which count for less


class Neighbours:
    """One view's examples, to which distances are measured."""

    def __init__(
        self, points: Array, rows: Array, classes: int, metric: Metric, alike: float
    ) -> None:
        """`rows` (N, 3) has each point's key, lesson and class number.

        `alike` is the distance to expect between two sights of one thing.
        """
        order = np.argsort(columns := rows[:, 2], kind="stable")
        self._rows = rows[order]
        self._taught, self._starts = np.unique(columns[order], return_index=True)
        self._classes, self._metric, self.alike = classes, metric, alike
        self._middle = points.mean(axis=0)
        # Reading them is most of the cost. Once they are centred, single precision is ample.
        self._points = np.asfortranarray(self._placed(points[order]))
        self._squares = np.vecdot(self._points, self._points)

    def distances(self, points: Array) -> Array:
        """(..., C): the log squared distance to each class; infinite for one that it lacks."""
        apart = self._apart(points)
        nearest = np.full((*apart.shape[:-1], self._classes), np.inf)
        nearest[..., self._taught] = np.minimum.reduceat(apart, self._starts, -1)
        return np.asarray(np.log(np.maximum(nearest, 0) + _FLOOR * self.alike))

    def nearest(self, point: Array, wanted: int) -> list[tuple[int, int, float]]:
        """The key, class number and distance of one example from each of the nearest lessons.

        They include the nearest of the class `wanted`, and the nearest of any other.
        """
        apart = np.maximum(self._apart(point), 0)
        order = np.argsort(apart, kind="stable")
        keys, lessons, columns = self._rows[order].T
        firsts = np.sort(np.unique(lessons, return_index=True)[1])[:NEAREST]
        own = columns == wanted
        chosen = sorted({*firsts.tolist(), int(own.argmax()), int(own.argmin())})
        return [(int(keys[i]), int(columns[i]), float(apart[order[i]])) for i in chosen]

    def distance_to(self, point: Array, others: Array) -> float:
        apart = squared_distances(self._placed(point[None]), self._placed(others))
        return math.log(apart.min() + _FLOOR * self.alike)

    def _apart(self, points: Array) -> Array:
        x = self._placed(points)
        return np.asarray(np.vecdot(x, x)[..., None] + self._squares - 2 * (x @ self._points.T))

    def _placed(self, points: Array) -> Array:
        scales, axes = self._metric
        x = (points - self._middle) * scales
        return np.asarray(x - x @ axes.T @ axes, np.float32)


def together(distances: Array) -> Array:
    """The mean over the first axis, which is the views'. Each class has those that know it."""
    known = np.isfinite(distances)
    count = known.sum(axis=0)
    return np.where(count, np.where(known, distances, 0).sum(axis=0) / np.maximum(count, 1), np.inf)


def strangeness(distances: Array) -> Array:
    """Over the last axis, which is the classes'. A class with no rival has no lead."""
    ranked = np.sort(distances)
    lead = ranked[..., min(1, ranked.shape[-1] - 1)] - ranked[..., 0]
    return np.asarray(ranked[..., 0] - np.where(lead < np.inf, np.minimum(lead, _MOST_LEAD), 0))


def refused_share(strictness: float) -> float:
    """The most of the taught things that may be refused."""
    return 0.2 * strictness**2


@cache
def _steps(strictness: float) -> float:
    return -float(ndtri(refused_share(strictness)))


class Yardstick(NamedTuple):
    """How strange a taught thing may be."""

    middle: float  # of held-out lessons' strangeness
    spread: float
    alike: float  # the distance that the descriptor expects between two sights of one thing
    least: float  # strangeness that is always allowed, as a distance
    drift: float = 0  # a distance that is allowed besides, for change that no lesson could show

    @classmethod
    def of(cls, values: Array, truths: Array, alike: float, apart: float, drift: float = 0) -> Self:
        """From the strangeness of held-out examples. `truths` (N, C) has each row's share.

        Few lessons cannot show the tail, so it is drawn out from their median and from the highest
        quantile that one odd lesson does not move. Classes lie `apart` by so much.
        """
        middle, spread = math.log(alike * (apart / alike) ** _TOWARDS_APART), _SPREAD
        shares = truths.sum(axis=1)
        if count := shares.sum():
            order, rank = values.argsort(), np.clip(1 - 1.5 / count, 0.75, 0.9)
            ranks = (shares[order].cumsum() - shares[order] / 2) / count
            median, upper = np.interp((0.5, rank), ranks, values[order])
            measured = count / (count + _TRUST)
            middle += measured * (median - middle)
            spread += measured * ((upper - median) / ndtri(rank) - spread)
        # A held-out lesson has one fewer to be near than a new sight will have.
        each = max(count / max(truths.any(axis=0).sum(), 1), _FEW)
        least = alike * min(_LEAST, _FARTHEST**2 * alike / apart)
        if truths.shape[1] == 1:  # an inspector is there to find what its lessons did not show
            least *= (_FEW / each) ** 2
        return cls(middle, spread * (1 - 1 / each), alike, least, drift)

    def limit(self, strictness: float = USUAL_STRICTNESS, slack: float = 0) -> float:
        """The strangeness beyond which a sample is refused. `slack` is added to the drift."""
        if not strictness:
            return math.inf
        allowed = (1 - strictness) / (1 - USUAL_STRICTNESS)
        tail = self.middle + self.spread * _steps(strictness)
        seen = max(math.exp(tail), allowed * self.least)
        return math.log(seen + allowed * (self.drift + slack))

    def limits(self, strictness: float, slack: float = 0) -> Array:
        """The edge, the usual limit, and the limit at this strictness."""
        return np.array([self.edge, self.limit(slack=slack), self.limit(strictness, slack)])

    @property
    def edge(self) -> float:
        """The strangeness at which novelty is 1: the usual limit, with no drift."""
        return self.limit(slack=-self.drift)
