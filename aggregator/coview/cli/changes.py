"""`coview changes`, `undo` and `redo`."""

import json
from typing import Annotated

import typer

from coview.cli.connect import running
from coview.cli.options import Json
from coview.cli.times import shown
from coview.outputs.tables import make_console, table
from coview_shared.options import Home

Key = Annotated[str | None, typer.Argument(metavar="CHANGE", help="An id from `coview changes`.")]
OneZone = Annotated[str | None, typer.Option("--zone", help="Only this zone.")]


def changes(zone: OneZone = None, as_json: Json = False, home: Home = None) -> None:
    """List the running aggregator's changes that can be undone or redone."""
    found = running(home).changes(zone)
    if as_json:
        print(json.dumps([change.model_dump() for change in found]))
    elif found:
        rows = [(c.id, c.zone, shown(c.time), c.what, "undone" * c.undone) for c in found]
        make_console().print(table(("change", "zone", "made", "what", "state"), rows))
    else:
        print("None since the aggregator started.")


def undo(change: Key = None, zone: OneZone = None, home: Home = None) -> None:
    """Take back a teaching, import, renaming or forgetting: the one named, or else the last."""
    report = running(home).undo(zone, change)
    print(f"Undid {report.what} in {report.zone} (change {report.change}).")


def redo(change: Key = None, zone: OneZone = None, home: Home = None) -> None:
    """Make an undone change again: the one named, or else the one last undone."""
    report = running(home).redo(zone, change)
    print(f"Redid {report.what} in {report.zone} (change {report.change}).")
