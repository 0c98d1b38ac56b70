"""The manual's examples work, and its lists are whole."""

import json
import re
import time
import urllib.request
from pathlib import Path

import msgpack
import pytest
import zmq

import coview
from coview_shared.configure import configure
from coview_shared.settings import (
    AggregatorSettings,
    MqttSettings,
    NodeSettings,
    ViewSettings,
    ZoneSettings,
)
from tests.support.media import film, write_spans
from tests.support.processes import replayed, until

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def test_ci_runs_the_readmes_test_command():
    [command] = [block for block in blocks("README.md", "sh") if "pytest" in block]
    assert page(".ci/run").endswith(command)


@pytest.mark.parametrize(
    "section", [ViewSettings, ZoneSettings, NodeSettings, AggregatorSettings, MqttSettings]
)
def test_every_setting_is_listed(section):
    listed = re.findall(r"^\| `(\w+)` \|", page("docs/settings.md"), re.MULTILINE)
    assert not section.model_fields.keys() - set(listed)


def test_the_python_examples_run_and_every_public_name_is_listed():
    exec("\n".join(blocks("docs/python.md", "python")), {})
    for name in set(coview.__all__) - {"__version__"}:
        assert name in page("docs/interfaces.md")
        assert f"`{name}" in page("docs/python.md")


def test_the_integration_examples_run_and_every_route_is_listed(site, stage):
    up = site.aggregator("up", stage.source("cam"))
    up.awaits("empty")
    stage.thing = "disc"
    up.awaits(None)
    for block in blocks("docs/integrations.md", "python"):
        ports = {"7412": site.ports["http"], "7413": site.ports["results"]}
        exec(re.sub("741[23]", lambda port, ports=ports: str(ports[port[0]]), block), {})
    with urllib.request.urlopen(f"{site.url}/openapi.json") as response:
        routes = json.load(response)["paths"]
    assert not [route for route in routes if f"{route}`" not in page("docs/integrations.md")]


def test_the_example_configuration_loads(tmp_path):
    (tmp_path / "site.toml").write_text(blocks("docs/settings.md", "toml")[0])
    assert configure(tmp_path / "site.toml").zone("gate").kind == "states"


def test_the_example_descriptor_works_as_a_plug_in(tmp_path, monkeypatch):
    (tmp_path / "my_package.py").write_text(blocks("docs/interfaces.md", "python")[0])
    (metadata := tmp_path / "my_package-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text(
        "[coview.descriptors]\nmean-colour = my_package:MeanColour\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    video = film(tmp_path / "a.mp4", [None, "disc", "box", "disc", "disc"])
    labels = write_spans(tmp_path / "l.csv", [(1, 2, "disc"), (2, 3, "box")])
    results = replayed(f"cam={video}", "--set=cam.descriptor=mean-colour", "--labels", labels)
    assert results[-1]["label"] == "disc"


def test_a_node_written_from_the_protocol_page_is_heard(site):
    hello = json.loads(blocks("docs/protocol.md", "json")[0])
    boot, sequence, welcomed = hello[2], 0, False
    aggregator = site.aggregator("serve")
    with zmq.Context() as context:
        context.linger = 0
        with context.socket(zmq.DEALER) as control, context.socket(zmq.PUB) as observations:
            control.connect(f"tcp://127.0.0.1:{site.ports['node']}")
            control.send(msgpack.packb(hello))

            def heard():
                nonlocal sequence, welcomed
                while control.poll(50):
                    match msgpack.unpackb(control.recv()):
                        case [3, sent, *_]:
                            control.send(msgpack.packb([4, boot, sent, now()]))
                        case [2, 1, port, *_] if not welcomed:
                            observations.connect(f"tcp://127.0.0.1:{port}")
                            welcomed = True
                sequence += 1
                observations.send(msgpack.packb([0, boot, 0, sequence, now(), 200, 0]))
                return any(result["label"] == "empty" for result in aggregator.results())

            until(heard)


def now():
    return time.monotonic_ns() // 1000
