"""Recordings as a tape."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from coview.replay.tape import Tape
from coview.stream.entries import Entry, Restored, Started, from_record
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import SECOND, Hello, decode
from coview_shared.recording import read_recording


def recording_tape(paths: Sequence[Path]) -> tuple[Tape, set[str]]:
    """Play the files in order of time. Also returns their zones, from a first reading."""
    zones: set[str] = set()
    views: set[str] = set()
    spans = sorted((*_survey(path, zones, views), path) for path in paths)
    seconds = (max(end for _, end, _ in spans) - spans[0][0]) / SECOND
    entries = chain.from_iterable(_entries(path) for *_, path in spans)
    return Tape(entries, spans[0][0], seconds, frozenset(views)), zones


def _entries(path: Path, quiet: bool = False) -> Iterator[tuple[int, Entry]]:
    for record in read_recording(path, quiet):
        try:
            entry = from_record(record)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if entry is not None:
            yield record.time, entry


def _survey(path: Path, zones: set[str], views: set[str]) -> tuple[int, int]:
    start, end = None, 0
    for end, entry in _entries(path, quiet=True):
        if start is None and not isinstance(entry, Started):
            raise InputError(f"{path}: does not begin with the aggregator's settings")
        start = end if start is None else start
        if isinstance(entry, Restored):
            zones.add(entry.zone)
            views.update(view.name for view in entry.views)
        elif isinstance(entry, bytes) and entry[1:2] == b"\x01":  # only a hello is worth decoding
            with suppress(ProtocolError):
                if isinstance(hello := decode(entry), Hello):
                    zones.update(view.zone for view in hello.views)
                    views.update(view.name for view in hello.views)
    if start is None:
        raise InputError(f"{path}: holds no messages")
    return start, end
