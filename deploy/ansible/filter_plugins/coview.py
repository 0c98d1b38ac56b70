"""Works out from an inventory which aggregator each node belongs to, and writes settings."""

import json
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

_FILE_KEYS = ("model", "parts", "vocabulary", "background")


def coview_plan(hostvars: Mapping[str, Any], groups: Mapping[str, list[str]]) -> dict[str, Any]:
    """For each node: its name, aggregator, address, views, zones and files. None is a secret."""
    aggregators = groups.get("aggregators", [])
    zones = {host: hostvars[host].get("coview_zones") or {} for host in aggregators}
    owners: dict[str, str] = {}
    for host in aggregators:
        for zone in zones[host]:
            if owners.setdefault(zone, host) != host:
                raise ValueError(f"zone {zone} is on both {owners[zone]} and {host}")
    plan: dict[str, Any] = {}
    speakers: dict[str, str] = {}
    for node in groups.get("nodes", []):
        if not (views := hostvars[node].get("coview_views")):
            raise ValueError(f"{node} has no coview_views")
        zone_of = {name: str(view.get("zone", "default")) for name, view in views.items()}
        host = _aggregator(node, set(zone_of.values()), owners, aggregators)
        name = hostvars[node].get("coview_name") or re.sub(r"[^\w-]", "-", node)
        places = sorted(f"{zone}/{view}" for view, zone in zone_of.items())
        for claim in (f"the name {name}", *(f"the view {place}" for place in places)):
            if speakers.setdefault(claim, node) != node:
                raise ValueError(f"{speakers[claim]} and {node} both have {claim}")
        plan[node] = {
            "name": name,
            "aggregator": host,
            "address": _address(host, hostvars[host]),
            "views": places,
            "zones": {z: zones[host][z] or {} for z in zones[host] if z in zone_of.values()},
            "files": _files(node, views),
        }
    return plan


def coview_stale(enrolled: list[Any], plan: Mapping[str, Any], aggregator: str) -> list[str]:
    """Of an aggregator's nodes, those that the inventory has moved or given other views."""
    wanted = {
        node["name"]: node["views"] if node["aggregator"] == aggregator else None
        for node in plan.values()
    }
    return [n["name"] for n in enrolled if wanted.get(n["name"], n["views"]) != n["views"]]


def coview_toml(table: Mapping[str, Any], path: tuple[str, ...] = ()) -> str:
    """JSON's strings, numbers and lists are also TOML's."""
    text = f"\n[{'.'.join(path)}]\n" if path else ""
    inner = ""
    for name, value in sorted(table.items()):
        key = str(name) if re.fullmatch(r"[A-Za-z0-9_-]+", str(name)) else json.dumps(name)
        if isinstance(value, Mapping):
            inner += coview_toml(value, (*path, key))
        elif value is not None:
            text += f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}\n"
    return text + inner


def _aggregator(node: str, zones: set[str], owners: dict[str, str], hosts: list[str]) -> str:
    if len(hosts) == 1:
        return hosts[0]
    if unlisted := zones - owners.keys():
        raise ValueError(f"{node}: no aggregator has {min(unlisted)} in its coview_zones")
    if len(found := sorted({owners[zone] for zone in zones})) > 1:
        raise ValueError(f"{node}: a node has one aggregator, not {' and '.join(found)}")
    return found[0]


def _address(host: str, variables: Mapping[str, Any]) -> str:
    address = variables.get("coview_address") or variables.get("ansible_host") or host
    settings = variables.get("coview_aggregator_settings", {}).get("aggregator", {})
    return f"{f'[{address}]' if ':' in address else address}:{settings.get('node_port', 7410)}"


def _files(node: str, views: Mapping[str, Any]) -> list[str]:
    paths = {PurePosixPath(v[key]) for v in views.values() for key in _FILE_KEYS if v.get(key)}
    relative = [path for path in paths if not path.is_absolute()]
    if outside := [path for path in relative if ".." in path.parts]:
        raise ValueError(f"{node}: {outside[0]} must lie in the inventory's folder")
    return sorted(map(str, relative))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {f.__name__: f for f in (coview_plan, coview_stale, coview_toml)}
