"""The two ways in which input can be wrong."""

from collections.abc import Sequence
from typing import Any, Protocol


class InputError(ValueError):
    """A person's file, setting or request is wrong. The message names it and the cause."""


class ProtocolError(ValueError):
    """A peer sent bytes that are not a valid message. It is counted, and never fatal."""


class _Invalid(Protocol):
    def errors(self) -> Sequence[Any]: ...


def first_fault(error: _Invalid) -> str:
    """Say in one line where validation first failed, and why."""
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"] if part not in ("[key]", "body"))
    return f"{place}: {first_cause(error)}" if place else first_cause(error)


def first_cause(error: _Invalid) -> str:
    return str(error.errors()[0]["msg"]).removeprefix("Value error, ")
