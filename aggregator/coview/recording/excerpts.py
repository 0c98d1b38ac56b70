"""Reads parts of a recording without the cost of replaying it all."""

import contextlib
import logging
from itertools import pairwise
from pathlib import Path

import msgpack
from pydantic import TypeAdapter

from coview.recording.lead_in import LeadIn
from coview.recording.survey import Survey
from coview.types.entries import Clock, Restored, Resumed, Revised, Started
from coview.types.reports import Timeline
from coview.types.requests import pick_zone
from coview.types.results import Result
from coview.zone.core import Core
from coview.zone.lessons import Lesson
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import SECOND, decode
from coview_shared.names import EMPTY
from coview_shared.recording import RESULT, CutShort

_RESULTS = TypeAdapter(list[Result])
_STANDSTILL = 2.0  # seconds; the clock is noted four times in one

log = logging.getLogger(__name__)


def timeline(path: Path) -> Timeline:
    """Up to any damage, which is logged. A cut is not, as the file may still be growing."""
    survey, clocked, results = Survey(path), [], []
    for record, _ in survey.walk():
        if record.topic == RESULT:
            results.append(record.data)
        elif record.topic in ("clock", "started"):
            clocked.append(record.time)
    if not clocked:
        raise InputError(f"{path}: holds no messages")
    if survey.damage and not isinstance(survey.damage, CutShort):
        log.warning("%s", survey.damage)
    try:
        changes = _RESULTS.validate_python([msgpack.unpackb(data) for data in results])
    except (ValueError, msgpack.UnpackException):
        raise InputError(f"{path}: its results are damaged") from None
    times = [(time + survey.offset) / SECOND for time in clocked]
    gaps = [(a, b) for a, b in pairwise(times) if b - a > _STANDSTILL]
    return Timeline(start=times[0], end=times[-1], results=changes, gaps=gaps)


def recorded_lesson(path: Path, zone: str | None, label: str, start: float, end: float) -> Restored:
    """The examples of a span, whose times are those of results."""
    if end <= start:
        raise InputError("the span must end after it starts")
    core, lesson, begun, lead_in = None, None, False, LeadIn()
    survey = Survey(path)
    for record, entry in survey.walk():
        if isinstance(entry, Started) and not survey.by_node:
            core = Core(entry, record.time)
        elif not core:
            raise InputError(f"{path}: does not begin with the aggregator's settings")
        elif isinstance(entry, Revised) and entry.kind:
            core.feed(Revised(zone=entry.zone, kind=entry.kind), record.time)
        elif lesson and isinstance(entry, bytes | Clock):
            with contextlib.suppress(ProtocolError):
                core.feed(entry, record.time)
            core.take_steps()
            if not begun and (zone in core.zones or (zone is None and core.zones)):
                core.zones[pick_zone(zone, core.zones)].lessons.begin(lesson)
                begun = True
            if lesson.completed is not None:
                break
        elif isinstance(entry, bytes | Resumed):
            for time, data in (
                [(record.time, entry)] if isinstance(entry, bytes) else entry.messages
            ):
                with contextlib.suppress(ProtocolError):
                    lead_in.note(time, data, decode(data))
        elif isinstance(entry, Clock) and record.time + entry.offset > (start - 2) * SECOND:
            core.feed(lead_in.entry(), record.time)
            core.feed(entry, record.time)
            first, last = (round(time * SECOND) - entry.offset for time in (start, end))
            lesson = Lesson(label, first, last)
    if not (core and lesson and core.zones):
        cause = str(survey.damage).removeprefix(f"{path}: ") if survey.damage else ""
        raise InputError(f"{path.name}: that span is after its end{cause and f', as {cause}'}")
    chosen = core.zones[pick_zone(zone, core.zones)]
    if label == EMPTY and chosen.settings.kind == "objects":
        raise InputError(
            "the empty scene cannot be taught from a recording, which holds no pictures"
        )
    if not (examples := lesson.examples(chosen.views, core.ingest.offset)):
        raise InputError(f"{path.name}: no view saw or heard anything in that span")
    return Restored(zone=chosen.name, views=tuple(chosen.views.values()), examples=tuple(examples))
