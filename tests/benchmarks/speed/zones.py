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


def carry(zones):
    with (
        tempfile.TemporaryDirectory() as folder,
        zmq.Context() as context,
        context.socket(zmq.SUB) as results,
    ):
        site, cores = Site(Path(folder), Process), sorted(os.sched_getaffinity(0))
        fill(site.home, zones)
        site.prefix = ["taskset", "-c", str(cores[0])]
        aggregator = site.aggregator("serve")
        until(lambda: aggregator.said, 120)
        load = ["-m", "tests.benchmarks.speed.load", str(site.ports["node"]), str(zones)]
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
    first = None
    for zones in (16, 32, 64):
        share, ages, lateness, memory = carry(zones)
        first = first or share / zones
        yield (
            f"{zones} zones of 4 views, N = 500",
            f"{share:.0%} of a core, {memory:.0f} MB; {lateness}",
            "16 zones",
            f"{share / zones / first:.2f} times the CPU a zone",
        )
        if zones == 32:
            worst = np.quantile(ages, 0.99)
            yield (
                "newest capture to result, 99th percentile, at 32 zones",
                f"{worst * 1000:.0f} ms",
                "a tick, 200 ms",
                f"{worst / 0.2:.2f} ticks",
            )
