"""What to publish over MQTT: each zone's state, visits and counts, and their discovery."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from typing import Any, get_args

from coview.types.results import Result, State, Visit
from coview_shared import __version__
from coview_shared.settings import MqttSettings

_RESERVED = {"None", "unknown", "unavailable"}  # states that Home Assistant takes for no state
_STRANGER = "unknown"  # the event type of a visit without a label


def slug(name: str) -> str:
    """Ids allow only these characters. The hash keeps names in other scripts apart."""
    plain = re.sub(r"[^a-zA-Z0-9_-]", "", name)
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _shown(label: str | None) -> str | None:
    return f"“{label}”" if label in _RESERVED else label


class Topics:
    def __init__(self, settings: MqttSettings, aggregator: str) -> None:
        self._name, self._discovery = slug(aggregator), settings.discovery
        self._base = f"{settings.prefix}/{self._name}"
        self.availability = f"{self._base}/status"
        self.birth = f"{settings.discovery}/status"

    def state(
        self, result: Result, last_known: Result | None, labels: Collection[str]
    ) -> tuple[str, str]:
        """`last_known` is the latest result that had a label. It lapses if that class is gone."""
        if last_known and last_known.label not in labels:
            last_known = None
        extra = {
            "answer": _shown(result.label),
            "last_known": _shown(last_known.label) if last_known else None,
            "age": round(result.time - last_known.time) if last_known else None,
        }
        return self._zone(result.zone), json.dumps(result.to_dict() | extra)

    def visit(self, visit: Visit) -> tuple[str, str]:
        event = visit.to_dict() | {"event_type": _shown(visit.label) or _STRANGER}
        return self._zone(visit.zone, "visits"), json.dumps(event)

    def counts(self, zone: str, totals: Mapping[str, int]) -> dict[str, str]:
        counts = {slug(label): total for label, total in sorted(totals.items())}
        return {self._zone(zone, "counts"): json.dumps(counts)}

    def configs(
        self, zone: str, labels: Collection[str], counted: Collection[str], views: Collection[str]
    ) -> dict[str, str]:
        """An enum ignores values outside its options, which may not be empty."""
        choice = (
            {"device_class": "enum", "options": [_shown(label) for label in sorted(labels)]}
            if labels
            else {}
        )
        sensors: dict[str, dict[str, Any]] = {
            "answer": {
                "name": "Answer",
                "value": "answer",
                "json_attributes_topic": self._zone(zone),
                "json_attributes_template": "{{ {'confidence': value_json.confidence} | tojson }}",
            }
            | choice,
            "last_known": {"name": "Last known answer", "value": "last_known"} | choice,
            "age": {
                "name": "Age of last known answer",
                "value": "age",
                "device_class": "duration",
                "unit_of_measurement": "s",
            },
        }
        for view in views:
            sensors[f"view_{slug(view)}"] = {
                "name": f"View {view}",
                "value": f"views.get('{view}', {{}}).get('state')",
                "device_class": "enum",
                "options": get_args(State),
                "entity_category": "diagnostic",
            }
        for label in sorted(counted):
            sensors[f"count_{slug(label)}"] = {
                "name": f"Visits of {label}",
                "value": f"get('{slug(label)}', 0)",
                "state_topic": self._zone(zone, "counts"),
                "state_class": "total_increasing",
            }
        visit = {
            "name": "Visit",
            "state_topic": self._zone(zone, "visits"),
            "event_types": [*map(_shown, sorted(counted)), _STRANGER],
        }
        # The lengths keep apart names that would otherwise join to the same id.
        device = f"coview_{len(self._name)}_{self._name}_{len(slug(zone))}_{slug(zone)}"
        common = {
            "state_topic": self._zone(zone),
            "availability_topic": self.availability,
            "device": {
                "identifiers": [device],
                "name": f"Coview {zone}",
                "sw_version": __version__,
            },
            "origin": {"name": "Coview", "sw_version": __version__},
        }
        for sensor in sensors.values():
            sensor["value_template"] = f"{{{{ value_json.{sensor.pop('value')} }}}}"
        return {
            f"{self._discovery}/{platform}/{device}_{key}/config": json.dumps(
                {"unique_id": f"{device}_{key}"} | common | entity
            )
            for platform, entities in (("sensor", sensors), ("event", {"visit": visit}))
            for key, entity in entities.items()
        }

    def _zone(self, zone: str, what: str = "zones") -> str:
        return f"{self._base}/{what}/{slug(zone)}"
