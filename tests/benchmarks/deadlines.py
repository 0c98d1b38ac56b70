"""Prints the figures of docs/recovery.md: python -m tests.benchmarks.deadlines [PART...]

It needs root, the programs that the slow tests need, and a machine that is not busy.
"""

import argparse
import inspect
import signal
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
import zmq

from coview import Client
from tests.support import faults
from tests.support.namespaces import Network
from tests.support.processes import Process, Site, command, replayed, until
from tests.support.stage import Stage

KEYS = "--set=aggregator.keys=true"


def took(aggregator, **states):
    began = time.monotonic()
    aggregator.awaits(**states)
    return f"{time.monotonic() - began:.1f} s"


def clean_share(results, view):
    return f"{np.mean([result['views'][view]['state'] == 'clean' for result in results]):.0%}"


def sensor(view, site, *rest):
    up, device, cures = faults.with_a_real_sensor(view, site, *rest)
    name, since = {"cam": "RTSP camera", "mic": "Sound server"}[view], len(up.lines)
    for (fault, cure), word in zip(cures.items(), ("frozen", "killed"), strict=True):
        device.server.send_signal(fault)
        yield f"{name} {word}: missing after", took(up, **{view: "missing"})
        time.sleep(6)
        cure()
        yield f"{name} {word}: back after", took(up, **{view: "clean"})
        time.sleep(1)
    yield f"{name} failing: the other view is clean", clean_share(up.results(since=since), "other")


def camera(site, stage, start, folder, patch):
    yield from sensor("cam", site, stage, start, folder, patch)


def microphone(site, stage, start, folder, patch):
    yield from sensor("mic", site, stage, start, folder, patch)


def descriptor(site, stage, folder, patch):
    faults.install_plug_ins(folder, patch)
    faults.with_a_slow_descriptor(site, stage)
    time.sleep(10)
    [view] = Client(site.url).status().zones[0].views
    yield "A descriptor of 0.25 s: delay and rate", f"{view.delay:.2f} s, {view.rate:.1f} Hz"


def restarts(site, stage, start, folder):
    words, recording = faults.node_hours_off(site, stage), folder / "killed.mcap"
    node = start(words)
    time.sleep(8)
    aggregator = site.aggregator("serve", KEYS, "--record", recording)
    until(lambda: aggregator.said)
    yield "The aggregator starts last: results after", took(aggregator, cam="clean")
    node.end(signal.SIGKILL)
    aggregator.awaits(cam="missing")
    start(words)
    yield "A node restarts: results after", took(aggregator, cam="clean")
    pause = np.diff([result["time"] for result in aggregator.results()]).max()
    yield "A node restarts: longest pause in results", f"{pause:.1f} s"
    error = Client(site.url).status().zones[0].views[0].clock_offset - faults.HOURS_OFF
    yield "A clock is hours off: error", f"{1000 * abs(error):.2f} ms"
    aggregator.end(signal.SIGKILL)
    lost = aggregator.results()[-1]["time"] - replayed(recording)[-1]["time"]
    yield "The aggregator is killed: its recording loses", f"{lost:.1f} s"


def keys(site, stage, start):
    good, bad = site.enrol("good"), site.enrol("bad")
    record = (site.home / "nodes/good.json").rename(site.home / "later")
    aggregator = site.aggregator("serve", KEYS)
    node = start(command("coview-node", "run", good, stage.source("cam")))
    until(lambda: any("refused this node's key" in line for line in node.said))
    record.rename(site.home / "nodes/good.json")
    yield "A key is allowed: results after", took(aggregator, cam="clean")
    since, rng = len(aggregator.lines), np.random.default_rng(0)
    with (
        zmq.Context() as context,
        faults.open_socket(context, zmq.XPUB, site.ports["observation"], bad) as flood,
    ):
        flood.linger = 0
        flood.recv()
        for _ in range(100):
            faults.send_rubbish(flood, rng)
            time.sleep(0.03)
    share = clean_share(aggregator.results(since=since), "cam")
    yield "A node floods: another's view is clean", share
    site.coview("revoke", "good")
    yield "A key is revoked: missing after", took(aggregator, cam="missing")


def radio(site, network, start, folder):
    deploy, figures = faults.far_cameras(site, network, start, folder)

    def after(seconds):
        time.sleep(seconds)
        return "{:.0%} in time, at {:.1f} Hz".format(*figures())

    network.limit("250kbit")
    deploy(2, 4)
    yield "8 cameras on 250 kbit/s", after(12)
    network.limit("64kbit")
    yield "30 s after it falls to 64 kbit/s", after(30)
    network.limit("250kbit")
    yield "30 s after it is restored", after(30)


def loss(site, network, start, folder):
    deploy, figures = faults.far_cameras(site, network, start, folder)
    network.limit("250kbit")
    deploy(2, 4)
    network.lose(20)
    share = np.median([time.sleep(10) or figures()[0] for _ in range(5)])
    yield "8 cameras on 250 kbit/s, with 20% lost: median of five spans", f"{share:.0%} in time"


def partition(site, network, start, folder):
    aggregator = faults.far_cameras(site, network, start, folder)[0](1, 1)
    network.lose(100, both_ways=True)
    time.sleep(30)
    network.lose(0)
    yield "The link is cut for 30 s: results after", took(aggregator, **{"cam0-0": "clean"})


PARTS = {
    part.__name__: part
    for part in (camera, microphone, descriptor, restarts, keys, radio, loss, partition)
}


def measure(part):
    """Gives the part those of its surroundings that it names, and clears them away afterwards."""
    wanted = inspect.signature(part).parameters
    with ExitStack() as stack:

        def start(words, **options):
            process = Process(words, **options)
            stack.callback(process.end, signal.SIGKILL)
            return process

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        given = {
            "folder": folder,
            "start": start,
            "site": Site(folder, start),
            "stage": stack.enter_context(closing(Stage())),
            "patch": stack.enter_context(pytest.MonkeyPatch.context()),
            "network": stack.enter_context(closing(Network())) if "network" in wanted else None,
        }
        given["patch"].setenv("OPENBLAS_NUM_THREADS", "1")
        for row in part(*(given[name] for name in wanted)):
            print("|", " | ".join(row), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    names = parser.parse_args().parts
    if unknown := set(names) - set(PARTS):
        parser.error(f"no part is named {min(unknown)}")
    print("| What | Measured |\n|---|---|")
    for name in names:
        measure(PARTS[name])


if __name__ == "__main__":
    main()
