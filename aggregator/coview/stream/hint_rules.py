"""What a node's hints say of one reading, measured against the hints of that view's examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coview.examples import Reading
from coview.model.arrays import Array
from coview.model.indicators import FAMILIAR, Level
from coview.model.kernels import squared_distances
from coview_shared.hints import Hints
from coview_shared.messages import Flag, ViewInfo

BORDER_MARGIN = 0.15  # share of the border; an arm takes less
ANOTHER_SCENE = 0.7  # squared distance
_ANOTHER_LIGHT = 2.0  # ratio of brightness
_LIKE_AN_EXAMPLE = 1.5  # usual distances
_FAINT = 0.5  # of the strength of a class's faintest example

TEACH_THIS_LIGHT = "This light was never taught. Teach each state in it: `coview teach LABEL`."


class Suspicion(NamedTuple):
    level: Level = Level.CLEAN
    advice: str = ""


class Known(NamedTuple):
    label: str
    point: Array
    reading: Reading


def watches_a_scene(view: ViewInfo) -> bool:
    """A node that names no focus is taken to send whole frames unless it has a background."""
    whole = view.focus == "frame" if view.focus else view.background == "none"
    return view.sense == "pictures" and whole and not view.events


def is_handled(hints: Hints, usual_border: float) -> bool:
    """It moves, and something reaches in from outside: most likely a hand."""
    return hints.change > 0 and hints.border > usual_border + 0.02


class HintRules:
    def __init__(self, view: ViewInfo, examples: Sequence[Known], blocked: Sequence[Array]) -> None:
        self._view = view
        self._labels = np.array([example.label for example in examples])
        self._points, self._blocked = (
            np.array([example.point for example in examples]),
            np.array(blocked),
        )
        hints = [Hints.unpack(example.reading.hints) for example in examples] or [Hints()]
        self._least, self._most = Hints(*np.min(hints, axis=0)), Hints(*np.max(hints, axis=0))
        self._lights = np.array([_light(hint) for hint in hints])
        self._strengths = np.array([hint.strength for hint in hints])
        self._clipped = any(example.reading.flags & Flag.CLIPPED for example in examples)

    def check(self, reading: Reading, point: Array, strangeness: float) -> Suspicion:
        """`strangeness` is the distance to the nearest example, in usual distances."""
        hints, taught = Hints.unpack(reading.hints), len(self._points) > 0
        if len(self._blocked) and _nearest(point, self._blocked) < self._nearest_example(point):
            return Suspicion(Level.OCCLUDED)  # the paper's rule
        if self._view.sense == "sound" and self._view.events and taught and self._is_babble(hints):
            return Suspicion(Level.OCCLUDED)
        if watches_a_scene(self._view) and taught and not self._in_light(hints).any():
            return Suspicion(Level.DEGRADED, TEACH_THIS_LIGHT)
        if strangeness < _LIKE_AN_EXAMPLE:
            return Suspicion()
        if taught and strangeness > FAMILIAR and self._is_faint(hints, point):
            return Suspicion(Level.DEGRADED)
        if hints.border > self._most.border + BORDER_MARGIN:
            return Suspicion(Level.OCCLUDED if hints.border > 0.6 else Level.DEGRADED)
        if taught and is_handled(hints, self._most.border):
            return Suspicion(Level.DEGRADED)
        if (
            watches_a_scene(self._view)
            and taught
            and strangeness > 4
            and _nearest(point, self._points) > ANOTHER_SCENE
        ):
            return Suspicion(Level.OCCLUDED)
        return Suspicion(
            Level.DEGRADED if reading.flags & Flag.CLIPPED and not self._clipped else Level.CLEAN
        )

    def may_be_untaught(self, reading: Reading, point: Array, label: str) -> str | None:
        """A state that fits better than `label` in another light, and was never taught in this."""
        if not (watches_a_scene(self._view) and label in self._labels):
            return None
        here = self._in_light(Hints.unpack(reading.hints))
        # If the label was taught in this light alone, the light may be what it means.
        if label not in self._labels[~here] or set(self._labels[here]) == set(self._labels):
            return None
        rival = str(
            self._labels[~here][squared_distances(point[None], self._points[~here]).argmin()]
        )
        return None if rival in self._labels[here] else rival

    def _nearest_example(self, point: Array) -> float:
        return _nearest(point, self._points) if len(self._points) else self._view.layout.alike

    def _in_light(self, hints: Hints) -> Array:
        return np.asarray(abs(self._lights - _light(hints)) < np.log(_ANOTHER_LIGHT))

    def _is_faint(self, hints: Hints, point: Array) -> bool:
        """Some things stand out more than others, so the measure is the class that it is like."""
        like = self._labels[squared_distances(point[None], self._points).argmin()]
        return bool(hints.strength < _FAINT * self._strengths[self._labels == like].min())

    def _is_babble(self, hints: Hints) -> bool:
        """Many voices are both longer and more even than any one word."""
        return hints.fill > 1.2 * self._most.fill and hints.detail < 0.85 * self._least.detail


def _light(hints: Hints) -> float:
    return float(np.log(hints.level + 0.03))


def _nearest(point: Array, points: Array) -> float:
    return float(squared_distances(point[None], points).min())
