"""What is usual in a zone, by its held-out lessons and its recent samples."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from coview.model.arrays import Array
from coview.recognise.expectation import Expectation, Sights
from coview.recognise.refusal import Refusal, Weighed, Yardstick, strangeness
from coview.recognise.support import Measure, Support

_CLEAR = 0.6  # of the best score, which the second must stay under


class Sensed(NamedTuple):
    """One view's part of a sample."""

    point: Array
    hints: Array


class _Table(NamedTuple):
    """One view's measures of several samples."""

    keys: Array
    lessons: Array  # rows of one lesson are near copies, and count as one together
    measure: Measure


class Calibration:
    def __init__(
        self,
        supports: Mapping[str, Support],
        hints: Mapping[str, Mapping[int, Array]],
        recent: Mapping[int, Mapping[str, Sensed]],
    ) -> None:
        """`hints` are those of each view's examples, by key."""
        self._supports = supports
        held_out = {view: support.without_lessons() for view, support in supports.items()}
        self.skills = {view: supports[view].skill(*each) for view, each in held_out.items()}
        self._lessons = {view: _held_out(supports[view], *each) for view, each in held_out.items()}
        self._classes = {v: _held_out(s, *s.without_classes()) for v, s in supports.items()}
        self._hints = {
            view: Sights(np.array([hints[view][key] for key in s.keys]), _shares(s.lessons))
            for view, s in supports.items()
        }
        self._measured: dict[str, dict[int, tuple[Array, Array, Array]]] = {v: {} for v in supports}
        self.follow(recent)

    def follow(self, recent: Mapping[int, Mapping[str, Sensed]]) -> None:
        """These are now the recent samples."""
        self._recent: dict[str, _Table] = {}
        self._refusals: dict[frozenset[str], Refusal] = {}
        self._expectations: dict[str, Expectation] = {}
        for view, support in self._supports.items():
            own = {key: sample[view] for key, sample in recent.items() if view in sample}
            known = self._measured[view]
            if new := [key for key in own if key not in known]:
                measure = support.measure(np.array([own[key].point for key in new]))
                rows = zip(*measure, (own[key].hints for key in new), strict=True)
                known.update(zip(new, rows, strict=True))
            self._measured[view] = known = {key: known[key] for key in own}
            if known:
                distances, scores, _ = map(np.array, zip(*known.values(), strict=True))
                keys = np.array(list(known))
                self._recent[view] = _Table(keys, keys, Measure(distances, scores))

    def refusal(self, views: Collection[str]) -> Refusal:
        """For samples in which these views are believed. One view alone scatters more."""
        if (among := frozenset(views)) not in self._refusals:
            self._refusals[among] = Refusal.fitted(
                self._weighed(self._lessons, among),
                self._weighed(self._classes, among),
                self._weighed(self._recent, among).values,
                self._yardstick(among),
            )
        return self._refusals[among]

    def named(self, strictness: float) -> dict[int, int]:
        """The class of each recent sample that has a clear one, by key."""
        if not self._recent:
            return {}
        keys, _, measure = _joined(list(self._recent.values()))
        refusal = self.refusal(self._recent)
        ranked = np.sort(np.pad(measure.scores, ((0, 0), (0, 1))))
        clear = ranked[:, -2] < _CLEAR * ranked[:, -1]
        clear &= refusal.log_odds(self.strangeness(measure, self._recent)) < refusal.limit(
            strictness
        )
        return dict(
            zip(keys[clear].tolist(), measure.scores[clear].argmax(axis=1).tolist(), strict=True)
        )

    def strangeness(
        self, measure: Measure, views: Collection[str], columns: Array | None = None
    ) -> Array:
        return strangeness(measure, self._yardstick(views).floor, columns)

    def _yardstick(self, views: Collection[str]) -> Yardstick:
        supports = [self._supports[view] for view in sorted(views)]
        return Yardstick(
            *map(fmean, zip(*((s.alike, s.floor, s.drift) for s in supports), strict=True))
        )

    def _weighed(self, tables: Mapping[str, _Table], views: Collection[str]) -> Weighed:
        """Every sample that has any of these views, by those of them that it has."""
        if not (chosen := [tables[view] for view in sorted(views) if view in tables]):
            return Weighed(np.zeros(0), np.zeros(0))
        _, lessons, measure = _joined(chosen)
        return Weighed(self.strangeness(measure, views), _shares(lessons))

    def expectation(self, view: str) -> Expectation:
        if view not in self._expectations:
            lessons, hints = self._lessons[view], self._hints[view]
            distances = Sights(lessons.measure.distances.min(axis=1), _shares(lessons.lessons))
            if recent := self._recent.get(view):
                taught = expit(
                    -self.refusal([view]).log_odds(self.strangeness(recent.measure, [view]))
                )
                distances = distances.joined(recent.measure.distances.min(axis=1), taught)
                hints = hints.joined(
                    np.array([m[2] for m in self._measured[view].values()]), taught
                )
            self._expectations[view] = Expectation.of(distances, hints, self._supports[view].alike)
        return self._expectations[view]


def mean_measure(measures: Sequence[Measure]) -> Measure:
    """Each class is judged by the views that know it."""
    distances, scores = map(np.array, zip(*measures, strict=True))
    known = np.isfinite(distances)
    count = known.sum(axis=0)
    mean = np.where(known, distances, 0).sum(axis=0) / np.maximum(count, 1)
    return Measure(np.where(count, mean, np.inf), scores.sum(axis=0) / np.maximum(count, 1))


def _held_out(support: Support, measure: Measure, usable: Array) -> _Table:
    rows = Measure(measure.distances[usable], measure.scores[usable])
    return _Table(support.keys[usable], support.lessons[usable], rows)


def _joined(chosen: Sequence[_Table]) -> _Table:
    if len(chosen) == 1:
        return chosen[0]
    keys = np.unique(np.concatenate([table.keys for table in chosen]))
    lessons, measures = np.zeros(len(keys), int), []
    for table in chosen:
        rows, shape = np.searchsorted(keys, table.keys), (len(keys), table.measure.scores.shape[1])
        measures.append(whole := Measure(np.full(shape, np.inf), np.zeros(shape)))
        whole.distances[rows], whole.scores[rows] = table.measure
        lessons[rows] = table.lessons
    return _Table(keys, lessons, mean_measure(measures))


def _shares(lessons: Array) -> Array:
    _, which, sizes = np.unique(lessons, return_inverse=True, return_counts=True)
    return np.asarray(1 / sizes[which])
