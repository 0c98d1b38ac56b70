"""Finds views that were blocked while a class was taught, so that they do not spoil it.

A reading is left out only if another view of the same example can stand in for it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from coview.examples import Example
from coview.model.arrays import Array
from coview.model.kernels import squared_distances
from coview.model.samples import Labelled
from coview.stream.hint_rules import ANOTHER_SCENE, BORDER_MARGIN, watches_a_scene
from coview_shared.hints import Hints
from coview_shared.messages import ViewInfo


def screened(
    samples: Sequence[Labelled], examples: Mapping[int, Example], views: Mapping[str, ViewInfo]
) -> list[Labelled]:
    odd: set[tuple[int, str]] = set()
    telling: set[tuple[int, str]] = set()
    for name, view in views.items():
        if not (own := [sample for sample in samples if name in sample.points]):
            continue
        lessons, labels = np.array([s.lesson for s in own]), np.array([s.label for s in own])
        elsewhere, rival = lessons[:, None] != lessons, labels[:, None] != labels
        marked, tells = np.zeros(len(own), bool), np.ones(len(own), bool)
        if watches_a_scene(view):
            x = np.array([sample.points[name] for sample in own])
            apart = squared_distances(x, x)
            marked = (_nearest(apart, elsewhere) > ANOTHER_SCENE) & (len(set(lessons)) > 2)
            tells = _nearest(apart, rival) > view.layout.alike / 2
        elif view.sense == "pictures":
            borders = np.array(
                [Hints.unpack(examples[s.key].readings[name].hints).border for s in own]
            )
            marked = borders > borders.min() + BORDER_MARGIN
            marked &= ~(elsewhere & ~rival & marked).any(axis=1)  # twice over, it is a large thing
        odd |= {(s.key, name) for s, mark in zip(own, marked, strict=True) if mark}
        telling |= {(s.key, name) for s, tell in zip(own, tells & ~marked, strict=True) if tell}
    return [
        replace(s, points={view: x for view, x in s.points.items() if (s.key, view) not in odd})
        if any((s.key, view) in telling for view in s.points)
        else s
        for s in samples
    ]


def _nearest(apart: Array, among: Array) -> Array:
    return np.asarray(np.where(among, apart, np.inf).min(axis=1))
