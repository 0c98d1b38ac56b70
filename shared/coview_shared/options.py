"""Command-line options that both programs take."""

from pathlib import Path
from typing import Annotated

import typer

from coview_shared import __version__
from coview_shared.plain_help import PlainApp

Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="VIEW.KEY=VALUE", help="Any setting; also zones.ZONE.KEY=VALUE."),
]
Home = Annotated[
    Path | None,
    typer.Option(
        help="Folder for what is taught.", show_default="$COVIEW_HOME or ~/.local/share/coview"
    ),
]


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def make_app(summary: str) -> typer.Typer:
    app = PlainApp(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def options(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, help="Show the version.")
        ] = False,
    ) -> None: ...

    return app
