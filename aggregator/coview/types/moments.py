"""A zone's observations on one clock, a tick at a time."""

from dataclasses import dataclass
from typing import NamedTuple

from coview.types.examples import Reading
from coview.types.results import Result
from coview_shared.messages import Content


@dataclass(frozen=True, slots=True)
class Glance:
    """An observation on the aggregator's clock. Times are in microseconds."""

    stamp: int
    period: int
    content: Content
    flags: int = 0
    reading: Reading | None = None
    follows: bool = True  # nothing was lost just before it
    began: int = 0
    ended: int = 0


@dataclass(frozen=True, slots=True)
class Moment:
    tick: int
    time: int  # the latest capture time in it
    glances: dict[str, Glance | None]  # None for a view that is missing
    events: tuple[tuple[str, Glance], ...] = ()  # those that became known since the last moment

    @property
    def stills(self) -> dict[str, Reading]:
        """What the views that describe every moment, and not only events, have in view."""
        return {
            view: glance.reading
            for view, glance in self.glances.items()
            if glance and glance.reading and glance.content is not Content.EVENT
        }


class Step(NamedTuple):
    moment: Moment
    result: Result
