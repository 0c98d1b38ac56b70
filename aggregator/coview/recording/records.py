"""Between the core's entries and a recording's records."""

import msgpack
from pydantic import ValidationError

from coview.types.entries import Clock, Entry, Restored, Resumed, Revised, Skipped, Started, Tuned
from coview_shared.errors import InputError, first_fault
from coview_shared.recording import WIRE, Record

_BY_TOPIC: dict[str, type[Started | Resumed | Restored | Revised | Tuned | Skipped | Clock]] = {
    kind.__name__.lower(): kind
    for kind in (Started, Resumed, Restored, Revised, Tuned, Skipped, Clock)
}


def to_record(time: int, entry: Entry) -> Record:
    if isinstance(entry, bytes):
        return Record(time, WIRE, entry)
    return Record(time, type(entry).__name__.lower(), msgpack.packb(entry.model_dump()))


def from_record(record: Record) -> Entry | None:
    """None for a topic that this version does not know."""
    if record.topic == WIRE:
        return record.data
    if record.topic not in _BY_TOPIC:
        return None
    try:
        return _BY_TOPIC[record.topic].model_validate(msgpack.unpackb(record.data))
    except ValidationError as error:
        raise InputError(f"a damaged {record.topic!r} entry: {first_fault(error)}") from None
    except (ValueError, TypeError, msgpack.UnpackException):
        raise InputError(f"a damaged {record.topic!r} entry") from None
