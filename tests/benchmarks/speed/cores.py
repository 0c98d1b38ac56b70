"""Replay of many zones, on two cores against one."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.speed.growth import record
from tests.benchmarks.speed.zones import CORES
from tests.support.processes import command

ZONES, SECONDS = 8, 200


def rows():
    times, outputs = {1: [], 2: []}, set()
    with tempfile.TemporaryDirectory() as folder:
        record(path := Path(folder) / "a.mcap", SECONDS, examples=300, views=4, zones=ZONES)
        for cores in (1, 2, 2, 1):
            held = ["taskset", "-c", ",".join(map(str, CORES[:cores]))]
            began = time.perf_counter()
            outputs.add(subprocess.check_output(held + command("coview", "replay", path, "--json")))
            times[cores].append(time.perf_counter() - began)
    assert len(outputs) == 1
    one, two = (sum(taken) / len(taken) for taken in times.values())
    yield (
        f"replay of {ZONES} busy zones for {SECONDS} s, on two cores",
        f"{two:.1f} s",
        f"on one, {one:.1f} s",
        f"{one / two:.2f} times the throughput",
    )
