"""The aggregator as a state machine. Live running and replay both feed this one object."""

import contextlib
import zlib
from collections.abc import Collection
from dataclasses import dataclass

from coview.ingest.sessions import Session
from coview.types.entries import Clock, Entry, Restored, Resumed, Revised, Started, Tuned
from coview.types.moments import Step
from coview.zone.zone import Zone
from coview_shared.errors import ProtocolError
from coview_shared.messages import SECOND, Echo, Hello, Message, Observation, ViewInfo, decode

MOST_ZONES, MOST_VIEWS_A_ZONE, MOST_NODES = 256, 32, 1024
_MOST_RUNS = 64  # under one node's name, so that one that keeps restarting crowds out no other
_FORGET_NODE = 60 * SECOND
_LONGEST_GAP = 5 * SECOND  # after a longer pause, missed ticks are skipped and not caught up


@dataclass
class Claim:
    """Which node speaks for a view. Another takes over only once this one has gone silent."""

    session: Session
    index: int
    until: int
    rival: tuple[str, int] | None = None  # who else spoke for it, and when


class Core:
    def __init__(self, start: Started, now: int, only: Collection[str] = ()) -> None:
        """If `only` names any views, the others are left out."""
        self.start, self.now, self.offset = start, now, 0
        self._only = only
        self.zones: dict[str, Zone] = {}
        self.sessions: dict[int, Session] = {}
        self.claims: dict[tuple[str, str], Claim] = {}
        self._steps: list[Step] = []
        self._due: dict[str, int] = {}
        self._soonest: int | None = None
        self._clocked = now
        for name in start.zones:
            self.zone(name)

    def zone(self, name: str) -> Zone:
        if name not in self.zones:
            if len(self.zones) >= MOST_ZONES:
                raise ProtocolError(f"zone {name}: an aggregator has at most {MOST_ZONES} zones")
            phase = zlib.crc32(name.encode()) if self.start.staggered else 0
            self.zones[name] = Zone(name, self.start.zones.get(name, self.start.every_zone), phase)
        return self.zones[name]

    def next_due(self) -> int | None:
        """`advance` has nothing to do before this time."""
        return self._soonest

    def advance(self, now: int) -> None:
        self.now = max(self.now, now)
        if self._soonest is not None and self._soonest <= self.now:
            for name in [name for name, due in self._due.items() if due <= self.now]:
                self._run(self.zones[name])
            self._soonest = min(self._due.values(), default=None)

    def take_steps(self) -> list[Step]:
        steps, self._steps = self._steps, []
        return steps

    def feed(self, entry: Entry, now: int) -> None:
        """Raises ProtocolError for a node's message that is not valid."""
        if isinstance(entry, bytes):
            self.receive(decode(entry), len(entry), now)
            return
        if isinstance(entry, Clock):
            self._keep_time(entry, now)
            return
        if isinstance(entry, Resumed):
            self._resume(entry, now)
        self.advance(now)
        if isinstance(entry, Restored):
            zone = self.zone(entry.zone)
            zone.restore(entry)
            for view in entry.views:
                if view.name not in zone.views and self._wants(view):
                    zone.join(view, self.now, awaited=False)
            self._run(zone)
        elif isinstance(entry, Revised):
            zone = self.zone(entry.zone)
            taught = zone.fingerprints()
            zone.revise(entry)
            for name in entry.dropped_views:
                self.claims.pop((entry.zone, name), None)
            if entry.kind or taught != zone.fingerprints():  # nodes may have to describe anew
                for session in self.sessions.values():
                    session.needs_welcome = True
            self._run(zone)
        elif isinstance(entry, Tuned):
            self.zone(entry.zone).knowledge.retune(entry.tuning)

    def receive(self, message: Message, size: int, now: int) -> None:
        self.advance(now)
        if isinstance(message, Hello):
            self._meet(message)
        elif isinstance(message, Observation | Echo) and (
            session := self.sessions.get(message.boot)
        ):
            session.heard = self.now
            if isinstance(message, Echo):
                session.clock.add(message.sent, message.stamp, self.now)
            elif session.clock.ready:
                self._observe(session, message, size)

    def _resume(self, lead_in: Resumed, now: int) -> None:
        self.now = 0
        for time, data in lead_in.messages:
            if time - self.now > _LONGEST_GAP:
                for zone in self.zones.values():
                    zone.aligner.skip_to(time - SECOND)
            with contextlib.suppress(ProtocolError):
                self.feed(data, min(time, now))
        for zone in self.zones.values():
            zone.aligner.skip_to(now - _FORGET_NODE)
        self.advance(now)
        self._steps = []

    def _keep_time(self, clock: Clock, now: int) -> None:
        if now - self._clocked > _LONGEST_GAP + SECOND:
            for zone in self.zones.values():
                zone.aligner.skip_to(now - SECOND)
        self.advance(now)
        self._clocked, self.offset = now, clock.offset
        self.sessions = {b: s for b, s in self.sessions.items() if now - s.heard < _FORGET_NODE}

    def _meet(self, hello: Hello) -> None:
        session = self.sessions.get(hello.boot)
        runs = [boot for boot, other in self.sessions.items() if other.hello.node == hello.node]
        if not session and len(runs) >= _MOST_RUNS:
            del self.sessions[min(runs, key=lambda boot: self.sessions[boot].heard)]
        if not session and len(self.sessions) >= MOST_NODES:
            raise ProtocolError(f"an aggregator has at most {MOST_NODES} nodes")
        if session and list(map(_identity, session.hello.views)) != list(
            map(_identity, hello.views)
        ):
            raise ProtocolError(f"node {hello.node} changed its views without a new boot id")
        session = self.sessions[hello.boot] = session or Session(hello, self.now)
        session.hello, session.heard, session.needs_welcome = hello, self.now, True
        session.last_errors |= {view.name: view.problem for view in hello.views if view.problem}
        for index in range(len(hello.views)):
            self._claim(session, index)

    def _claim(self, session: Session, index: int) -> Claim | None:
        view = session.hello.views[index]
        zone = self.zone(view.zone)
        if view.kind != zone.settings.kind or not self._wants(view):
            return None  # a welcome will tell it the kind
        claim = self.claims.get((view.zone, view.name))
        if claim and claim.session is not session and self.now < claim.until:
            claim.rival = (session.hello.node, self.now)
            return None
        if view.name not in zone.views and len(zone.views) >= MOST_VIEWS_A_ZONE:
            raise ProtocolError(f"zone {zone.name} already has {MOST_VIEWS_A_ZONE} views")
        if not claim or claim.session is not session:
            claim = self.claims[view.zone, view.name] = Claim(session, index, self.now)
        if zone.views.get(view.name) is not view:
            zone.join(view, self.now)
            self._run(zone)
        return claim

    def is_strained(self, session: Session) -> bool:
        for view, inflow in zip(session.hello.views, session.inflows, strict=True):
            if (
                view.zone in self.zones
                and inflow.queueing(self.now - 2 * SECOND)
                > self.zones[view.zone].aligner.deadline / 2
            ):
                return True
        return False

    def _wants(self, view: ViewInfo) -> bool:
        return not self._only or view.name in self._only

    def _observe(self, session: Session, seen: Observation, size: int) -> None:
        if seen.view >= len(session.inflows):
            raise ProtocolError(f"node {session.hello.node} has no view {seen.view}")
        view = session.hello.views[seen.view]
        stamp = min(session.clock.to_local(seen.stamp), self.now)
        glance = session.inflows[seen.view].take(seen, view, stamp, self.now, size)
        if not glance:
            session.needs_welcome = True
        elif claim := self._claim(session, seen.view):
            claim.until = self.now + 3 * glance.period
            self.zones[view.zone].aligner.add(view.name, glance)
            self._run(self.zones[view.zone])

    def _run(self, zone: Zone) -> None:
        for moment in zone.aligner.due(self.now):
            self._steps.append(Step(moment, zone.answer(moment, self.offset)))
        if (due := zone.aligner.next_due()) is None:
            self._due.pop(zone.name, None)
        else:
            self._due[zone.name] = due
            self._soonest = due if self._soonest is None else min(due, self._soonest)


def _identity(view: ViewInfo) -> object:
    return view.name, view.zone, view.kind, view.events, view.fingerprint, view.layout
