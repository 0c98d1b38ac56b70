"""Between the core's entries and a recording's records."""

import contextlib

import msgpack
from pydantic import ValidationError

from coview.types.entries import Clock, Entry, Restored, Resumed, Revised, Skipped, Started, Tuned
from coview_shared.errors import InputError, ProtocolError, first_fault
from coview_shared.messages import SECOND, Message, decode
from coview_shared.recording import WIRE, Record

REMIND = 30 * SECOND  # of silence, after which the core may soon forget a node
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


def heard(data: bytes) -> Message | None:
    """None for a message that the core would refuse."""
    with contextlib.suppress(ProtocolError):
        return decode(data)
    return None
