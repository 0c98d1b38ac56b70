"""`coview demo`."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coview.outputs.tables import make_console, table
from coview.teaching.store import FILE_NAME, Store
from coview.types.reports import TeachReport
from coview.types.requests import Teach
from coview_shared.configure import configure
from coview_shared.demo_script import LEAD, SHORTEST, DemoVisit, script, write_cue
from coview_shared.errors import InputError
from coview_shared.messages import SECOND
from coview_shared.names import DEFAULT_ZONE, EMPTY

if TYPE_CHECKING:
    from coview.app.aggregator import Aggregator

_VIEWS = ("left", "right", "mic")
_START_UP, _WIND_DOWN = 3.0, 1.5  # seconds, as a rule
_PATIENCE = 60.0  # seconds for the nodes to start on a slow machine
_SETTLE = 0.6  # seconds of each visit before its sound has been heard out
_CAPTIONS = {
    "teach": "Teaching: {}",
    "watch": "Recognising. On the table: {}",
    "cover": "The left camera is covered. On the table: {}",
    "kill": "The right camera's node is killed. On the table: {}",
}
_ACTS = {"watch": "all well", "cover": "left covered", "kill": "right killed"}


def demo(
    seconds: Annotated[
        float,
        typer.Option(
            min=1,
            max=3600,
            help="Stop after this long. All of it fits in 16; a slow start may add to that.",
        ),
    ] = 45,
) -> None:
    """Watch Coview learn, and keep answering as sensors fail.

    The scene is simulated, so it needs no camera, microphone or network.
    """
    ends = time.monotonic() + seconds - _WIND_DOWN
    from coview.app.aggregator import running

    console = make_console()
    console.print(
        "This scene is simulated: the table is drawn and the sounds are synthesised.\n"
        "The three nodes are real processes, and send their descriptors over ZeroMQ."
    )
    whole = seconds >= _START_UP + SHORTEST + _WIND_DOWN
    with tempfile.TemporaryDirectory(prefix="coview-demo-") as folder:
        ports = [f"aggregator.{name}_port=0" for name in ("node", "observation", "http", "results")]
        recording = Path(folder) / "demo.mcap"
        with closing(Store(Path(folder) / FILE_NAME)) as store:
            store.set_fact(DEFAULT_ZONE, "guide", "over")  # the demo does its own teaching
        with running(configure(changes=ports, home=Path(folder)), recording) as aggregator:
            console.print(f"Watch it in the console: {aggregator.access.url}")
            opens, length = _perform(aggregator, Path(folder), ends, whole)
        if not whole:
            console.print("\nThat was too short to score. Try --seconds 16 or more.")
            return
        visits = script(length)
        origin = opens + aggregator.service.epoch / SECOND
        rows = [("all together", *_accuracies(recording, visits, origin, ()))]
        rows += [
            (f"{view} alone", *_accuracies(recording, visits, origin, [view])) for view in _VIEWS
        ]
    console.print(
        f"\nRight answers, of the ticks from {_SETTLE} s into each visit that was not taught:"
    )
    console.print(table(("views", *_ACTS.values(), "overall"), rows))
    console.print("\nNext, with your own camera: coview up cam=camera:0")


def _await_views(aggregator: "Aggregator", deadline: float) -> bool:
    while time.monotonic() < deadline:
        for result in aggregator.results(0.02):
            if sum(view.state != "missing" for view in result.views.values()) == len(_VIEWS):
                return True
    return False


def _perform(aggregator: "Aggregator", home: Path, ends: float, whole: bool) -> tuple[float, float]:
    """Returns the script's start and length. If `whole`, it may outlast `ends` to fit every act."""
    from coview.fleet.local_node import start_node
    from coview.outputs.terminal import Printer

    cue = home / "cue"
    lessons: list[Future[TeachReport]] = []
    background = None  # if that fails, the first frame serves as well
    with ExitStack() as stack:
        nodes = {}
        for view in _VIEWS:
            source = f"{view}=demo:{view},{cue}"
            settings = configure(sources=[source], changes=[f"node.name={view}"], home=home)
            node = start_node(settings, aggregator.service, subprocess.DEVNULL)
            nodes[view] = stack.enter_context(node)
        teaching = stack.enter_context(ThreadPoolExecutor())
        printer = stack.enter_context(Printer("text"))
        printer.caption("Starting the nodes")
        ready = _await_views(aggregator, time.monotonic() + _PATIENCE if whole else ends)
        if whole and not ready:
            raise InputError(f"the demo's nodes did not start within {_PATIENCE:g} s")
        opens = time.monotonic()
        length = max(SHORTEST, ends - opens)
        ends, visits = opens + length if whole else ends, script(length)
        write_cue(cue, opens, length)
        while (now := time.monotonic()) < ends:
            if not background and now - opens >= LEAD - 0.3:
                background = teaching.submit(
                    aggregator.teacher.teach, Teach(label=EMPTY, seconds=0.6, past=True)
                )
            if visits and now - opens >= visits[0].start:
                visit = visits.pop(0)
                printer.caption(_CAPTIONS[visit.act].format(visit.label))
                if visit.act == "teach" and now < opens + visit.end < ends:
                    request = Teach(label=visit.label, seconds=opens + visit.end - now)
                    lessons.append(teaching.submit(aggregator.teacher.teach, request))
                elif visit.act == "kill":
                    nodes["right"].process.kill()
            # The demo does its own teaching.
            printer.show(replace(result, advice="") for result in aggregator.results(0.02))
    if failures := [error for lesson in lessons if (error := lesson.exception())]:
        raise InputError(
            f"the demo's nodes did not keep up; is this machine very busy? ({failures[0]})"
        )
    return opens, length


def _accuracies(
    recording: Path, visits: list[DemoVisit], origin: float, only: Sequence[str]
) -> list[str]:
    """Replay the run with just these views."""
    from coview.recording.recordings import recording_tape
    from coview.replay.player import Player

    marks: dict[str, list[bool]] = {act: [] for act in _ACTS}
    for moment, result in Player(recording_tape([recording])[0], only=only).play():
        at = moment.time / SECOND - origin
        for visit in visits:
            if visit.act in marks and visit.start + _SETTLE <= at < visit.end:
                marks[visit.act].append(result.label == visit.label)
    columns = [*marks.values(), [mark for column in marks.values() for mark in column]]
    return [f"{sum(column) / len(column):.0%}" if column else "-" for column in columns]
