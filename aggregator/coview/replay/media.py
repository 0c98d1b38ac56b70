"""Media files as a tape. ZeroMQ drops what is late, so nodes write to pipes instead."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain

from coview.recording.tape import Tape, clocked
from coview.replay.few_warnings import FewWarnings
from coview.replay.spans import Span
from coview.types.entries import Entry, Restored, Started
from coview.types.examples import fingerprints
from coview_shared.frame_times import times_origin
from coview_shared.jobs import Job
from coview_shared.messages import SECOND, Echo, LearnEmpty, Learnt, Observation, decode, encode
from coview_shared.names import EMPTY
from coview_shared.node_output import node_output
from coview_shared.settings import Settings


@contextmanager
def media_tape(
    settings: Settings, spans: Sequence[Span], known: Sequence[Restored] = ()
) -> Iterator[Tape]:
    """Each view is described in the edition that its `known` examples were taught with."""
    taught = {
        name: prints
        for zone in known
        for name, prints in fingerprints(zone.examples).items()
        if name in settings.views and settings.views[name].zone == zone.zone
    }
    with ExitStack() as stack:
        outputs, origin = [], times_origin(settings.views.values())
        for boot, names in enumerate(settings.views_by_source()):
            job = _job(settings, names, spans, boot, origin).model_copy(update={"taught": taught})
            outputs.append(stack.enter_context(node_output("extract", job)))
        seconds = max([next(output) for output in outputs])
        opening: list[Entry] = [Started(every_zone=settings.every_zone, zones=settings.zones)]
        for boot, output in enumerate(outputs):
            # All files share one clock, which an instant echo says.
            opening += [next(output), encode(Echo(boot=boot, sent=0, stamp=0))]
        warnings = stack.enter_context(FewWarnings())
        merged = heapq.merge(
            *(_timed(output, spans, warnings) for output in outputs), key=lambda e: e[0]
        )
        entries = chain(((0, entry) for entry in opening), clocked(merged))
        zones = frozenset(view.zone for view in settings.views.values())
        yield Tape(entries, 0, seconds or None, frozenset(settings.views), zones)


def _job(
    settings: Settings, names: Sequence[str], spans: Sequence[Span], boot: int, origin: float
) -> Job:
    views = {name: settings.views[name] for name in names}
    empty = [
        LearnEmpty(
            request=index, view=name, start=round(span.start * SECOND), end=round(span.end * SECOND)
        )
        for index, span in enumerate(spans)
        for name, view in views.items()
        if (span.label, span.zone) == (EMPTY, view.zone)
        and settings.zone(view.zone).kind == "objects"
    ]
    node = settings.node.model_copy(update={"name": "replay"})
    return Job(
        settings=settings.model_copy(update={"views": views, "node": node}),
        boot=boot,
        origin=origin,
        empty=tuple(sorted(empty, key=lambda order: order.end)),
    )


def _timed(
    messages: Iterator[bytes], spans: Sequence[Span], warnings: FewWarnings
) -> Iterator[tuple[int, bytes]]:
    """A message arrives the moment that it could have been made."""
    time = 0
    for data in messages:
        message = decode(data)
        if isinstance(message, Observation):
            time = max(time, message.stamp)
            yield time, data
        elif isinstance(message, Learnt) and message.problem:
            what = f"{message.view} did not learn the empty scene: {message.problem}"
            warnings.warn(spans[message.request].origin, what)
