"""Poor links between network namespaces. The limits are those that docs/recovery.md promises."""

import json
import signal
import time

import cv2
import numpy as np
import pytest

from tests.support.media import scene
from tests.support.processes import command, until

pytestmark = [pytest.mark.slow, pytest.mark.realtime]


@pytest.fixture
def field(site, network, start, tmp_path):
    """Starts an aggregator, and across the link nodes whose cameras never see the same twice."""
    (pictures := tmp_path / "pictures").mkdir()
    for index in range(7):
        cv2.imwrite(
            str(pictures / f"{index}.bmp"), scene("disc", at=(70 + 30 * index, 120))[::2, ::2]
        )
    cv2.imwrite(str(background := tmp_path / "empty.bmp"), scene()[::2, ::2])

    def deploy(nodes, cameras):
        site.prefix = network.server.prefix
        for node in range(nodes):
            views = [f"cam{node}-{camera}" for camera in range(cameras)]
            words = [
                word
                for v in views
                for word in (
                    f"{v}={pictures}",
                    f"--set={v}.loop=true",
                    f"--set={v}.background={background}",
                )
            ]
            file = site.enrol(f"node{node}", host=network.server.address)
            start(network.field.prefix + command("coview-node", "run", file, *words))
        aggregator = site.aggregator("serve", "--set=aggregator.host=0.0.0.0")
        until(
            lambda: (
                aggregator.lines
                and [v["state"] for v in aggregator.results()[-1]["views"].values()]
                == ["clean"] * nodes * cameras
            )
        )
        return aggregator

    def figures():
        """Over the last ten seconds: the share in time, of those sent, and the mean rate."""
        views = json.loads(
            network.server.run("", *command("coview", "status", "--json", "--home", site.home))
        )["zones"][0]["views"]
        rates = np.array([view["rate"] for view in views])
        sent = rates / [1 - view["loss"] for view in views]
        in_time = rates @ [1 - view["late"] for view in views] / sent.sum()
        print(f"in time {in_time:.1%}, at {rates.mean():.1f} Hz")
        return in_time, rates.mean()

    return deploy, figures


def test_eight_cameras_share_a_motes_radio(network, field):
    deploy, figures = field
    network.limit("250kbit")
    deploy(2, 4)
    # A busy host may spoil a window.
    until(lambda: time.sleep(10) or ((now := figures())[0] >= 0.99 and now[1] > 4.7), 35)
    network.lose(20)
    shares = [time.sleep(10) or figures()[0] for _ in range(5)]
    assert np.median(shares) >= 0.7


def test_on_a_link_too_slow_nodes_send_less_and_then_more_again(network, field):
    deploy, figures = field
    aggregator = deploy(2, 4)
    network.limit("64kbit")
    until(lambda: time.sleep(4) or ((now := figures())[0] > 0.5 and 0.4 < now[1] < 2.5), 60)
    network.limit("250kbit")
    until(lambda: time.sleep(4) or figures()[1] > 4.7, 60)
    assert aggregator.end(signal.SIGINT) == 0


def test_after_a_partition_it_resumes_and_uses_nothing_stale(network, field):
    aggregator = field[0](1, 1)
    network.lose(100, both_ways=True)
    aggregator.awaits(**{"cam0-0": "missing"})
    since = len(aggregator.lines)
    time.sleep(30)
    network.lose(0)
    healed = time.time()
    assert aggregator.awaits(**{"cam0-0": "clean"})["time"] - healed < 5
    used = [
        r["time"]
        for r in aggregator.results(since=since)
        if r["views"]["cam0-0"]["state"] != "missing"
    ]
    assert min(used) > healed - 0.5
