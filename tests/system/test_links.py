"""Poor links between network namespaces. `tests.benchmarks.deadlines` measures their figures."""

import signal
import time

import pytest

from tests.support.faults import far_cameras, goes_on
from tests.support.processes import until

pytestmark = pytest.mark.slow


@pytest.fixture
def field(site, network, start, tmp_path):
    return far_cameras(site, network, start, tmp_path)


def test_eight_cameras_share_a_motes_radio(network, field):
    network.limit("250kbit")
    aggregator = field[0](2, 4)
    views = aggregator.results()[-1]["views"]
    assert len(views) == 8
    goes_on(aggregator, 5)
    aggregator.awaits(**dict.fromkeys(views, "clean"))
    network.lose(20)
    goes_on(aggregator, 5)
    for view in views:
        aggregator.awaits(**{view: "clean"})


def test_on_a_link_too_slow_nodes_send_less_and_then_more_again(network, field):
    """Without rate control, the link's queue would make every observation late."""
    deploy, figures = field
    aggregator = deploy(2, 4)
    network.limit("64kbit")

    def lowered():
        time.sleep(4)
        in_time, rate = figures()
        return in_time > 0.5 and rate < 2.5 and rate

    low = until(lowered, 90)
    network.limit("250kbit")
    until(lambda: time.sleep(4) or figures()[1] > 1.5 * low, 90)
    assert aggregator.end(signal.SIGINT) == 0


def test_after_a_partition_it_resumes_and_uses_nothing_stale(network, field):
    aggregator = field[0](1, 1)
    network.lose(100, both_ways=True)
    aggregator.awaits(**{"cam0-0": "missing"})
    goes_on(aggregator, 1)
    since = len(aggregator.lines)
    time.sleep(29)
    healed = time.time()
    network.lose(0)
    aggregator.awaits(**{"cam0-0": "clean"})
    used = [
        r["time"]
        for r in aggregator.results(since=since)
        if r["views"]["cam0-0"]["state"] != "missing"
    ]
    assert min(used) > healed - 0.5
