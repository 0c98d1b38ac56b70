"""The filters that turn an inventory into settings."""

import runpy
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from coview_shared.settings import Settings

DEPLOY = Path(__file__).parents[2] / "deploy"
filters = SimpleNamespace(**runpy.run_path(DEPLOY / "ansible/filter_plugins/coview.py"))


def example(**views_of_pi_1):
    inventory = yaml.safe_load((DEPLOY / "examples/inventory.yml").read_text())
    del inventory["all"]
    hosts = {}
    for group in inventory.values():
        for name, variables in group["hosts"].items():
            hosts.setdefault(name, {}).update(variables)
    hosts["pi-1.example"]["coview_views"] |= views_of_pi_1
    return hosts, {name: list(group["hosts"]) for name, group in inventory.items()}


def test_each_node_of_the_example_goes_to_its_zones_aggregator():
    hosts, groups = example()
    plan = filters.coview_plan(hosts, groups)
    assert [(node["name"], node["address"], node["files"]) for node in plan.values()] == [
        ("pi-1-example", "workshop.example:7410", []),
        ("pi-2-example", "workshop.example:7410", ["models/net.onnx"]),
        ("house-example", "house.example:7410", []),
    ]
    for host, node in plan.items():
        Settings(views=hosts[host]["coview_views"], zones=node["zones"])


@pytest.mark.parametrize(
    ("views", "cause"),
    [
        ({"a": {"zone": "gate"}}, "a node has one aggregator"),
        ({"a": {"zone": "attic"}}, "no aggregator has attic"),
        ({"side": {"zone": "bench"}}, "both have the view bench/side"),
        ({"a": {"zone": "bench", "model": "../net.onnx"}}, "inventory's folder"),
    ],
)
def test_a_bad_inventory_is_named(views, cause):
    with pytest.raises(ValueError, match=cause):
        filters.coview_plan(*example(**views))


def test_nodes_that_moved_or_changed_are_stale_and_those_enrolled_by_hand_are_not():
    enrolled = [
        {"name": "pi-1-example", "views": ["bench/above"]},
        {"name": "pi-2-example", "views": ["bench/side"]},
        {"name": "house-example", "views": ["gate/yard"]},
        {"name": "laptop", "views": []},
    ]
    stale = filters.coview_stale(enrolled, filters.coview_plan(*example()), "workshop.example")
    assert stale == ["pi-1-example", "house-example"]


def test_settings_survive_as_toml():
    tree = {"home": "a", "views": {"é": {"source": 'a"\\\n😀', "roi": [0, 0.5], "loop": True}}}
    assert tomllib.loads(filters.coview_toml(tree)) == tree
