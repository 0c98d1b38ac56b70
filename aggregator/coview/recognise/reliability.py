"""How likely each view is to be clean.

The zone shows one truth: a class, a stranger, or nothing. Given the truth, each view is on its own
in one of four states, and its evidence has a likelihood in each:

    clean         it shows the truth, so its scores agree, and its distance and hints are usual
    spoiled       it shows something else, so its distance or its hints may be anything
    stale         it shows an older picture, which looks usual whatever the truth
    out of sight  it sees nothing of a thing that is there

Summing over the truths gives each view's state exactly. So a stranger, which is far in every view,
is told from a cover, which is far in one, and no single sign decides anything.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coview.hbct.arrays import Array
from coview.hbct.solver import MOST_NOISE

# Before any evidence. They are round guesses, checked on staged faults.
_STRANGER, _EMPTY = 0.1, 0.2
_OUT_OF_SIGHT = 0.5  # that a camera misses a stranger, or anything until lessons show more
_SLIP = 0.005  # that a clean view is sure of a wrong class
SPOILED = 0.25  # odds against clean, as are the next two
_LATE = 0.03  # that a picture is stale though it has changed
_LEFT_BEHIND = 1.0  # that it is stale, if another view has changed since it did

CLEAN, OCCLUDED = 0.5, 0.15  # a view is called clean from the one, and occluded under the other


class Evidence(NamedTuple):
    """Of one view that sees something. Ratios are against a clean sight of a taught thing."""

    classes: Array  # (C): the probability of each by its own scores; NaN if it never saw that one
    far: float = 1  # the likelihood ratio of its distance, if it shows no taught thing
    odd: float = 1  # the likelihood ratio of its hints, if it is spoiled
    old: bool = False  # another view has changed since it did
    stale: float = 0  # what is left of the blame on this picture
    blind: float = 0  # log odds from `Eyesight`


class Belief(NamedTuple):
    clean: dict[str, float]
    stale: dict[str, float]
    classes: Array  # (C): the probability of each, given that it is one of them
    empty: float


def infer(seeing: Mapping[str, Evidence], blank: Sequence[float], classes: int) -> Belief:
    """`blank` has, for each camera that sees nothing, how often it misses a taught thing."""
    taught = np.full(classes, (1 - _STRANGER - _EMPTY) / max(classes, 1) * math.prod(blank))
    truths = np.append(taught, (_STRANGER * _OUT_OF_SIGHT ** len(blank), _EMPTY * bool(blank)))
    states = {view: _likelihoods(evidence, classes) for view, evidence in seeing.items()}
    totals = {view: each.sum(axis=0) for view, each in states.items()}
    for total in totals.values():
        truths *= total
        truths /= truths.sum()
    shares = {view: each @ (truths / totals[view]) for view, each in states.items()}
    return Belief(
        {view: float(share[0]) for view, share in shares.items()},
        {view: float(share[2]) for view, share in shares.items()},
        truths[:classes] / (truths[:classes].sum() + 1e-300),
        float(truths[-1]),
    )


def out_of_sight(lessons: int, missed: int) -> float:
    """The chance that a camera misses a taught thing, if it missed so many of the lessons."""
    return (missed + _OUT_OF_SIGHT) / (lessons + 1)


def noise_of(merits: Array, usual: Array) -> Array:
    """HBCT's noise for views with these merits, which are in proportion to their reliability.

    The best view keeps its `usual` noise, since only the views' shares matter to the answer.
    """
    return np.asarray(np.minimum(usual + (merits.max() + 1e-12) / (merits + 1e-12) - 1, MOST_NOISE))


def _likelihoods(view: Evidence, classes: int) -> Array:
    """(3, C + 2): clean, spoiled and stale, each with its prior, for every truth."""
    known = ~np.isnan(view.classes)
    agreement = np.where(known, (1 - _SLIP) * known.sum() * view.classes + _SLIP, view.far)
    states = np.empty((3, classes + 2))
    states[0, :classes], states[0, classes:] = agreement, (view.far, 0)
    states[1] = view.far * view.odd * SPOILED
    states[:2] *= 1 - view.stale
    states[2] = view.stale
    if known.any():
        # A view that merely cannot tell two classes apart has no reason to change between them.
        ruled_out = np.where(known, 1 - agreement / agreement[known].max(), 0)
        states[2, :classes] += (
            (1 - view.stale) * (_LEFT_BEHIND if view.old else _LATE) * ruled_out**4
        )
    states[1] *= math.exp(view.blind)
    return states
