"""What a zone answers."""

import json
from dataclasses import dataclass
from typing import Any, Literal

State = Literal["clean", "degraded", "occluded", "missing"]


@dataclass(frozen=True, slots=True)
class ViewResult:
    state: State
    label: str | None = None  # its own answer
    weight: float = 0.0  # its share in the zone's answer


@dataclass(frozen=True, slots=True)
class Result:
    time: float  # the latest capture time that it uses
    zone: str
    label: str | None
    confidence: float
    views: dict[str, ViewResult]
    advice: str = ""  # what a person could do about a null label

    @property
    def outline(self) -> tuple[str | None, dict[str, State]]:
        """What has to differ for a result to count as a change."""
        return self.label, {name: view.state for name, view in self.views.items()}

    def to_dict(self) -> dict[str, Any]:
        views = {
            name: {"state": view.state, "label": view.label, "weight": round(view.weight, 3)}
            for name, view in self.views.items()
        }
        return {
            "time": self.time,
            "zone": self.zone,
            "label": self.label,
            "confidence": round(self.confidence, 3),
            "views": views,
        } | ({"advice": self.advice} if self.advice else {})

    def to_json(self) -> str:
        return json.dumps(self.to_dict())
