"""Recordings as a tape."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from coview.recording.merging import merged_tape
from coview.recording.survey import Survey, timed_entries
from coview.recording.tape import Tape
from coview.types.entries import Clock, Entry, Started
from coview_shared.errors import InputError
from coview_shared.messages import SECOND

_UNCLOCKED = 10 * SECOND  # far longer than an aggregator goes without noting the time


def recording_tape(paths: Sequence[Path]) -> tuple[Tape, set[str]]:
    """An aggregator's files play in turn, and nodes' together. Also returns their zones."""
    surveys = sorted((Survey(path).read() for path in paths), key=lambda s: (s.start, s.end))
    zones = {zone for survey in surveys for zone in survey.zones}
    if nodes := [survey for survey in surveys if survey.by_node]:
        if len(nodes) < len(surveys):
            raise InputError(
                f"{nodes[0].path}: a node's recording cannot be replayed with an aggregator's"
            )
        return merged_tape(nodes), zones
    start, end = surveys[0].start, max(survey.end for survey in surveys)
    entries = chain.from_iterable(_entries(survey.path) for survey in surveys)
    views = frozenset(name for survey in surveys for _, name in survey.views)
    return Tape(entries, start, (end - start) / SECOND, views, frozenset(zones)), zones


def _entries(path: Path) -> Iterator[tuple[int, Entry]]:
    """Only a clock entry makes the core skip a gap, and a damaged time may open one of years."""
    clocked, clock = 0, Clock()
    for time, entry in timed_entries(path):
        if isinstance(entry, Started | Clock):
            clocked, clock = time, entry if isinstance(entry, Clock) else Clock()
        elif time - clocked > _UNCLOCKED:
            clocked = time
            yield time, clock
        yield time, entry
