"""What to publish over MQTT: a state for each zone, and Home Assistant's discovery of it."""

import hashlib
import json
import re
from collections.abc import Collection
from typing import Any, get_args

from coview.types.results import Result, State
from coview_shared import __version__
from coview_shared.settings import MqttSettings

_RESERVED = {"None", "unknown", "unavailable"}  # states that Home Assistant takes for no state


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

    def configs(self, zone: str, labels: Collection[str], views: Collection[str]) -> dict[str, str]:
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
        return {
            f"{self._discovery}/sensor/{device}_{key}/config": json.dumps(
                {
                    "unique_id": f"{device}_{key}",
                    "value_template": f"{{{{ value_json.{sensor.pop('value')} }}}}",
                }
                | sensor
                | common
            )
            for key, sensor in sensors.items()
        }

    def _zone(self, zone: str) -> str:
        return f"{self._base}/zones/{slug(zone)}"
