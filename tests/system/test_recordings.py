"""Real processes' recordings after an outage, and after a power cut."""

import signal
from itertools import pairwise
from pathlib import Path

import httpx
import pytest

from coview import Client
from coview_shared.recording import read_recording
from tests.support.faults import goes_on
from tests.support.media import film
from tests.support.processes import command, coview, replayed, until


def things(results):
    return [visit["label"] for result in results for visit in result.get("visits", ())]


def assert_unbroken(results, view):
    """One result a tick, and no run of them without the view, which a busy machine may skip."""
    seen = [result["time"] for result in results if result["views"][view]["state"] != "missing"]
    assert seen == sorted(seen)
    assert max(later - time for time, later in pairwise(seen)) < 1
    assert len(results) <= 5 * (results[-1]["time"] - results[0]["time"]) + 3


@pytest.mark.slow
def test_a_node_supplies_what_happened_while_the_aggregator_was_down(site, stage, tmp_path):
    first, second, own = (tmp_path / f"{name}.mcap" for name in ("first", "second", "node"))
    aggregator = site.aggregator("serve", "--record", first)
    node = site.node(stage.source("cam"), "--record", own)
    site.teach(stage, aggregator, "disc")
    stage.thing = None
    aggregator.awaits("empty")
    goes_on(aggregator, 1)
    aggregator.end(signal.SIGKILL)
    for stage.thing in ("disc", None):
        count = len(list(read_recording(own))) + 10
        until(lambda count=count: len(list(read_recording(own))) > count)
    aggregator = site.aggregator("serve", "--record", second)
    aggregator.awaits("empty", cam="clean")
    assert (aggregator.end(signal.SIGINT), node.end(signal.SIGINT)) == (0, 0)

    alone, together = replayed(first, second), replayed(own, first, second)
    [lesson] = things(alone)
    assert things(together) == [lesson, "disc"]
    assert_unbroken(together, "cam")
    topics = {record.topic for record in read_recording(second)}
    assert topics > {"/default/result", "/default/views/cam"}


@pytest.mark.slow
def test_a_node_on_another_clock_supplies_what_a_poor_link_lost(site, network, start, tmp_path):
    run, own = tmp_path / "run.mcap", tmp_path / "node.mcap"
    video = film(tmp_path / "a.mp4", [None, None, "disc", "disc"] * 20)
    site.prefix, file = network.server.prefix, site.enrol("far", host=network.server.address)
    aggregator = site.aggregator("serve", "--set=aggregator.host=0.0.0.0", "--record", run)
    words = command("coview-node", "run", file, f"cam={video}", "--record", own)
    node = start([*network.field.prefix, "unshare", "--time", "--monotonic", "100000", *words])
    until(lambda: aggregator.lines)
    aggregator.awaits(cam="clean")
    for percent, seconds in ((30, 5), (100, 10), (0, 1)):
        network.lose(percent, both_ways=True)
        goes_on(aggregator, seconds)
    aggregator.awaits(cam="clean")
    assert (aggregator.end(signal.SIGINT), node.end(signal.SIGINT)) == (0, 0)

    alone, together, by_node = replayed(run), replayed(run, own), replayed(own)
    assert sum(result["views"]["cam"]["state"] == "missing" for result in alone) > 40
    assert len(things(alone)) < len(things(together)) == len(things(by_node))
    assert_unbroken(together, "cam")
    assert "supplied" in coview("replay", run, own).stderr


def test_an_aggregator_starts_beside_damaged_recordings_and_teaches_from_them(site):
    data = (Path(__file__).parents[1] / "golden/recording-1.mcap").read_bytes()
    (folder := site.home / "recordings").mkdir(parents=True)
    (folder / "20260301T120000.000Z.mcap").write_bytes(bytes(4096))
    (folder / "cut.mcap").write_bytes(data[: len(data) * 4 // 5].ljust(len(data), b"\0"))
    aggregator = site.aggregator("serve", "--set=aggregator.record=true")
    until(lambda: any(site.url in line for line in aggregator.said))
    client = Client(site.url)
    assert len(client.recordings()) == 3

    def timeline(name):
        return httpx.get(f"{site.url}/api/recordings/timeline", params={"name": name})

    assert "power cut" in timeline("20260301T120000.000Z.mcap").text
    results = timeline("cut.mcap").json()["results"]
    seen = next(result["time"] for result in results if result["label"] not in (None, "empty"))
    assert client.teach_recording("it", seen, seen + 0.5, recording="cut.mcap").examples
    until(lambda: any("cut.mcap: it is damaged" in line for line in aggregator.said))
