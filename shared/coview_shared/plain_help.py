"""Help pages that say what to type, where Typer would show Python's types."""

import re
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand
from typer.models import CommandFunctionType

_TYPE = re.compile(r"<(.+)>")
_PLACEHOLDERS = {"str": "TEXT", "int": "N", "float": "NUMBER"}


class PlainApp(typer.Typer):
    """Every command that is added to it gets a plain help page."""

    def command(
        self, name: str | None = None, **options: Any
    ) -> Callable[[CommandFunctionType], CommandFunctionType]:
        options.setdefault("cls", _PlainCommand)
        return super().command(name, **options)


class _PlainCommand(TyperCommand):
    # Typer does not export the types of the context and the formatter.
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = ["[OPTIONS]"]
        for param in self.params:
            if isinstance(param, TyperArgument) and (record := param.get_help_record(ctx)):
                pieces.append(_usage(param, record[0]))
        return pieces

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments, options = [], []
        for param in self.get_params(ctx):
            if not (record := param.get_help_record(ctx)):
                continue
            term, meaning = record
            if isinstance(param, TyperArgument):
                arguments.append((_name(param, term), meaning))
            else:
                options.append((_TYPE.sub(_placeholder, term), meaning))
        for title, rows in (("Arguments", arguments), ("Options", options)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _placeholder(match: re.Match[str]) -> str:
    """`N` for `<int range>`, `PATH` for `<path>`, and `csv|jsonl` for `<csv|jsonl>`."""
    if "|" in match[1]:
        return match[1]
    kind = re.findall(r"\w+", match[1].removeprefix("list["))[0]
    return _PLACEHOLDERS.get(kind, kind.upper())


def _name(argument: TyperArgument, term: str) -> str:
    """Without a metavar, an argument is shown by its choices, or else by its name."""
    choices = re.search(r"<(.+\|.+)>", term)
    return argument.metavar or (choices[1] if choices else str(argument.name).upper())


def _usage(argument: TyperArgument, term: str) -> str:
    name = _name(argument, term)
    if "[" in name or name.endswith("..."):  # it already says what is optional or repeated
        return name
    name += "" if argument.nargs == 1 else "..."
    return name if argument.required else f"[{name}]"
