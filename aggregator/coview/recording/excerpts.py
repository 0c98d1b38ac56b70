"""Reads parts of a recording without the cost of replaying it all."""

import contextlib
from pathlib import Path

import msgpack
from pydantic import TypeAdapter

from coview.recording.lead_in import LeadIn
from coview.recording.records import from_record
from coview.types.entries import Clock, Restored, Resumed, Revised, Started
from coview.types.reports import Timeline
from coview.types.requests import pick_zone
from coview.types.results import Result
from coview.zone.core import Core
from coview.zone.lessons import Lesson
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import SECOND, decode
from coview_shared.names import EMPTY
from coview_shared.recording import RESULT, read_recording

_RESULTS = TypeAdapter(list[Result])


def timeline(path: Path) -> Timeline:
    times, results, offset = [], [], 0
    for record in read_recording(path, quiet=True):
        if record.topic == RESULT:
            results.append(record.data)
        elif record.topic in ("clock", "started"):
            offset = entry.offset if isinstance(entry := from_record(record), Clock) else offset
            times.append(record.time)
    if not times:
        raise InputError(f"{path}: holds no messages")
    try:
        changes = _RESULTS.validate_python([msgpack.unpackb(data) for data in results])
    except (ValueError, msgpack.UnpackException):
        raise InputError(f"{path}: its results are damaged") from None
    return Timeline(
        start=(times[0] + offset) / SECOND, end=(times[-1] + offset) / SECOND, results=changes
    )


def recorded_lesson(path: Path, zone: str | None, label: str, start: float, end: float) -> Restored:
    """The examples of a span, whose times are those of results."""
    if end <= start:
        raise InputError("the span must end after it starts")
    core, lesson, begun, lead_in = None, None, False, LeadIn()
    for record in read_recording(path, quiet=True):
        entry = from_record(record)
        if isinstance(entry, Started):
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
        raise InputError(f"{path.name}: that span is after its end")
    chosen = core.zones[pick_zone(zone, core.zones)]
    if label == EMPTY and chosen.settings.kind == "objects":
        raise InputError(
            "the empty scene cannot be taught from a recording, which holds no pictures"
        )
    if not (examples := lesson.examples(chosen.views, core.ingest.offset)):
        raise InputError(f"{path.name}: no view saw or heard anything in that span")
    return Restored(zone=chosen.name, views=tuple(chosen.views.values()), examples=tuple(examples))
