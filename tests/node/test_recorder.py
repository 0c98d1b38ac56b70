"""A node's own recording."""

import signal

import pytest

from coview_shared.recording import WIRE, read_recording
from tests.support.processes import until


@pytest.mark.slow
def test_at_its_cap_the_recording_ends_whole_and_the_node_goes_on(site, stage, tmp_path):
    path, stage.restless = tmp_path / "node.mcap", True
    aggregator = site.aggregator("serve")
    node = site.node(stage.source("cam"), "--record", path, "--set=node.record_mb=0.002")
    until(lambda: any("size cap" in line for line in node.said))
    records, size = list(read_recording(path, strict=True)), path.stat().st_size
    assert WIRE in {record.topic for record in records}
    assert 0.002 * 2**20 <= size < 0.002 * 2**20 + max(len(r.data) for r in records) + 1000

    aggregator.awaits("empty", cam="clean")
    stage.thing = "disc"
    aggregator.awaits(None)
    assert node.end(signal.SIGINT) == 0
    assert path.stat().st_size == size
    assert [line for line in node.said if "recording" in line] == [
        f"coview-node: recording to {path} stopped: it has reached its size cap of 0.002 MB\n"
    ]
