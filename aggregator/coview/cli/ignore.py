"""`coview ignore`."""

from typing import Annotated

import typer

from coview.cli.connect import connect
from coview.cli.options import ZoneName
from coview.types.requests import Ignore, checked
from coview_shared.options import Home


def ignore(
    label: Annotated[str, typer.Argument(metavar="CLASS")],
    off: Annotated[bool, typer.Option("--off", help="Stop ignoring it.")] = False,
    zone: ZoneName = None,
    home: Home = None,
) -> None:
    """Go on recognising a class, but make no visit or message of it."""
    request = checked(Ignore, label=label, ignored=not off, zone=zone)
    with connect(home) as connected:
        report = connected.change(request)
    print(f"{request.label} is {'no longer' if off else 'now'} ignored in {report.zone}.")
