"""`coview replay`."""

import logging
import os
import sys
import time
from collections.abc import Collection
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coview.cli.options import Json, Kinds, Record
from coview_shared.configure import configure, nearest, split_arguments
from coview_shared.errors import InputError
from coview_shared.messages import SECOND
from coview_shared.options import Changes

if TYPE_CHECKING:
    from coview.replay.player import Player
    from coview.replay.scoring import Score

_OF_ZONES = ("zones.", "every_zone.")

log = logging.getLogger(__name__)


def replay(
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="INPUT", help="RECORDING.mcap..., or [CONFIG] NAME=FILE..."),
    ],
    labels: Annotated[Path | None, typer.Option(help="CSV of start,end,label to teach.")] = None,
    truth: Annotated[
        Path | None, typer.Option(help="CSV of start,end,label to score against.")
    ] = None,
    examples: Annotated[Path | None, typer.Option(help="Start from this store's examples.")] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="VIEW", help="Use just these views.")
    ] = None,
    speed: Annotated[
        float | None, typer.Option(min=0.01, help="1 is real time.", show_default="full")
    ] = None,
    kinds: Kinds = None,
    changes: Changes = None,
    as_json: Json = False,
    record: Record = None,
) -> None:
    """Recognise things in recordings, or in video and sound files.

    What was taught live is neither used nor changed, so give --labels or --examples with files.
    """
    from coview.replay.media import media_tape
    from coview.replay.recordings import recording_tape
    from coview.replay.spans import read_spans
    from coview.store import Store
    from coview_shared.recording import Recorder

    config, words = split_arguments(arguments)
    recordings = [Path(word) for word in words if "=" not in word or os.path.isfile(word)]  # noqa: PTH113
    if 0 < len(recordings) < len(words):
        raise InputError(f"{recordings[0]}: give either recordings, or NAME=FILE for every file")
    if recordings and (fixed := [c for c in changes or () if not c.startswith(_OF_ZONES)]):
        raise InputError(
            f"--set {fixed[0].partition('=')[0]}: a recording holds descriptors, "
            "so only zones.ZONE.KEY and every_zone.KEY can be changed"
        )
    settings = configure(config, () if recordings else words, changes or (), kinds or ())
    if not (recordings or settings.views):
        raise InputError("give a recording, or at least one NAME=FILE")
    with ExitStack() as stack:
        tape, zones = (
            recording_tape(recordings)
            if recordings
            else (None, {v.zone for v in settings.views.values()})
        )
        in_file = configure(config).zones  # it may describe more than is replayed
        _check_names("zone", settings.zones.keys() - in_file.keys(), zones)
        _check_names("view", only or (), tape.views if tape else settings.views)
        spans = read_spans(labels, zones or {"default"}) if labels else []
        true_spans = read_spans(truth, zones or {"default"}) if truth else []
        known = []
        if examples:
            with closing(Store(examples, read_only=True)) as store:
                known = [store.restore(zone) for zone in store.zones() if zone in zones]
            if not any(restored.examples for restored in known):
                raise InputError(f"{examples}: has no examples for zone {', '.join(sorted(zones))}")
        tape = tape or stack.enter_context(media_tape(settings, spans))

        # These take a while to load, in which the nodes are already at work.
        from coview.replay.player import Player
        from coview.replay.scoring import Score

        recorder = stack.enter_context(closing(Recorder(record))) if record else None
        player = Player(tape, spans, known, settings, only or (), recorder)
        score = Score(true_spans, tape.origin / SECOND)
        _play(player, score, speed, as_json, quiet=bool(truth and not speed and not as_json))
    if not any(zone.examples for zone in player.core.zones.values()):
        log.info("Nothing was taught. Give --labels FILE, with the columns start,end,label.")
    if truth:
        score.finish(player.taught)
        for label in sorted(score.never_taught):
            log.warning("%s: %r was never taught, so its ticks are left out", truth, label)
        _print_score(score, stderr=as_json)


def _check_names(what: str, given: Collection[str], known: Collection[str]) -> None:
    for name in sorted(given):
        if name not in known:
            raise InputError(f"no {what} is named {name!r}. {nearest(name, known)}")


def _play(
    player: "Player", score: "Score", speed: float | None, as_json: bool, quiet: bool
) -> None:
    from rich.progress import Progress

    from coview.outputs.tables import make_console
    from coview.outputs.terminal import Printer

    console = make_console(stderr=True)
    hidden = bool(speed) or not console.is_terminal
    progress = Progress(
        console=console, transient=True, disable=hidden, redirect_stdout=sys.stdout.isatty()
    )
    with ExitStack() as stack:
        printer = stack.enter_context(Printer(as_json, live=bool(speed)))
        if not hidden:
            stack.enter_context(progress)
        task, began = progress.add_task("Replaying", total=player.tape.seconds), time.monotonic()
        for moment, result in player.play():
            position = (moment.tick - player.tape.origin) / SECOND
            if speed:
                time.sleep(max(0, began + position / speed - time.monotonic()))
            elif not hidden:
                progress.update(task, completed=position)
            if not quiet:
                printer.show(result)
            score.add(result, player.core.zones[result.zone])


def _print_score(score: "Score", stderr: bool) -> None:
    from coview.outputs.tables import make_console, table

    console = make_console(stderr)
    if score.scored:
        console.print(
            f"Accuracy {score.right / score.scored:.1%}: {score.right} of {score.scored} ticks. "
            f"Null, which counts as wrong: {score.null}."
        )
        truths = sorted({truth for truth, _ in score.confusion})
        answers = sorted({*truths, *(answer for _, answer in score.confusion if answer)})
        rows = [(t, *(score.confusion[t, a] for a in (*answers, None))) for t in truths]
        console.print(table(("truth \\ answer", *answers, "(null)"), rows))
    else:
        console.print("No tick could be scored.")
    console.print(
        f"Left out: {score.taught} ticks that were taught, "
        f"and {score.too_early} from before their class was."
    )
