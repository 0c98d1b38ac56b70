"""`coview replay`."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coview.cli.options import Explain, Json, Kinds, Record, Visits
from coview.cli.outputs import PLOTS, VIDEOS, check_outputs
from coview.cli.progress import progress
from coview.cli.tapes import TRUTH, Examples, Inputs, Labels, Only, TeachFolder, open_player
from coview.replay.pacing import Pace
from coview.replay.timeline_plot import TimelinePlot
from coview.replay.video import Video
from coview.types.results import Result
from coview_shared.errors import InputError
from coview_shared.extras import advice_on_missing
from coview_shared.files import new_file
from coview_shared.messages import SECOND
from coview_shared.options import Changes
from coview_shared.wording import counted

if TYPE_CHECKING:
    from coview.evaluation.scoring import Score
    from coview.evaluation.visit_scoring import VisitScore
    from coview.outputs.terminal import Printer, Style
    from coview.replay.player import Ending, Player

log = logging.getLogger(__name__)


def replay(
    arguments: Inputs,
    labels: Labels = None,
    truth: Annotated[Path | None, typer.Option(help=TRUTH)] = None,
    examples: Examples = None,
    teach_folder: TeachFolder = None,
    only: Only = None,
    speed: Annotated[
        float | None, typer.Option(min=0.01, help="1 is real time.", show_default="full")
    ] = None,
    kinds: Kinds = None,
    changes: Changes = None,
    as_json: Json = False,
    record: Record = None,
    visits: Visits = False,
    explain: Explain = False,
    alerts: Annotated[
        bool, typer.Option("--alerts", help="Print a line of JSON for each alert. None is sent.")
    ] = False,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE.mp4", help="Draw what it saw in this new video.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="Draw the timeline in this new PNG, SVG or PDF."),
    ] = None,
) -> None:
    """Recognise things in recordings, or in video and sound files.

    What was taught live is neither used nor changed, so give --labels or --examples with files.
    """
    from coview.outputs.terminal import style_of
    from coview_shared.recording import Recorder

    style = style_of(as_json, visits, alerts, explain)
    check_outputs(video=(video, VIDEOS), plot=(plot, PLOTS))
    if plot and (advice := advice_on_missing("plot")):
        raise InputError(f"--plot {advice}")
    with ExitStack() as stack:
        player, true_spans = open_player(
            stack, arguments, labels, truth, examples, only, kinds, changes, teach_folder
        )

        from coview.evaluation.scoring import Score
        from coview.replay.alerts import AlertPrinter
        from coview.replay.shares import workers_for
        from coview.zone.advice import left_out

        player.recorder = stack.enter_context(closing(Recorder(record))) if record else None
        score = Score(true_spans, player.tape.origin / SECOND, strangers=True)
        if video and not (player.tape.origin == 0 and player.changes and player.changes.views):
            raise InputError("--video: a recording holds no frames. Give the files, as NAME=FILE.")
        film, chart = Video(), TimelinePlot(player.tape.origin / SECOND)
        stack.enter_context(film)
        takers = [*[film.add] * bool(video), *[chart.add] * bool(plot)]
        rules = player.changes.alerts if player.changes else {}
        if alerter := AlertPrinter(player, rules) if alerts else None:
            takers.append(alerter.add)
        if not (truth or speed or record or takers or explain) and (workers := workers_for(player)):
            zones = _play_in_shares(player, workers, style).zones
        else:
            _play(
                player,
                score,
                speed,
                style,
                quiet=bool(truth and not speed and style == "text"),
                takers=takers,
                explain=explain,
            )
            zones = player.ending().zones
        if alerter:
            alerter.warn_of_misfits()
        if plot:
            with new_file(plot) as file:
                file.write(chart.drawn(player.unfinished_visits(), plot.suffix.lower()[1:]))
        if video and player.changes:
            with progress("drawing seconds of video") as show:
                total = round(player.tape.seconds or 0)
                film.write(video, player.changes, only or (), lambda at: show(round(at), total))
    if not any(zone.examples for zone in zones.values()):
        log.info("Nothing was taught. Give --labels FILE, with the columns start,end,label.")
    for name, zone in zones.items():
        if zone.retired:
            log.warning("%s: %s", name, left_out(zone.retired))
    if truth:
        score.finish(player.taught)
        score.warn_of_untaught(truth)
        of_visits = score.of_visits(player.taught, player.unfinished_visits(), player.core.zones)
        _print_score(score, of_visits, stderr=style != "text")


@contextmanager
def _printing(
    player: "Player", style: "Style", live: bool
) -> Iterator[tuple["Printer", Callable[[int], None]]]:
    """Also gives a function that shows how far a tick is through the tape."""
    from rich.progress import Progress

    from coview.outputs.tables import make_console
    from coview.outputs.terminal import Printer

    console, tape = make_console(stderr=True), player.tape
    with Printer(style, live) as printer:
        if live or not console.is_terminal:
            yield printer, lambda tick: None
            return
        with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            task = bar.add_task("Replaying", total=tape.seconds)
            yield printer, lambda tick: bar.update(task, completed=(tick - tape.origin) / SECOND)


def _play(
    player: "Player",
    score: "Score",
    speed: float | None,
    style: "Style",
    quiet: bool,
    takers: Sequence[Callable[[Result], None]],
    explain: bool,
) -> None:
    with _printing(player, style, live=bool(speed)) as (printer, reached), ExitStack() as stack:
        steps, pace = player.play(), Pace(speed or 1)
        if speed:
            from coview.app.showing import Showing

            steps = (showing := Showing(player)).play()
            steps = chain(list(islice(steps, 1)), steps)  # there is a core to show only after this
            log.info("the console is at %s", stack.enter_context(showing.served()))
        began = time.monotonic()
        for moment, result in steps:
            if speed:
                period = player.core.ingest.feeds[result.zone].aligner.period
                due = began + pace.due(moment.tick, period, player.core)
                time.sleep(max(0, due - time.monotonic()))
            reached(moment.tick)
            zone = player.core.zones[result.zone]
            if not quiet:
                printer.show([result], zone.explain if explain else None)
            for take in takers:
                take(result)
            score.add(result, zone)
        printer.show_visits(player.unfinished_visits())


def _play_in_shares(player: "Player", workers: int, style: "Style") -> "Ending":
    from coview.replay.shares import Shares

    shares = Shares(player, workers)
    with _printing(player, style, live=False) as (printer, reached):
        for tick, result in shares.play():
            reached(tick)
            printer.show([result])
        printer.show_visits(shares.ending().visits)
    return shares.ending()


def _print_score(score: "Score", visits: "VisitScore", stderr: bool) -> None:
    from coview.outputs.tables import make_console, table

    console = make_console(stderr)
    if score.scored:
        console.print(
            f"Accuracy {score.right / score.scored:.1%}: "
            f"{score.right} of {counted(score.scored, 'tick')}. "
            f"Null, which counts as wrong: {score.null}."
        )
        truths = sorted({truth for truth, _ in score.confusion})
        answers = sorted({*truths, *(answer for _, answer in score.confusion if answer)})
        rows = [(t, *(score.confusion[t, a] for a in (*answers, None))) for t in truths]
        console.print(table(("truth \\ answer", *answers, "(null)"), rows))
    else:
        console.print("No tick could be scored.")
    console.print(
        f"Left out: {counted(score.taught, 'tick that was', 'ticks that were')} taught, "
        f"and {score.too_early} from before their class was."
    )
    if visits.seconds:
        console.print(
            f"Visits: {visits.found} of {counted(visits.things, 'thing')} found, "
            f"and {visits.right} of them with just one visit and the right label. "
            f"Missed: {visits.missed}. "
            f"Split: {visits.split}. Merged: {visits.merged}. False alarms: {visits.false}, "
            f"or {3600 * visits.false / visits.seconds:.1f} an hour."
        )
