"""One pass over a recording, to learn what it holds without playing it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgpack
from pydantic import ValidationError

from coview.recording.records import from_record
from coview.types.entries import Clock, Entry, Restored, Resumed, Revised, Started
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import SECOND, Frozen, Hello, Micros, Observation, ViewInfo, decode
from coview_shared.recording import NODE, PROBED, WALL, Record, read_recording

_LATEST = 2**57  # microseconds; dates end soon after
_DISORDER = 60 * SECOND  # a node's threads may write a little out of turn


class _Reading(Frozen):
    time: Micros


@dataclass
class Survey:
    """Times are the file's own. What `read` learnt before a fault stays."""

    path: Path
    by_node: bool = False
    settings: Started | None = None
    start: int = 0
    end: int = 0
    offset: int = 0  # from the file's times to those of results
    messages: int = 0
    hellos: dict[int, Hello] = field(default_factory=dict)  # each boot's first
    views: dict[tuple[str, str], ViewInfo] = field(default_factory=dict)  # by zone and name
    labels: dict[str, dict[int, str]] = field(default_factory=dict)  # of each zone's examples
    probes: list[tuple[int, int]] = field(default_factory=list)  # the node's time, and the other
    walls: list[tuple[int, int]] = field(default_factory=list)
    observed: Counter[tuple[str, str]] = field(default_factory=Counter)
    lost: Counter[tuple[str, str]] = field(default_factory=Counter)
    invalid: int = 0
    _sequences: dict[tuple[int, int], int] = field(default_factory=dict)

    @property
    def zones(self) -> set[str]:
        return {zone for zone, _ in self.views} | self.labels.keys()

    def read(self, thorough: bool = False) -> "Survey":
        """If `thorough`, it counts observations too, and a cut raises CutShort."""
        for record in read_recording(self.path, quiet=True, strict=thorough):
            try:
                self._note(record, thorough)
            except InputError as error:
                raise InputError(f"{self.path}: {error}") from None
        if not self.settings:
            raise InputError(f"{self.path}: holds no messages")
        return self

    def _note(self, record: Record, thorough: bool) -> None:
        entry = _entry(record)
        if not self.settings:
            if not isinstance(entry, Started):
                raise InputError("does not begin with the settings of an aggregator or a node")
            self.settings, self.by_node = entry, record.topic == NODE
            self.start = self.end = record.time
        if record.time < self.end - _DISORDER and not isinstance(entry, Started):
            raise InputError(f"damaged after {self.messages} messages: its time runs backwards")
        match entry:
            case _Reading():
                if entry.time >= _LATEST:
                    raise InputError(f"a damaged {record.topic!r} entry")
                (self.walls if record.topic == WALL else self.probes).append(
                    (record.time, entry.time)
                )
            case Clock():
                if not -_DISORDER < record.time + entry.offset < _LATEST:
                    raise InputError("a damaged 'clock' entry")
                self.offset = entry.offset
            case Restored():
                self.views |= {(entry.zone, view.name): view for view in entry.views}
                self.labels[entry.zone] = {e.id: e.label for e in entry.examples}
            case Revised():
                self._revise(entry)
            case Resumed():
                for _, data in entry.messages:
                    self._hear(data, thorough=False)
            case bytes():
                self._hear(entry, thorough)
        self.end, self.messages = record.time, self.messages + 1

    def _revise(self, change: Revised) -> None:
        if change.renamed and not change.to:
            raise InputError("a damaged 'revised' entry")
        labels = self.labels.setdefault(change.zone, {})
        labels |= {example.id: example.label for example in change.added}
        for key in change.removed:
            labels.pop(key, None)
        labels |= dict.fromkeys(labels.keys() & change.renamed, change.to or "")

    def _hear(self, data: bytes, thorough: bool) -> None:
        if not thorough and data[1:2] != b"\x01":  # only a hello is worth decoding
            return
        try:
            message = decode(data)
        except ProtocolError:
            self.invalid += 1
            return
        if isinstance(message, Hello):
            self.hellos.setdefault(message.boot, message)
            self.views |= {(view.zone, view.name): view for view in message.views}
        elif isinstance(message, Observation):
            with suppress(LookupError):  # its hello has not come
                view = self.hellos[message.boot].views[message.view]
                last = self._sequences.get((message.boot, message.view), message.sequence)
                self._sequences[message.boot, message.view] = message.sequence
                self.observed[view.zone, view.name] += 1
                self.lost[view.zone, view.name] += max(0, message.sequence - last - 1)


def timed_entries(path: Path) -> Iterator[tuple[int, Entry]]:
    """What a surveyed recording has for the core."""
    for record in read_recording(path):
        if (entry := from_record(record)) is not None:
            yield record.time, entry


def _entry(record: Record) -> Entry | _Reading | None:
    if record.topic not in (PROBED, WALL):
        return from_record(record._replace(topic="started") if record.topic == NODE else record)
    try:
        return _Reading.model_validate(msgpack.unpackb(record.data))
    except (ValidationError, ValueError, TypeError, msgpack.UnpackException):
        raise InputError(f"a damaged {record.topic!r} entry") from None
