"""A change of a view's settings asks for no new teaching."""

import json
import signal
import stat

import msgpack
import pytest

from coview import Client
from tests.support.processes import coview, until


def clips(site):
    return sorted(site.home.glob("lessons/default/cam/*"))


def view(site):
    return Client(site.url).status().zones[0].views[0]


def recognises(stage, aggregator, *things):
    for thing in things:
        stage.thing = None
        aggregator.awaits("empty", cam="clean")
        stage.thing = thing
        aggregator.awaits(thing)
    stage.thing = None


@pytest.mark.slow
def test_lessons_are_described_again_and_go_with_their_examples(site, stage):
    aggregator = site.aggregator("serve")
    node = site.node(stage.source("cam"))
    for thing in ("disc", "box", "wedge"):
        site.teach(stage, aggregator, thing)
    stage.thing = None
    taught = Client(site.url).export_examples()
    assert [stat.S_IMODE(clip.stat().st_mode) for clip in clips(site)] == [0o600] * 3
    listed = coview("lessons", "--home", site.home, "--json", program="coview-node").stdout
    assert [row["size"] for row in json.loads(listed)] == [c.stat().st_size for c in clips(site)]

    def restart(*changes):
        node.end(signal.SIGTERM)
        aggregator.awaits(cam="missing")
        return site.node(stage.source("cam"), *(f"--set={change}" for change in changes))

    node = restart("cam.rotation=90", "cam.roi=0.1,0.1,0.8,0.8", "cam.descriptor=words")
    recognises(stage, aggregator, "disc", "box", "wedge")
    assert (view(site).descriptor, view(site).retired) == ("words", 0)

    node = restart("node.lessons_mb=0")  # the first descriptors need no frames
    until(lambda: not clips(site))
    recognises(stage, aggregator, "box")
    assert _examples(Client(site.url).export_examples()) == _examples(taught)

    node = restart("cam.rotation=180")
    until(lambda: "left out" in aggregator.awaits().get("advice", ""))
    site.teach(stage, aggregator, "disc", "new")
    assert len(clips(site)) == 1
    site.coview("forget", "new")
    until(lambda: not clips(site))
    assert "Nothing is taught" not in site.coview("status").stdout


def _examples(data):
    return msgpack.unpackb(data)["examples"]
