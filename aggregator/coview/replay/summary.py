"""What a recording, store or export holds, as plain data."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from coview.recording.node_clock import NodeClock
from coview.recording.survey import Survey
from coview.teaching.store import Store
from coview.teaching.transfer import read_examples_file, unpack_examples
from coview.types.entries import Restored
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, ViewInfo
from coview_shared.recording import CutShort

Facts = dict[str, Any]


def summarise(path: Path) -> Facts:
    """The kind of file is told by its first bytes."""
    try:
        with path.open("rb") as file:
            opening = file.read(32)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not any(opening):
        raise InputError(f"{path}: it is blank from its start, as a power cut may leave it")
    if b"\x89MCAP".startswith(opening.rstrip(b"\0")[:5]):
        return _recording(path)
    if opening.startswith(b"SQLite format 3"):
        with closing(Store(path, read_only=True)) as store:
            return _examples("store", [store.restore(zone) for zone in store.zones()])
    if b"coview-examples" in opening:
        return _examples("export", [unpack_examples(read_examples_file(path))])
    raise InputError(f"{path}: not a Coview recording, store or export")


def _recording(path: Path) -> Facts:
    survey, state, problem = Survey(path).read(thorough=True), "whole", ""
    if survey.damage:
        state = "cut" if isinstance(survey.damage, CutShort) else "damaged"
        problem = str(survey.damage).removeprefix(f"{path}: ")
    start, end, basis = survey.start + survey.offset, survey.end + survey.offset, None
    if survey.probes or survey.walls:
        clock = NodeClock(survey)
        start, end, basis = clock(survey.start), clock(survey.end), clock.basis
    nodes = {(v.zone, v.name): hello.node for hello in survey.hellos.values() for v in hello.views}
    return {
        "file": "node recording" if survey.by_node else "recording",
        "state": state,
        "problem": problem,
        "start": start / SECOND,
        "end": end / SECOND,
        "clock": basis,
        "messages": survey.messages,
        "invalid": survey.invalid,
        "views": [
            _view(key[0], view)
            | {
                "node": nodes.get(key),
                "observations": survey.observed[key],
                "lost": survey.lost[key],
            }
            for key, view in sorted(survey.views.items())
        ],
        "classes": {zone: _counted(of.values()) for zone, of in sorted(survey.labels.items())},
    }


def _examples(kind: str, zones: list[Restored]) -> Facts:
    return {
        "file": kind,
        "views": [_view(known.zone, view) for known in zones for view in known.views],
        "classes": {known.zone: _counted(e.label for e in known.examples) for known in zones},
    }


def _view(zone: str, view: ViewInfo) -> Facts:
    return {"zone": zone, "kind": view.kind, "view": view.name, "descriptor": view.layout.name}


def _counted(labels: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(labels).items()))
