"""Notices when what a zone was taught does not suit its kind. It changes no answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from coview.hbct.kernels import squared_distances
from coview.hbct.samples import Labelled
from coview.learning.taught import Taught
from coview_shared.messages import SECOND, Kind
from coview_shared.names import EMPTY

NEVER_EMPTY = (
    "This objects zone is never empty, so its classes may be states. "
    "Try the kind states, or clear the scene and run `coview teach empty`."
)
MIXED_UP = (
    "Most classes of this states zone look more like one another than like their own lessons. "
    "If they are things that come and go, try the kind objects."
)
_PATIENCE = 60 * SECOND  # time to teach a few things, one in place of another
_STAY = 5 * SECOND  # longer than a thing takes to pass, or a mistake to be put right


class WrongKind:
    def __init__(self, taught: Taught) -> None:
        self._taught = taught
        self._occupancy: _Occupancy | None = None
        self._mixed_up = (0, False)  # with the revision of the examples that it holds for

    def advice(self, kind: Kind, label: str | None, tick: int) -> str:
        """Is given every answer."""
        taught = self._taught
        if kind == "objects" and taught.classes:
            self._occupancy = self._occupancy or _Occupancy(tick)
            return NEVER_EMPTY if self._occupancy.is_lasting(label, tick, taught.classes) else ""
        self._occupancy = None
        if self._mixed_up[0] != taught.revision:
            suspect = EMPTY in taught.classes and _are_mixed_up(taught.chosen())
            self._mixed_up = (taught.revision, suspect)
        return MIXED_UP if self._mixed_up[1] else ""


@dataclass
class _Occupancy:
    """An objects zone's answers, since it first had a class."""

    began: int
    emptied: bool = False
    label: str | None = None
    since: int = 0  # when that became the answer
    stayed: set[str] = field(default_factory=set)

    def is_lasting(self, label: str | None, tick: int, classes: Iterable[str]) -> bool:
        """One thing may rest for ever, so it takes two that stay, and never a gap."""
        self.emptied |= label == EMPTY
        if self.emptied:
            return False
        if label != self.label:
            self.label, self.since = label, tick
        if label and tick - self.since >= _STAY:
            self.stayed.add(label)
        return tick - self.began >= _PATIENCE and len(self.stayed.intersection(classes)) > 1


def _are_mixed_up(examples: Sequence[Labelled]) -> bool:
    """Whether, in every view, most classes lie nearer to others than to their own lessons.

    So it is when small things come and go, and their places count for more than their looks.
    """
    views = {view for example in examples for view in example.points}
    return bool(views) and all(_are_mixed_up_in(view, examples) for view in views)


def _are_mixed_up_in(view: str, examples: Sequence[Labelled]) -> bool:
    rows = [(e.points[view], e.label, e.lesson) for e in examples if view in e.points]
    points, labels, lessons = map(np.array, zip(*rows, strict=True))
    apart = np.where(lessons[:, None] == lessons, np.inf, squared_distances(points, points))
    astray = labels[apart.argmin(axis=1)] != labels
    classes = (labels == label for label in set(labels) - {EMPTY})
    tested = [own for own in classes if len(set(lessons[own])) > 1]
    suspects = [own for own in tested if astray[own].mean() > 0.5]
    return len(suspects) > max(1, len(tested) / 2)
