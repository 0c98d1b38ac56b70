"""The samples that a learner holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coview.hbct.arrays import Array

Points = Mapping[str, Array]  # by view; a missing view has no entry


@dataclass(frozen=True)
class Labelled:
    """Samples of one lesson are near copies, so they are held out together."""

    key: int
    lesson: int
    label: str
    points: Points
    noise: Mapping[str, float] | None = None  # by view, if known; else each view is clean


@dataclass(frozen=True)
class Unlabelled:
    """The solver never sees `anchor`, the nearest example of the class that was trusted.

    It says whose share of the window the sample takes, and what it must be forgotten with.
    """

    key: int
    anchor: int
    points: Points
    noise: Mapping[str, float] | None = None
    hunch: str | None = None  # a soft label
    source: Any = None  # whatever its owner needs to make it again
