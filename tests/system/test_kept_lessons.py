"""A change of a view's settings asks for no new teaching."""

import json
import shutil
import signal
import stat
import time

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
    site.coview("forget", "new", "--erase")
    until(lambda: not clips(site))
    assert "Nothing is taught" not in site.coview("status").stdout


@pytest.mark.slow
def test_no_undo_backup_or_other_store_costs_a_lesson_its_frames(site, stage, tmp_path):
    aggregator, store = site.aggregator("serve"), site.home / "store.sqlite"
    node = site.node(stage.source("cam"))
    site.teach(stage, aggregator, "disc")
    backup = shutil.copy(store, tmp_path / "backup")
    site.teach(stage, aggregator, "box")
    stage.thing = None
    aggregator.awaits("empty", cam="clean")

    site.coview("teach", "empty", "--for", "0.5s")
    assert "empty scene" in site.coview("undo").stdout
    for words in (["undo"], ["redo"], ["forget", "disc"], ["undo"]):
        site.coview(*words)
        time.sleep(0.7)  # in which kept lessons are seen to
    aggregator.end(signal.SIGINT)
    latest = shutil.move(store, tmp_path / "latest")
    for other in (None, backup):
        if other:
            shutil.copy(other, store)
        (aggregator := site.aggregator("serve")).awaits(cam="clean")
        time.sleep(1.2)
        aggregator.end(signal.SIGINT)
    assert len(clips(site)) == 2

    shutil.copy(latest, store)
    node.end(signal.SIGTERM)
    aggregator = site.aggregator("serve")
    site.node(stage.source("cam"), "--set=cam.descriptor=words")
    recognises(stage, aggregator, "disc", "box")


def _examples(data):
    return msgpack.unpackb(data)["examples"]
