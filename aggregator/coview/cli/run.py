"""`coview serve` and `coview up`."""

import gc
import logging
import os
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coview.cli.options import Explain, Json, Kinds, Record, Visits
from coview.outputs.relay import relayed_stderr
from coview_shared.configure import configure, split_arguments
from coview_shared.errors import InputError
from coview_shared.options import Changes, Home
from coview_shared.settings import Settings
from coview_shared.watchdog import Watchdog

if TYPE_CHECKING:
    from coview.app.aggregator import Aggregator

log = logging.getLogger(__name__)


def serve(
    config: Annotated[
        Path | None, typer.Argument(metavar="CONFIG", help="A TOML file of settings.")
    ] = None,
    kinds: Kinds = None,
    changes: Changes = None,
    as_json: Json = False,
    record: Record = None,
    home: Home = None,
    visits: Visits = False,
    explain: Explain = False,
) -> None:
    """Run an aggregator for nodes that are started separately."""
    if config and "=" in str(config) and config.suffix.lower() != ".toml":
        raise InputError("serve takes no sources. Give them to `coview up` or `coview-node run`.")
    settings = configure(config, (), changes or (), kinds or (), home, os.environ)
    _run(settings, as_json, visits, explain, record, with_node=False)


def up(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="[CONFIG] NAME=SOURCE...", help="Such as cam=camera:0. CONFIG is a .toml file."
        ),
    ],
    kinds: Kinds = None,
    changes: Changes = None,
    as_json: Json = False,
    record: Record = None,
    home: Home = None,
    visits: Visits = False,
    explain: Explain = False,
) -> None:
    """Run an aggregator, and a node for this machine's sources.

    SOURCE is camera:0, mic:default, mic:PART-OF-NAME, an RTSP or HTTP address, a file, or a
    folder of pictures.
    """
    settings = configure(*split_arguments(arguments), changes or (), kinds or (), home, os.environ)
    if not settings.views:
        raise InputError("give at least one NAME=SOURCE, such as cam=camera:0")
    for zone in sorted(settings.zones.keys() - {view.zone for view in settings.views.values()}):
        log.warning("no view here is in zone %s. Place one with --set VIEW.zone=%s.", zone, zone)
    _run(settings, as_json, visits, explain, record, with_node=True)


def _addresses(aggregator: "Aggregator", settings: Settings) -> str:
    """A token is shown only to a person at a terminal, and so stays out of logs."""
    url, token = aggregator.access.public_url, aggregator.access.token
    if token:
        url += (
            f"/#token={token}"
            if sys.stderr.isatty()
            else f" (its token is in {settings.home / 'token'})"
        )
    where = f"{settings.aggregator.host}, port {aggregator.service.gateway.ports.node_port}"
    return f"the console is at {url}; listening for nodes on {where}"


def _run(
    settings: Settings,
    as_json: bool,
    visits: bool,
    explain: bool,
    record: Path | None,
    with_node: bool,
) -> None:
    from coview.app.aggregator import running
    from coview.fleet.local_node import start_node
    from coview.outputs.terminal import Printer, style_of

    gc.freeze()  # the modules stay for good, so no collection need walk them
    watchdog, printer = Watchdog(), Printer(style_of(as_json, visits, explain=explain))
    with (
        suppress(KeyboardInterrupt),
        running(settings, record, printer.show_visits) as aggregator,
        relayed_stderr() as said,
        ExitStack() as child,
    ):
        log.info("%s", _addresses(aggregator, settings))
        start = partial(start_node, settings, aggregator.service, said)
        node = child.enter_context(start()) if with_node else None
        started = time.monotonic()
        with printer:
            while True:
                if aggregator.service.healthy:
                    watchdog.feed()
                printer.show(aggregator.results(0.1), aggregator.explain if explain else None)
                status = node.process.poll() if node else None
                if status in (0, 2):  # its files have ended, or it has said what is wrong
                    raise typer.Exit(status)
                if status is not None and time.monotonic() - started > 2:
                    log.warning("the node ended with status %d; starting it again", status)
                    child.close()
                    node = child.enter_context(start())
                    started = time.monotonic()
