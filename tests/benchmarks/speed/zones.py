"""One live aggregator under many zones: held to one core, and then with workers."""

import json
import os
import signal
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zmq

from coview import Client
from tests.benchmarks.speed.load import fill
from tests.benchmarks.speed.node import peak_memory
from tests.support.processes import Process, Site, descendants, until

SECONDS, RATE, SOME = 12, 5, 24
CORES = sorted(os.sched_getaffinity(0))
LATE = 0.4  # seconds from capture to result: a tick, and the deadline


class Carried(NamedTuple):
    shares: list[float]  # of a core: the aggregator's own process, and then each worker
    ages: list[float]
    lacking: int  # results without every view
    memory: float

    @property
    def late(self):
        return sum(age > LATE for age in self.ages) + self.lacking

    def __str__(self):
        usual, worst = 1000 * np.quantile(self.ages, [0.5, 0.99])
        return (
            f"{' + '.join(f'{share:.0%}' for share in self.shares)} of a core, "
            f"{self.memory:.0f} MB; results take {usual:.0f} ms, and the 99th percentile "
            f"{worst:.0f}; {self.late} of {len(self.ages)} are late or lack a view"
        )


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def loaded(zones, scene="busy", cores=1):
    """Gives the site, the aggregator, and a function that collects results for some seconds."""
    with (
        tempfile.TemporaryDirectory() as folder,
        zmq.Context() as context,
        context.socket(zmq.SUB) as results,
    ):

        def listen(seconds):
            """Each result, with the time of its coming."""
            while results.poll(0):
                results.recv_multipart()
            heard, end = [], time.time() + seconds
            while time.time() < end:
                if results.poll(100):
                    heard.append((time.time(), json.loads(results.recv_multipart()[1])))
            return heard

        site = Site(Path(folder), Process)
        fill(site.home, zones)
        site.prefix = ["taskset", "-c", ",".join(map(str, CORES[:cores]))]
        aggregator = site.aggregator("serve", f"--set=every_zone.rate={RATE}")
        until(lambda: aggregator.said, 120)
        words = ["tests.benchmarks.speed.load", site.ports["node"], zones, RATE, scene]
        nodes = Process(["taskset", "-c", str(CORES[-1]), sys.executable, "-m", *map(str, words)])
        try:
            results.subscribe("")
            results.connect(f"tcp://127.0.0.1:{site.ports['results']}")
            # Each zone fits its model at its first tick, and then has to catch up.
            for _ in range(30):
                fresh = [r["zone"] for came, r in listen(1) if came - r["time"] < LATE]
                if len(fresh) >= zones * (RATE - 0.2):
                    break
            listen(6)
            yield site, aggregator, listen
        finally:
            nodes.end(9)
            aggregator.end(15)


def carry(aggregator, listen):
    pids = [aggregator.pid, *descendants(aggregator.pid)]
    before, heard = np.array([*map(cpu_seconds, pids)]), listen(SECONDS)
    return Carried(
        ((np.array([*map(cpu_seconds, pids)]) - before) / SECONDS).tolist(),
        [came - result["time"] for came, result in heard],
        sum(any(v["state"] == "missing" for v in r["views"].values()) for _, r in heard),
        sum(map(peak_memory, pids)),
    )


def on_one_core(zones, scene="busy"):
    with loaded(zones, scene) as (_, aggregator, listen):
        return carry(aggregator, listen)


def with_workers(zones):
    with loaded(zones, cores=2) as (site, aggregator, listen):
        carried = carry(aggregator, listen)
        own = f"{carried.shares[0] / sum(carried.shares):.2f} of the CPU"
        yield f"{zones} busy zones on two cores", str(carried), "the main process", own
        os.kill(descendants(aggregator.pid)[0], signal.SIGKILL)
        began, heard = time.time(), listen(SECONDS + zones / 4)
        problems = Client(site.url).status().problems
    lost = {problem.split()[1] for problem in problems if "restarted" in problem}
    back, times = {}, {}
    for came, result in heard:
        times.setdefault(result["zone"], []).append(result["time"])
        if result["time"] > began and result["label"]:
            back.setdefault(result["zone"], came - began)
    gap = max(b - a for zone in times.keys() - lost for a, b in pairwise(times[zone]))
    yield (
        f"a worker with {len(lost)} of them is killed",
        f"the last is back after {max(back.get(zone, np.inf) for zone in lost):.1f} s",
        "the others' longest step from result to result",
        f"{gap * RATE:.1f} ticks",
    )


def rows():
    busy = on_one_core(SOME)
    yield f"{SOME} busy zones of 4 views at 5 Hz, N = 500, on one core", str(busy), "", ""
    for scene in ("still", "empty"):
        quiet = on_one_core(SOME, scene)
        ratio = f"{quiet.shares[0] / busy.shares[0]:.2f} times the CPU"
        yield f"{SOME} {scene} zones", str(quiet), f"{SOME} busy ones", ratio
    zones = max(SOME, 4 * int(0.8 * SOME / busy.shares[0] / 4))  # so many surely fit
    while not busy.late:  # until it is too many
        busy = on_one_core(zones := zones + 4)
        yield f"{zones} busy zones on one core", str(busy), "", ""
    for zones in (16, 32, 64):
        yield from with_workers(zones)
