"""Keeps an event's evidence for a while, since a word is over before it can be recognised."""

from collections import deque

from coview.types.examples import Reading
from coview.types.moments import Glance, Moment
from coview_shared.messages import SECOND

_RECALL = 12 * SECOND


class RecentEvents:
    def __init__(self, hold: float) -> None:
        self._hold = round(hold * SECOND)
        self._events: dict[str, Glance] = {}
        self._seen: deque[tuple[int, dict[str, Reading]]] = deque()
        self._companions: dict[str, Reading] = {}
        self._visit_began = 0

    def end_visit(self, time: int, emptied: bool) -> None:
        """What was said of the last thing is no evidence for the next."""
        self._events.clear()
        self._companions = {}
        if not emptied:
            self._visit_began = time

    def forget(self, view: str) -> None:
        self._events.pop(view, None)
        self._companions.pop(view, None)
        self._seen.clear()

    def update(self, moment: Moment, stills: dict[str, Reading]) -> dict[str, Reading]:
        """Return the stills with the events that hold.

        If the thing has gone by the time an event is known, what was seen during it stands in.
        """
        self._seen.append((moment.time, stills))
        while self._seen[0][0] < moment.time - _RECALL:
            self._seen.popleft()
        self._events = {
            v: e for v, e in self._events.items() if moment.tick <= e.stamp + self._hold
        }
        for view, event in moment.events:
            during = [
                seen for time, seen in self._seen if event.began <= time <= event.ended and seen
            ]
            replaced = stills and during and event.ended < self._visit_began
            if not replaced and moment.tick <= event.stamp + max(self._hold, SECOND):
                self._events[view] = event
                self._companions = during[-1] if during and not stills else {}
        heard = {view: event.reading for view, event in self._events.items() if event.reading}
        return (stills or self._companions) | heard if heard else stills
