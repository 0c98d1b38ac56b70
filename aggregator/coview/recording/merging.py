"""Nodes' own recordings as one tape, as if an aggregator had heard them all."""

import heapq
import logging
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from coview.recording.node_clock import NodeClock
from coview.recording.records import REMIND, heard
from coview.recording.survey import Survey
from coview.recording.tape import Tape, clocked
from coview.types.entries import Entry, Started
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Echo, Hello, Observation, encode
from coview_shared.settings import ZoneSettings

log = logging.getLogger(__name__)


def merged_tape(surveys: Sequence[Survey]) -> Tape:
    timed = [(survey, NodeClock(survey)) for survey in surveys]
    timed.sort(key=lambda each: (each[1](each[0].start), each[0].path))
    check_apart(surveys)
    start = min(clock(survey.start) for survey, clock in timed)
    end = max(clock(survey.end) for survey, clock in timed)
    opening: list[tuple[int, Entry]] = [(start, _settings([survey for survey, _ in timed]))]
    for survey, clock in timed:
        log.info("%s is timed by %s", survey.path, clock.basis)
    merged = heapq.merge(*(_messages(*each) for each in timed), key=lambda entry: entry[0])
    views = frozenset(name for survey in surveys for _, name in survey.views)
    zones = frozenset(zone for survey in surveys for zone in survey.zones)
    return Tape(chain(opening, clocked(merged)), start, (end - start) / SECOND, views, zones)


def check_apart(surveys: Sequence[Survey]) -> None:
    """No view may be in two nodes' recordings at once."""
    timed = [(survey, NodeClock(survey)) for survey in surveys]
    timed.sort(key=lambda each: each[1](each[0].start))
    for (first, first_clock), (second, second_clock) in combinations(timed, 2):
        both = first.views.keys() & second.views.keys()
        if both and second_clock(second.start) < first_clock(first.end) - SECOND:
            raise InputError(
                f"{first.path} and {second.path} both hold the view {min(both)[1]!r} "
                "at the same time. Replay one of them."
            )


def _settings(surveys: Sequence[Survey]) -> Started:
    """A zone has its first node's settings, and the kind that its views last described it as."""
    zones: dict[str, ZoneSettings] = {}
    for survey in surveys:
        assert survey.settings
        for (zone, _), view in survey.views.items():
            own = survey.settings.zones.get(zone, survey.settings.every_zone)
            kind = zones.setdefault(zone, own.model_copy(update={"kind": view.kind})).kind
            if kind != view.kind:
                raise InputError(
                    f"{survey.path}: it has zone {zone} as {view.kind}, and another file as {kind}"
                )
    return Started(every_zone=ZoneSettings(), zones=zones)


def _messages(survey: Survey, clock: NodeClock) -> Iterator[tuple[int, bytes]]:
    """Stamps are put on the shared clock, which an instant echo then says that the node has."""
    hellos, now = dict(survey.hellos), clock(survey.start)
    last: dict[int, int] = {}
    for time, data in survey.entries():
        message = heard(data) if isinstance(data, bytes) else None
        if not isinstance(message, Hello | Observation) or message.boot not in hellos:
            continue
        now, boot = max(now, clock(time)), message.boot
        if isinstance(message, Hello):
            hellos[boot] = message
        if isinstance(message, Hello) or boot not in last or now - last[boot] > REMIND:
            yield now, encode(hellos[boot])
            yield now, encode(Echo(boot=boot, sent=now, stamp=now))
        last[boot] = now
        if isinstance(message, Observation):
            yield now, encode(message.model_copy(update={"stamp": clock(message.stamp)}))
