"""Results on standard output: as JSON, as a live panel, or as a line for each change."""

import json
import logging
import sys
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal, Self

from rich.console import Group
from rich.live import Live
from rich.text import Text

from coview.outputs.tables import answer_panel, headline, make_console
from coview.types.explanations import Explanation
from coview.types.results import Result, Visit
from coview_shared.errors import InputError

Style = Literal["text", "results", "visits", "alerts"]
Explain = Callable[[Result], Explanation | None]

log = logging.getLogger(__name__)


def style_of(as_json: bool, visits: bool, alerts: bool = False, explain: bool = False) -> Style:
    if explain and not as_json:
        raise InputError("--explain adds to the results of --json, so give that too")
    if alerts and (as_json or visits):
        raise InputError("give only one of --json, --visits and --alerts")
    if alerts:
        return "alerts"
    if as_json and visits:
        raise InputError("give --json or --visits, not both. A result lists the visits that end.")
    return "results" if as_json else "visits" if visits else "text"


class Printer:
    def __init__(self, style: Style, live: bool = True) -> None:
        self._style, self._live = style, live
        self._latest: dict[str, Result] = {}
        self._caption = ""
        self._advised: set[tuple[str, str]] = set()
        console = make_console()
        self._panel = None
        if live and console.is_terminal and style == "text":
            self._panel = Live(
                console=console,
                get_renderable=self._render,
                refresh_per_second=8,
                redirect_stderr=sys.stderr.isatty(),
            )

    def __enter__(self) -> Self:
        if self._panel:
            self._panel.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._panel:
            self._panel.stop()

    def caption(self, text: str) -> None:
        if text != self._caption and not self._panel:
            log.info("%s", text)
        self._caption = text

    def show(self, results: Iterable[Result], explain: Explain | None = None) -> None:
        """A live reader gets them in one write."""
        for result in results:
            self._show(result, explain and explain(result))
        if self._live:
            sys.stdout.flush()

    def _show(self, result: Result, why: Explanation | None) -> None:
        before, self._latest[result.zone] = self._latest.get(result.zone), result
        if self._panel or self._style == "alerts":
            return
        if self._style == "results":
            more = {"explanation": why.model_dump()} if why else {}
            print(json.dumps(result.to_dict() | more))
        elif self._style == "visits":
            self.show_visits(result.visits)
        elif not before or (before.label, _trouble(before)) != (result.label, _trouble(result)):
            line = (
                f"{clock_time(result.time)}  {result.zone}  {headline(result)}  {_trouble(result)}"
            )
            print(line.rstrip())
        for crossing in result.crossings if self._style == "text" else ():
            what = f"{crossing.label or 'something'} crossed {crossing.line}, {crossing.direction}"
            print(f"{clock_time(crossing.time)}  {result.zone}  {what}")
        if self._live and result.advice and (result.zone, result.advice) not in self._advised:
            self._advised.add((result.zone, result.advice))
            log.info("%s: %s", result.zone, result.advice)

    def show_visits(self, visits: Iterable[Visit]) -> None:
        for visit in visits if self._style == "visits" else ():
            print(visit.to_json(), flush=self._live)

    def _render(self) -> Group:
        panels = [answer_panel(result) for _, result in sorted(self._latest.copy().items())]
        return Group(
            Text(self._caption, "bold cyan"), *(panels or [Group(Text("Waiting for a node..."))])
        )


def clock_time(time: float) -> str:
    """The time of day for Unix time, and seconds for media time."""
    return f"{datetime.fromtimestamp(time):%H:%M:%S.%f}"[:-5] if time > 1e9 else f"{time:8.1f} s"


def _trouble(result: Result) -> str:
    return ", ".join(
        f"{name} {v.state}" for name, v in sorted(result.views.items()) if v.state != "clean"
    )
