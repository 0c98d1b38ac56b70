"""A zone's observations on one clock, a tick at a time."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from coview.types.examples import Example, Reading
from coview.types.explanations import Explanation
from coview.types.pickling import ByFields
from coview.types.results import Result, Visit
from coview_shared.messages import Content
from coview_shared.things import Thing


@dataclass(frozen=True, slots=True)
class TimedObservation(ByFields):
    """An observation on the aggregator's clock. Times are in microseconds."""

    stamp: int
    period: int
    content: Content
    flags: int = 0
    reading: Reading | None = None
    follows: bool = True  # nothing was lost just before it
    began: int = 0
    ended: int = 0
    things: tuple[Thing, ...] = ()  # all that are in view, the described one first
    others: dict[int, Reading] = field(default_factory=dict)  # the latest of the rest, by track
    hidden: tuple[int, ...] = ()  # the tracks that are out of sight, and are expected back
    holds: bool = False  # for all of its period, the view would have said if anything had changed

    def turned_to(self, track: int) -> "TimedObservation | None":
        """As if it had described that thing. None if it has not done so yet."""
        if self.things[0].track == track:
            return self
        if track not in self.others or not self.reading:
            return None
        things = tuple(sorted(self.things, key=lambda thing: thing.track != track))
        others = self.others | {self.things[0].track: self.reading}
        return replace(self, reading=others.pop(track), things=things, others=others)


@dataclass(frozen=True, slots=True)
class Moment(ByFields):
    tick: int
    time: int  # the latest capture time in it
    glances: dict[str, TimedObservation | None]  # None for a view that is missing
    events: tuple[tuple[str, TimedObservation], ...] = ()  # that became known since the last
    # By view and track, the same thing's tracks in other views, where that is clear.
    partners: dict[tuple[str, int], dict[str, int]] = field(default_factory=dict)

    @property
    def stills(self) -> dict[str, Reading]:
        """What the views that describe every moment, and not only events, have in view."""
        return {
            view: glance.reading
            for view, glance in self.glances.items()
            if glance and glance.reading and glance.content is not Content.EVENT
        }

    @property
    def things(self) -> dict[str, tuple[Thing, ...]]:
        """For the views that say where things are."""
        return {view: g.things for view, g in self.glances.items() if g and g.things}

    def without(self, views: Collection[str]) -> "Moment":
        if not views:
            return self
        glances = {view: glance for view, glance in self.glances.items() if view not in views}
        events = tuple(event for event in self.events if event[0] not in views)
        return replace(self, glances=glances, events=events)

    def about(self, view: str, track: int, strict: bool = True) -> "Moment":
        """Each camera shows that thing. If it is unclear which that is, `strict` leaves it out."""
        things, tracks = self.things, self.partners.get((view, track), {}) | {view: track}
        if all(len(own) == 1 for own in things.values()):
            return self
        glances = dict(self.glances)
        for name, own in things.items():
            glance, alone = glances[name], len(things.get(view, ())) == 1
            wanted = tracks.get(name, own[0].track if alone else None)
            if glance and wanted is not None and (turned := glance.turned_to(wanted)):
                glances[name] = turned
            elif strict:
                del glances[name]
        return replace(self, glances=glances)


class Step(NamedTuple):
    moment: Moment
    result: Result


class SampledVisit(NamedTuple):
    """A visit, with the sample by which it can be taught later. That one's label means nothing.

    There is only one, and its time is that of the visit's pictures. A visit that the zone got
    wrong may span several things or states, and a person can vouch only for what they are shown.
    """

    visit: Visit
    sample: Example | None = None
    among_others: tuple[tuple[str, Thing], ...] = ()  # where it then was, in each crowded view
    explanation: Explanation | None = None
