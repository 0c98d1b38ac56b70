"""An aggregator's recordings and its nodes' own as one tape.

Each of the aggregator's files is a run, which gives the clock, the settings and the teaching. A
run is drawn out until the next begins, and the first also back to where the nodes' files begin.
"""

import heapq
import logging
import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from coview.recording.filling import Filling, Offer
from coview.recording.lead_in import LEAD_IN
from coview.recording.merging import check_apart
from coview.recording.node_clock import NodeClock
from coview.recording.records import heard
from coview.recording.survey import Survey
from coview.recording.tape import Tape, without_gaps
from coview.types.entries import Entry, Restored, Resumed, Skipped
from coview_shared.messages import SECOND, Content, Echo, Hello, Observation

_GRACE = 0.25  # of the deadline: more than a sound link takes, and still in time for the tick

Timed = tuple[int, Entry]

log = logging.getLogger(__name__)


class _Node:
    """A node's recording, which is read once and shared out among the runs."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self._offers = survey, self._read()
        self._next = next(self._offers, None)
        self._recent: deque[Offer] = deque()
        self._wholes: dict[tuple[int, int], Offer] = {}  # older, but "unchanged" may refer to them

    def take(self, clock: NodeClock, until: float, by: NodeClock) -> Iterator[Offer]:
        """What comes before a time on the clock `by`."""
        while (offer := self._next) and by(offer.own_time) < until:
            self._next = next(self._offers, None)
            self._recent.append(offer)
            while self._recent[0].own_time < offer.own_time - LEAD_IN:
                old = self._recent.popleft()
                if isinstance(seen := old.message, Observation) and seen.content is Content.NEW:
                    self._wholes[seen.boot, seen.view] = old
            yield offer._replace(time=clock(offer.own_time))

    def lead_in(self, clock: NodeClock, start: int) -> list[Offer]:
        """What the last run was given just before this one."""
        boots = {o.hello.boot for o in self._recent if clock(o.own_time) > start - LEAD_IN}
        offers = (
            offer._replace(time=clock(offer.own_time))
            for offer in (*sorted(self._wholes.values(), key=_time), *self._recent)
        )
        return [offer for offer in offers if offer.hello.boot in boots and offer.time < start]

    def _read(self) -> Iterator[Offer]:
        hellos, now = dict(self.survey.hellos), 0
        for time, entry in self.survey.entries():
            message, now = heard(entry) if isinstance(entry, bytes) else None, max(now, time)
            if isinstance(message, Hello):
                hellos[message.boot] = message
            if isinstance(message, Hello | Observation) and message.boot in hellos:
                yield Offer(now, now, message, hellos[message.boot])


def joined_tape(runs: Sequence[Survey], nodes: Sequence[Survey]) -> Tape:
    check_apart(nodes)
    runs, nodes = _in_order(runs, nodes), sorted(nodes, key=lambda node: node.path)
    start, end = runs[0].start, runs[-1].end
    for node in nodes:
        log.info("%s is timed by %s", node.path, (clock := NodeClock(node, runs[0])).basis)
        start, end = min(start, clock(node.start)), max(end, NodeClock(node, runs[-1])(node.end))
    if early := runs[0].start - start:
        log.info("times count from %.1f s before %s begins", early / SECOND, runs[0].path)
    views = frozenset(name for survey in (*runs, *nodes) for _, name in survey.views)
    zones = frozenset(zone for survey in (*runs, *nodes) for zone in survey.zones)
    entries = without_gaps(_entries(runs, [_Node(node) for node in nodes], start), SECOND)
    return Tape(entries, start, max(0, end - start) / SECOND, views, zones)


def _in_order(runs: Sequence[Survey], nodes: Sequence[Survey]) -> Sequence[Survey]:
    """An aggregator may restart with its clock set back. A node that ran on knows the order."""
    for boot in (boot for node in nodes for boot in node.hellos):
        if all(boot in run.echoes for run in runs):
            return sorted(runs, key=lambda run: (run.echoes[boot][-1][1].stamp, run.start))
    return runs


def _entries(runs: Sequence[Survey], nodes: Sequence[_Node], start: int) -> Iterator[Timed]:
    supplied: Counter[int] = Counter()
    for run, following in zip_longest(runs, runs[1:]):
        yield from _run(run, start if run is runs[0] else run.start, following, nodes, supplied)
    for survey in (node.survey for node in nodes):
        count = sum(supplied[boot] for boot in survey.hellos)
        log.info("%s supplied %d observations that were missed or late", survey.path, count)


def _run(
    run: Survey, start: int, following: Survey | None, nodes: Sequence[_Node], count: Counter[int]
) -> Iterator[Timed]:
    assert run.settings
    deadline = min(
        zone.deadline for zone in (run.settings.every_zone, *run.settings.zones.values())
    )
    grace = round(_GRACE * deadline * SECOND)
    filling = Filling([boot for node in nodes for boot in node.survey.hellos], grace)
    clocks = [(node, NodeClock(node.survey, run)) for node in nodes]
    opening, lead_in, entries = _parts(run, start)

    recent = heapq.merge(*(node.lead_in(clock, start) for node, clock in clocks), key=_time)
    filled = tuple(
        (t, data) for t, data in filling.fill(lead_in, recent) if isinstance(data, bytes)
    )
    if filled:
        opening.insert(1, Resumed(messages=filled))
    yield from ((start, entry) for entry in opening)

    filling.supplied.clear()
    until = following.start - grace if following else math.inf
    offers = (n.take(clock, until, NodeClock(n.survey, following or run)) for n, clock in clocks)
    now = start
    for time, entry in filling.fill(entries, heapq.merge(*offers, key=_time)):
        if not isinstance(entry, Skipped):  # a replay has time for the ticks that the run had not
            yield (now := max(now, time)), entry
    count.update(filling.supplied)


def _parts(run: Survey, start: int) -> tuple[list[Entry], list[Timed], Iterator[Timed]]:
    """What the run knew at first, its messages from before `start`, and all the rest."""
    opening: list[Entry] = []
    messages: list[tuple[int, bytes]] = []
    entries = run.entries()
    for time, entry in entries:
        if time != run.start or isinstance(entry, bytes):
            entries = chain([(time, entry)], entries)
            break
        if isinstance(entry, Resumed):
            messages += entry.messages
        elif isinstance(entry, Restored) and start < run.start:
            opening.append(entry.model_copy(update={"progress": b""}))  # that visit is yet to come
        else:
            opening.append(entry)
    later = _introduced(messages, start)
    return opening, [each for each in messages if each[0] <= start], chain(later, entries)


def _introduced(messages: Sequence[tuple[int, bytes]], start: int) -> Iterator[Timed]:
    """A lead-in's messages after `start`. Its hellos may be so old that the core forgets them."""
    hellos: dict[int, bytes] = {}
    for time, data in messages:
        if isinstance(message := heard(data), Hello):
            hellos[message.boot] = data
        elif time > start and isinstance(message, Echo) and message.boot in hellos:
            yield time, hellos.pop(message.boot)
        if time > start:
            yield time, data


def _time(offer: Offer) -> int:
    return offer.time
