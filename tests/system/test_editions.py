"""An upgrade asks for no new teaching."""

import shutil
import signal
from pathlib import Path

import msgpack
import pytest
import zmq

from coview import Client
from coview.recording.excerpts import recorded_lesson
from coview.teaching.store import Store
from coview_shared.messages import EDITION, decode
from tests.support.media import film, write_spans
from tests.support.processes import replayed, until

GOLDEN = Path(__file__).parents[1] / "golden"


def views(site):
    return {view.name: view for zone in Client(site.url).status().zones for view in zone.views}


@pytest.mark.slow
def test_a_view_keeps_the_edition_of_its_examples_until_it_is_switched(site, stage):
    site.home.mkdir()
    shutil.copy(GOLDEN / "store-1.sqlite", site.home / "store.sqlite")
    aggregator = site.aggregator("serve")
    node = site.node(stage.source("right"), stage.source("new"))
    aggregator.awaits("empty", right="clean", new="clean")
    stage.thing = "disc"
    aggregator.awaits("disc", right="clean")
    right, new = (views(site)[name] for name in ("right", "new"))
    assert (right.outdated, right.retired, new.outdated) == (True, 0, False)
    assert f"set right.edition={EDITION}" in site.coview("status").stdout

    node.end(signal.SIGTERM)
    site.node(stage.source("right"), f"--set=right.edition={EDITION}")
    until(lambda: not views(site)["right"].outdated)
    assert views(site)["right"].retired == 2


@pytest.mark.slow
def test_a_running_view_follows_imported_examples_and_their_removal(site, stage):
    site.aggregator("up", stage.source("right")).awaits("empty")
    assert not views(site)["right"].outdated
    site.coview("import", GOLDEN / "examples-1.coview")
    until(lambda: views(site)["right"].outdated)
    site.coview("undo")
    until(lambda: not views(site)["right"].outdated)


def test_under_an_aggregator_that_names_no_edition_a_node_uses_the_first(site, stage):
    with zmq.Context() as context, context.socket(zmq.ROUTER) as control:
        control.linger, control.rcvtimeo = 0, 30_000
        control.bind(f"tcp://127.0.0.1:{site.ports['node']}")
        site.node(stage.source("cam"))
        route, data = control.recv_multipart()
        first = hello = decode(data)
        welcome = [2, 1, site.ports["observation"], {"default": "objects"}]
        control.send_multipart([route, msgpack.packb(welcome)])
        while hello.boot == first.boot:
            hello = decode(control.recv_multipart()[1])
    assert [said.views[0].layout.version for said in (first, hello)] == [2, 1]


@pytest.mark.parametrize("kind", ["objects", "states"])
def test_replay_describes_files_as_the_given_examples_were(tmp_path, kind):
    video = f"cam={film(tmp_path / 'a.mp4', [None, 'disc', 'box'])}"
    labels = write_spans(tmp_path / "l.csv", [(1, 2, "disc"), (2, 3, "box")])
    given = [video, f"--kind={kind}", "--labels", labels, "--set=cam.edition=1"]
    replayed(*given, "--record", tmp_path / "old.mcap")
    store = Store(tmp_path / "store.sqlite")
    for start, label in ((1, "disc"), (2, "box")):
        lesson = recorded_lesson(tmp_path / "old.mcap", None, label, start, start + 1)
        store.add("default", [lesson.examples], lesson.views)
    store.close()
    results = replayed(*given[:2], "--examples", tmp_path / "store.sqlite")
    assert [[r["label"] for r in results if r["time"] < t][-1] for t in (2, 3)] == ["disc", "box"]
