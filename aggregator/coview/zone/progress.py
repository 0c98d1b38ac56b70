"""What a zone's stages carry from one tick to the next, and its form in a recording.

A recording that starts in mid-visit replays to the live results only if it has this. The form is
no promise: one that does not fit is passed over, and the visit then starts afresh.
"""

import zlib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import msgpack
from pydantic import TypeAdapter

from coview.ingest.recent_events import RecentEvents
from coview.types.verdicts import Judgement
from coview.visits.answers import Answers
from coview.visits.lead import Lead
from coview.visits.other_things import OtherThings
from coview.visits.pairing import Pairing
from coview.visits.samples import SamplePicker
from coview.visits.staleness import Staleness
from coview.visits.tracker import VisitTracker
from coview.visits.view_states import ViewStates

_LARGEST = 256 * 2**20


@dataclass(frozen=True)
class Judged:
    """The last question to the model and its answer, which stands while the scene is still."""

    past: dict[str, tuple[bool, float]]
    blank: list[str]
    judgement: Judgement


@dataclass
class Progress:
    events: RecentEvents
    visits: VisitTracker
    samples: SamplePicker = field(default_factory=SamplePicker)
    pairing: Pairing = field(default_factory=Pairing)
    others: OtherThings = field(default_factory=OtherThings)
    lead: Lead = field(default_factory=Lead)
    staleness: Staleness = field(default_factory=Staleness)
    view_states: ViewStates = field(default_factory=ViewStates)
    answers: Answers = field(default_factory=Answers)
    judged: Judged | None = None

    def renumber_classes(self) -> None:
        """Drop what names a class by its number."""
        self.judged, self.others = None, OtherThings()
        self.answers.belief.forget()
        self.samples.waiting = self.samples.taken = None


@dataclass(frozen=True)
class Saved:
    basis: int  # a checksum of the version, settings, views and examples that it holds for
    progress: Progress
    next_memory: int


@cache
def _format() -> TypeAdapter[Saved]:
    return TypeAdapter(Saved)  # slow to build, and most runs never need it


def pack(saved: Saved) -> bytes:
    plain = _format().dump_python(saved, warnings=False)
    return zlib.compress(msgpack.packb(plain, default=_plain), 1)


def unpack(data: bytes, basis: int) -> Saved | None:
    try:
        whole = zlib.decompressobj().decompress(data, _LARGEST)
        saved = _format().validate_python(msgpack.unpackb(whole, strict_map_key=False))
    except (zlib.error, ValueError, TypeError, msgpack.UnpackException):
        return None
    return saved if saved.basis == basis else None


def _plain(value: Any) -> object:
    """NumPy's numbers, and queues."""
    return value.item() if hasattr(value, "item") else list(value)
