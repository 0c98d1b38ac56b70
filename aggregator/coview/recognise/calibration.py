"""What is usual in a zone, by its held-out lessons and its recent samples."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from coview.hbct.arrays import Array
from coview.recognise.expectation import Expectation, Sights
from coview.recognise.refusal import Refusal, Weighed, Yardstick, strangeness
from coview.recognise.support import Measure, Support, lesson_shares

_STALE = 8  # it fits again when one recent sample in so many is new
_MOST_SETS = 64  # of views, whose fits are kept
_CLEAR = 0.6  # of the best score, which the second must stay under


class Sensed(NamedTuple):
    """One view's part of a sample."""

    point: Array
    hints: Array


class Panel(NamedTuple):
    """What is usual for each of several views alone, stacked so that all are judged at once."""

    expectation: Expectation
    refusal: Refusal
    limits: Array


class _Table(NamedTuple):
    """One view's measures of several samples."""

    keys: Array
    lessons: Array
    measure: Measure


class Calibration:
    def __init__(
        self,
        supports: Mapping[str, Support],
        hints: Mapping[str, Mapping[int, Array]],
        recent: Mapping[int, Mapping[str, Sensed]],
        strictness: float,
    ) -> None:
        """`hints` are those of each view's examples, by key."""
        self._supports, self._strictness = supports, strictness
        held_out = {view: support.without_lessons() for view, support in supports.items()}
        self.skills = {view: supports[view].skill(*each) for view, each in held_out.items()}
        self._lessons = {view: _held_out(supports[view], *each) for view, each in held_out.items()}
        self._classes = {v: _held_out(s, *s.without_classes()) for v, s in supports.items()}
        self._hints = {
            view: Sights(np.array([hints[view][key] for key in s.keys]), lesson_shares(s.lessons))
            for view, s in supports.items()
        }
        self.followed: Mapping[int, Mapping[str, Sensed]] = {}
        self.follow(recent)

    def follow(self, recent: Mapping[int, Mapping[str, Sensed]]) -> None:
        """These are now the recent samples. A few new ones among many are not worth a new fit."""
        if len(recent.keys() - self.followed.keys()) < len(recent) // _STALE:
            return
        self.followed = dict(recent)
        self._recent: dict[str, _Table] = {}
        self._recent_hints: dict[str, Array] = {}
        self._refusals: dict[frozenset[str], Refusal] = {}
        self._expectations: dict[str, Expectation] = {}
        self._panels: dict[tuple[str, ...], Panel] = {}
        for view, support in self._supports.items():
            if own := [(key, *sample[view]) for key, sample in recent.items() if view in sample]:
                keys, points, self._recent_hints[view] = map(np.array, zip(*own, strict=True))
                self._recent[view] = _Table(keys, keys, support.measure(points))

    def refusal(self, views: Collection[str]) -> Refusal:
        """For samples in which these views are trusted. One view alone scatters more."""
        if (among := frozenset(views)) not in self._refusals:
            if len(self._refusals) >= _MOST_SETS:
                self._refusals.clear()
            supports = [self._supports[view] for view in sorted(among)]
            yardstick = Yardstick(*np.mean([(s.alike, s.floor, s.drift) for s in supports], axis=0))
            lessons, classes, recent = (
                _weighed([tables[v] for v in sorted(among) if v in tables], yardstick.floor)
                for tables in (self._lessons, self._classes, self._recent)
            )
            fit = Refusal.fitted(lessons, classes, recent.values, yardstick, self._strictness)
            self._refusals[among] = fit
        return self._refusals[among]

    def expectation(self, view: str) -> Expectation:
        if view not in self._expectations:
            lessons, hints = self._lessons[view], self._hints[view]
            distances = Sights(
                lessons.measure.distances.min(axis=1), lesson_shares(lessons.lessons)
            )
            if recent := self._recent.get(view):
                taught = expit(-self.refusal([view]).log_odds(recent.measure))
                distances = distances.joined(recent.measure.distances.min(axis=1), taught)
                hints = hints.joined(self._recent_hints[view], taught)
            self._expectations[view] = Expectation.of(distances, hints, self._supports[view].alike)
        return self._expectations[view]

    def panel(self, views: tuple[str, ...]) -> Panel:
        if views not in self._panels:
            if len(self._panels) >= _MOST_SETS:
                self._panels.clear()
            alone = [self.refusal([view]) for view in views]
            self._panels[views] = Panel(
                Expectation.stacked(map(self.expectation, views)),
                Refusal.stacked(alone),
                np.array([refusal.limit for refusal in alone]),
            )
        return self._panels[views]

    def named(self) -> dict[int, int]:
        """The class of each recent sample that has a clear one, by key."""
        if not self._recent:
            return {}
        keys, _, measure = _joined(list(self._recent.values()))
        refusal, ranked = (
            self.refusal(self._recent),
            np.sort(np.pad(measure.scores, ((0, 0), (0, 1)))),
        )
        clear = (ranked[:, -2] < _CLEAR * ranked[:, -1]) & (
            refusal.log_odds(measure) < refusal.limit
        )
        columns = measure.scores[clear].argmax(axis=1)
        return dict(zip(keys[clear].tolist(), columns.tolist(), strict=True))


def mean_measure(distances: Array, scores: Array) -> Measure:
    """Over the first axis, which is the views'. Each class is judged by those that know it."""
    known = np.isfinite(distances)
    count = known.sum(axis=0)
    mean = np.where(known, distances, 0).sum(axis=0) / np.maximum(count, 1)
    return Measure(np.where(count, mean, np.inf), scores.sum(axis=0) / np.maximum(count, 1))


def _held_out(support: Support, measure: Measure, usable: Array) -> _Table:
    rows = Measure(measure.distances[usable], measure.scores[usable])
    return _Table(support.keys[usable], support.lessons[usable], rows)


def _weighed(tables: Sequence[_Table], floor: float) -> Weighed:
    if not tables:
        return Weighed(np.zeros(0), np.zeros(0))
    _, lessons, measure = _joined(tables)
    return Weighed(strangeness(measure, floor), lesson_shares(lessons))


def _joined(chosen: Sequence[_Table]) -> _Table:
    """Every sample that any of these has, by those of them that have it."""
    if len(chosen) == 1:
        return chosen[0]
    keys = np.unique(np.concatenate([table.keys for table in chosen]))
    lessons, measures = np.zeros(len(keys), int), []
    for table in chosen:
        rows, shape = np.searchsorted(keys, table.keys), (len(keys), table.measure.scores.shape[1])
        measures.append(whole := Measure(np.full(shape, np.inf), np.zeros(shape)))
        whole.distances[rows], whole.scores[rows] = table.measure
        lessons[rows] = table.lessons
    return _Table(keys, lessons, mean_measure(*map(np.array, zip(*measures, strict=True))))
