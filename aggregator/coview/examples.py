"""What is taught."""

from coview_shared.messages import Frozen
from coview_shared.names import Label, Name


class Reading(Frozen):
    """One view's part of a sample."""

    fingerprint: str
    descriptor: bytes
    hints: bytes = b""
    flags: int = 0


class Example(Frozen):
    """A labelled sample. Those taught by one command share a lesson, and its span of time."""

    id: int
    lesson: int
    label: Label
    time: float
    start: float
    end: float
    readings: dict[Name, Reading]
