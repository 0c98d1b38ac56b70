"""What a zone answers."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import TypeAdapter

from coview.types.pickling import ByFields

State = Literal["clean", "degraded", "occluded", "missing"]
Box = tuple[float, float, float, float]
Direction = Literal["left", "right", "up", "down"]


@dataclass(frozen=True, slots=True)
class ViewResult(ByFields):
    state: State
    label: str | None = None  # its own answer
    weight: float = 0.0  # its share in the zone's answer
    map: list[list[float]] | None = None  # of a fault: each patch's novelty, if any is over 1


@dataclass(frozen=True, slots=True)
class Crossing:
    """One thing has gone over a line."""

    line: str
    direction: Direction
    time: float
    view: str
    label: str | None = None  # in a result: as far as it was known then


@dataclass(frozen=True, slots=True)
class ThingResult(ByFields):
    """One of the things in view."""

    label: str | None
    confidence: float
    boxes: dict[str, Box]  # by view, in shares of its whole picture
    tracks: dict[str, int]  # by view; the camera that counts it comes first

    def to_dict(self) -> dict[str, Any]:
        places = {"boxes": dict(self.boxes), "tracks": dict(self.tracks)}
        return {"label": self.label, "confidence": self.confidence} | places


@dataclass(frozen=True, slots=True)
class Visit:
    """One thing, word or state, from its coming to its going."""

    zone: str
    id: int  # counts the zone's visits, in the order in which they end
    start: float
    end: float
    label: str | None
    confidence: float
    views: tuple[str, ...]  # those that saw or heard it
    direction: Direction | None = None  # which way it went
    crossings: tuple[Crossing, ...] = ()
    most_in_view: int = 1  # things at once, while it lasted
    box: Box | None = None  # where it last was, if it was cut
    cut: bool = False  # it ended only as nobody was watching any more
    resumed: bool = False  # it was given before as cut, with this id, and has gone on
    corrected: bool = False  # in the history: a person has given it its label
    late: bool = False  # in the history: it came from a backlog

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = asdict(self) | {"confidence": round(self.confidence, 3)}
        fields["box"] = self.box and tuple(round(share, 3) for share in self.box)
        usual = {"most_in_view": 1, "box": None}
        usual |= dict.fromkeys(("cut", "resumed", "corrected", "late"), False)
        for crossing in fields["crossings"]:
            del crossing["label"]  # it has the visit's
        return {key: value for key, value in fields.items() if value != usual.get(key, ...)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


read_visit = TypeAdapter(Visit).validate_json


@dataclass(frozen=True, slots=True)
class Result(ByFields):
    time: float  # the latest capture time that it uses
    zone: str
    label: str | None
    confidence: float
    views: dict[str, ViewResult]
    advice: str = ""  # what a person could do about it
    things: int = 0  # how many are in view, if a camera can tell
    ignored: bool = False  # the label's class is
    visits: tuple[Visit, ...] = ()  # those that have just ended
    novelty: float = 0.0  # over 1, it is stranger than nearly all held-out lessons
    in_view: tuple[ThingResult, ...] = ()  # the one that `label` is about comes first
    crossings: tuple[Crossing, ...] = ()  # those that have just happened

    @property
    def outline(self) -> tuple[str | None, dict[str, State]]:
        """What has to differ for a result to count as a change."""
        return self.label, {name: view.state for name, view in self.views.items()}

    def to_dict(self) -> dict[str, Any]:
        views = {
            name: {"state": view.state, "label": view.label, "weight": round(view.weight, 3)}
            | ({"map": view.map} if view.map else {})
            for name, view in self.views.items()
        }
        occasional = {
            "advice": self.advice,
            "things": self.things,
            "ignored": self.ignored,
            "visits": [visit.to_dict() for visit in self.visits],
            "in_view": [thing.to_dict() for thing in self.in_view],
            "crossings": [asdict(crossing) for crossing in self.crossings],
        }
        return {
            "time": self.time,
            "zone": self.zone,
            "label": self.label,
            "confidence": round(self.confidence, 3),
            "novelty": round(self.novelty, 3),
            "views": views,
        } | {key: value for key, value in occasional.items() if value}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())
