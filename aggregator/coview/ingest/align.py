"""Cuts a zone's asynchronous observations into moments, one a tick.

A tick is complete when no live view can still send anything for it, or at its deadline. What a
moment holds depends only on the observations and their arrival times, and not on how often
`due` is called. That is what lets a recording replay to the same results.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from coview.types.moments import Moment, TimedObservation
from coview_shared.messages import SECOND, Content

_KEPT = 400  # glances of one view that may wait for their tick


@dataclass
class _Track:
    joined: int
    glances: deque[TimedObservation] = field(default_factory=lambda: deque(maxlen=_KEPT))

    def is_live(self, tick: int) -> bool:
        if not self.glances:
            return tick < self.joined + SECOND
        last = self.glances[-1]
        return tick < last.stamp + (
            last.period + SECOND if last.holds else max(SECOND, 3 * last.period)
        )

    def at(self, tick: int) -> TimedObservation | None:
        """An observation counts until the next is due, or is known to have been taken."""
        while len(self.glances) > 1 and self.glances[1].stamp <= tick:
            self.glances.popleft()
        if not self.glances or self.glances[0].stamp > tick:
            return None
        glance, unbroken = self.glances[0], len(self.glances) > 1 and self.glances[1].follows
        return glance if tick < glance.stamp + glance.period * (2 if unbroken else 1) else None


class Aligner:
    def __init__(self, rate: float, deadline: float, phase: int = 0) -> None:
        """Ticks lie a whole number of periods from `phase`."""
        self.period, self.deadline = round(SECOND / rate), round(deadline * SECOND)
        self._phase = phase
        self._tracks: dict[str, _Track] = {}
        self._events: deque[tuple[str, TimedObservation]] = deque(maxlen=_KEPT)
        self._tick: int | None = None
        self._time = 0

    def join(self, view: str, now: int, awaited: bool = True) -> None:
        self._tracks[view] = _Track(now if awaited else -SECOND)
        self.skip_to(now, idle_only=True)

    def leave(self, view: str) -> None:
        del self._tracks[view]
        self._events = deque((event for event in self._events if event[0] != view), _KEPT)
        if not self._tracks:
            self._tick = None

    def skip_to(self, now: int, idle_only: bool = False) -> None:
        if self._tracks and (self._tick is None or not idle_only):
            self._tick = max(self._tick or 0, now + (self._phase - now) % self.period)

    def add(self, view: str, glance: TimedObservation) -> None:
        self._tracks[view].glances.append(glance)
        if glance.content is Content.EVENT:
            self._events.append((view, glance))

    def longest_lull(self) -> int:
        """No span of this length is without a fresh moment, while the views keep time."""
        live = (track for track in self._tracks.values() if track.is_live(self._tick or 0))
        lasts = (track.glances[-1] for track in live if track.glances)
        # As a view goes quiet, moments pass from the times of its frames to those of the ticks.
        lulls = (2 * self.period if last.holds else last.period for last in lasts)
        return max(self.period, min(lulls, default=0))

    def next_due(self) -> int | None:
        """When the next moment will be complete, if nothing more arrives."""
        if (tick := self._tick) is None:
            return None
        fresh = quiet = False
        for track in self._tracks.values():
            last = track.glances[-1] if track.glances else None
            if not (last and last.stamp + last.period > tick) and track.is_live(tick):
                return tick + self.deadline
            if last:
                quiet |= last.holds
                fresh |= last.stamp > tick - self.period and not last.holds
        # A quiet view's news of this tick would be here by a quarter of the deadline.
        return tick - self.period if fresh else tick + self.deadline // 4 * quiet

    def due(self, now: int) -> Iterator[Moment]:
        while self._tick is not None and (self.next_due() or 0) <= now:
            tick = self._tick
            self._tick += self.period
            glances = {view: track.at(tick) for view, track in self._tracks.items()}
            events = tuple(event for event in self._events if event[1].stamp <= tick)
            if events:
                self._events = deque((e for e in self._events if e[1].stamp > tick), _KEPT)
            stamps = [g.stamp for g in (*glances.values(), *(e[1] for e in events)) if g]
            time = max(stamps, default=tick)
            if time <= tick - self.period and any(g and g.holds for g in glances.values()):
                time = tick  # a quiet view has had time to say otherwise
            self._time = max(self._time, time)
            yield Moment(tick, self._time, glances, events)
