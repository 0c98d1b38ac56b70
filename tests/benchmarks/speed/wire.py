"""Bytes on a real link, counted by the kernel. Needs root."""

import json
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks.speed.footage import frames, jpeg
from tests.support.namespaces import Network
from tests.support.processes import Process, Site, command

SECONDS, ETHERNET, TCP_IP = 20, 14, 52


def counters(host):
    [link] = json.loads(host.run("ip -json -stats link show wire"))
    return np.array(
        [[link["stats64"][way][what] for what in ("bytes", "packets")] for way in ("tx", "rx")]
    )


def traffic(pictures, background):
    """Bytes and packets, from the node and to it."""
    with tempfile.TemporaryDirectory() as name, closing(Network()) as network:
        (folder := Path(name) / "pictures").mkdir()
        for index, picture in enumerate(pictures):
            cv2.imwrite(str(folder / f"{index}.bmp"), picture)
        cv2.imwrite(f"{name}/empty.bmp", background)
        site = Site(Path(name), Process)
        site.prefix, file = network.server.prefix, site.enrol("node", host=network.server.address)
        aggregator = site.aggregator("serve", "--set=aggregator.host=0.0.0.0")
        words = (f"cam={folder}", "--set=cam.loop=true", f"--set=cam.background={name}/empty.bmp")
        node = Process(
            network.field.prefix + command("coview-node", "run", file, *words, "--home", name)
        )
        aggregator.awaits(cam="clean")
        time.sleep(3)
        before = counters(network.field)
        time.sleep(SECONDS)
        counts = counters(network.field) - before
        node.end(15)
        aggregator.end(15)
    return counts


def rows():
    pictures = frames()
    people = pictures[45:85:8] + pictures[135:200:8]
    (sent, packets), _ = busy = traffic(people, pictures[0])
    ours = (sent - packets * (ETHERNET + TCP_IP)) / (5 * SECONDS)
    theirs = np.mean([len(jpeg(picture)) for picture in people])
    yield (
        "an observation, with framing, encryption and its share of probes",
        f"{ours:.0f} bytes",
        f"the frame as JPEG of quality 75, {theirs:,.0f} bytes",
        f"{theirs / ours:.0f} times fewer",
    )
    for what, counts in (
        ("something new in every frame", busy),
        ("a still scene", traffic(people[:1], pictures[0])),
    ):
        size, packets = counts.sum(axis=0)
        yield (
            f"IP traffic both ways: {what}",
            f"{8 * (size - ETHERNET * packets) / SECONDS / 1000:.1f} kbit/s",
            "",
            "",
        )
