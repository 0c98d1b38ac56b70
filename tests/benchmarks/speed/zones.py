"""One live aggregator, held to one core, under many zones."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import zmq

from coview import Client
from tests.benchmarks.speed.load import fill
from tests.benchmarks.speed.node import peak_memory
from tests.support.processes import Process, Site, until

SECONDS = 15


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def carry(zones, rate, in_step=False):
    with (
        tempfile.TemporaryDirectory() as folder,
        zmq.Context() as context,
        context.socket(zmq.SUB) as results,
    ):
        site, cores = Site(Path(folder), Process), sorted(os.sched_getaffinity(0))
        fill(site.home, zones)
        site.prefix = ["taskset", "-c", str(cores[0])]
        aggregator = site.aggregator("serve", f"--set=every_zone.rate={rate}")
        until(lambda: aggregator.said, 120)
        numbers = (site.ports["node"], zones, rate, int(in_step))
        load = ["-m", "tests.benchmarks.speed.load", *map(str, numbers)]
        nodes = Process(["taskset", "-c", str(cores[-1]), sys.executable, *load])
        aggregator.awaits(zone=f"z{zones - 1}", seconds=120, v0="clean")
        time.sleep(10)
        results.subscribe("")
        results.connect(f"tcp://127.0.0.1:{site.ports['results']}")
        began, spent, ages, whole = time.time(), cpu_seconds(aggregator.pid), [], []
        while time.time() < began + SECONDS:
            result = json.loads(results.recv_multipart()[1])
            ages.append(time.time() - result["time"])
            whole.append(all(view["state"] != "missing" for view in result["views"].values()))
        share = (cpu_seconds(aggregator.pid) - spent) / SECONDS
        late = max(view.late for zone in Client(site.url).status().zones for view in zone.views)
        memory = peak_memory(aggregator.pid)
        nodes.end(9)
        aggregator.end(15)
    return (
        share,
        ages,
        f"{len(whole) - sum(whole)} of {len(whole)} results lack a view; {late:.0%} late",
        memory,
    )


def rows():
    for visits, in_step in (("at their own times", False), ("all at once", True)):
        share, ages, lateness, memory = carry(32, 5, in_step)
        yield (
            f"32 zones of 4 views at 5 Hz, N = 500; visits begin {visits}",
            f"{share:.0%} of a core, {memory:.0f} MB; {lateness}",
            "",
            "",
        )
        usual, worst = np.quantile(ages, [0.5, 0.99])
        yield (
            "there, newest capture to result, median and 99th percentile",
            f"{usual * 1000:.0f} and {worst * 1000:.0f} ms",
            "a tick, 200 ms",
            f"{worst / 0.2:.2f} ticks",
        )
    # A full core would hide the cost, so these run at a rate at which 64 zones fit.
    first = carry(16, 2)[0]
    for zones in (32, 64):
        share, _, lateness, memory = carry(zones, 2)
        yield (
            f"{zones} zones at 2 Hz",
            f"{share:.0%} of a core, {memory:.0f} MB; {lateness}",
            f"16 zones, {first:.0%}",
            f"{share / zones / (first / 16):.2f} times the CPU a zone",
        )
