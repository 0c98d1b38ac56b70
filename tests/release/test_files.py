"""Today's code opens, whole, the files that one run of the released programs wrote."""

import json
import shutil
import signal
from contextlib import ExitStack
from itertools import groupby
from types import SimpleNamespace

import msgpack
import pytest

from tests.release.released import ReleasedSite, show, teach
from tests.support.processes import Process, Site, coview
from tests.support.stage import Stage

pytestmark = pytest.mark.slow

BOX = "Kästchen 箱"


@pytest.fixture(scope="module")
def old(release, tmp_path_factory):
    """Two things are taught and shown again. The stage stays, as backgrounds name its address."""
    folder, stage = tmp_path_factory.mktemp("old"), Stage()
    with ExitStack() as stack:
        stack.callback(stage.close)

        def start(words, **options):
            process = Process(words, **options)
            stack.callback(process.end, signal.SIGKILL)
            return process

        site = ReleasedSite(release, Site(folder, start), start)
        aggregator = site.aggregator("serve", "--record", folder / "aggregator.mcap")
        node = site.node(*map(stage.source, ("left", "right")), "--record", folder / "node.mcap")
        aggregator.awaits("empty", left="clean", right="clean")
        teach(site, stage, aggregator, "disc")
        teach(site, stage, aggregator, "box", BOX)
        for thing, label in ((None, "empty"), ("disc", "disc"), (None, "empty"), ("box", BOX)):
            show(stage, aggregator, thing, label)
            aggregator.awaits(label, left="clean", right="clean")
        assert (aggregator.end(signal.SIGINT), node.end(signal.SIGINT)) == (0, 0)
        site.coview("export", folder / "export.coview")
        yield SimpleNamespace(folder=folder, site=site, stage=stage, results=aggregator.results())


@pytest.fixture
def upgraded(old, site):
    """Today's site, with a copy of the released one's home."""
    shutil.copytree(old.site.home, site.home)
    return site


def printed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def known_fields(today, released):
    """Today's data without the fields that the release lacked, since fields may be added."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: known_fields(today[key], released[key]) for key in today if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(known_fields, today, released))
    return today


def assert_same(today, released):
    assert released
    assert known_fields(today, released) == released


def exported(path):
    return msgpack.unpackb(path.read_bytes())


def visits(results):
    """The things that were named, in order."""
    labels = (result["label"] for result in results if result["label"] not in (None, "empty"))
    return [label for label, _ in groupby(labels)]


def test_a_store_keeps_every_example_and_descriptor(old, upgraded, tmp_path):
    for listing in ("classes", "examples"):
        [today], [released] = (printed(s.coview(listing, "--json")) for s in (upgraded, old.site))
        assert_same(today, released)
        assert {row["label"] for row in today} == {"disc", BOX}
    upgraded.coview("export", tmp_path / "again.coview")
    assert_same(exported(tmp_path / "again.coview"), exported(old.folder / "export.coview"))


def test_an_export_is_imported_whole(old, site, tmp_path):
    site.coview("import", old.folder / "export.coview")
    site.coview("export", tmp_path / "again.coview")
    assert_same(exported(tmp_path / "again.coview"), exported(old.folder / "export.coview"))


def test_an_upgraded_home_recognises_and_adds_to_its_history(old, upgraded):
    released = printed(old.site.coview("history", "--format=jsonl"))
    assert visits(released)[-2:] == ["disc", BOX]
    assert_same(printed(upgraded.coview("history", "--format=jsonl")), released)

    old.stage.thing = None
    aggregator = upgraded.aggregator("up", *map(old.stage.source, ("left", "right")))
    for thing, label in (("box", BOX), ("disc", "disc")):
        aggregator.awaits("empty", left="clean", right="clean")
        show(old.stage, aggregator, thing, label)
        old.stage.thing = None
    assert aggregator.end(signal.SIGINT) == 0
    history = printed(upgraded.coview("history", "--format=jsonl"))
    assert_same(history[: len(released)], released)
    assert visits(history[len(released) :]) == [BOX, "disc"]


@pytest.mark.parametrize(
    "name", ["home/store.sqlite", "export.coview", "aggregator.mcap", "node.mcap"]
)
def test_each_file_is_summarised_as_it_was(release, old, name):
    [today], [released] = (
        printed(run("info", old.folder / name, "--json")) for run in (coview, release.coview)
    )
    assert_same(today, released)
    assert [view["view"] for view in today["views"]] == ["left", "right"]
    if name.endswith(".mcap"):
        assert (today["state"], today["invalid"]) == ("whole", 0)


def test_an_aggregators_recording_replays_every_tick_and_visit(old):
    """The model may have improved, so single answers and their confidences may differ."""
    results = printed(coview("replay", old.folder / "aggregator.mcap", "--json"))
    times = [result["time"] for result in old.results]
    assert [result["time"] for result in results][: len(times)] == times
    assert visits(results)[-4:] == ["disc", BOX, "disc", BOX]


def test_a_nodes_recording_replays_every_tick_and_visit(release, old):
    words = ("replay", old.folder / "node.mcap", "--examples", old.folder / "export.coview")
    today, released = (printed(run(*words, "--json")) for run in (coview, release.coview))
    assert [result["time"] for result in today] == [result["time"] for result in released]
    assert visits(today) == ["disc", BOX, "disc", BOX]
