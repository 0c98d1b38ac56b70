"""Ten times the length, the examples or the views."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from coview.recording.records import to_record
from coview.types.entries import Clock, Started
from coview_shared.messages import Echo, encode
from coview_shared.recording import Recorder
from coview_shared.settings import ZoneSettings
from tests.benchmarks.speed.load import infos, known, observations
from tests.benchmarks.speed.node import peak_memory
from tests.support.processes import command
from tests.support.rig import hello
from tests.support.week import days

USUAL = {"seconds": 200, "examples": 300, "views": 3}


def record(path, seconds, examples, views, zones=1):
    recorder, streams = Recorder(path), []
    recorder.write(to_record(0, Started(every_zone=ZoneSettings(), zones={})))
    for boot in range(zones):
        for entry in (
            known(zone := f"z{boot}", views, examples),
            encode(hello(boot, *infos(zone, views), node=zone)),
            encode(Echo(boot=boot, sent=0, stamp=0)),
        ):
            recorder.write(to_record(0, entry))
        streams += [observations(boot, view) for view in range(views)]
    list(map(next, streams))
    for stamp in range(0, seconds * 10**6, 200_000):
        for entry in (Clock(), *(stream.send(stamp) for stream in streams)):
            recorder.write(to_record(stamp, entry))
    recorder.close()


def replay(**size):
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        record(path := Path(folder) / "a.mcap", **USUAL | size)
        call = command("coview", "replay", path, "--json")
        child, peak = subprocess.Popen(call, stdout=subprocess.DEVNULL), 0
        # Its own peak is read as it runs: the one that wait4 gives counts what its parent held.
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            with suppress(IndexError):
                peak = peak_memory(child.pid)
            time.sleep(0.02)
    return ended[2].ru_utime + ended[2].ru_stime, peak


def rows():
    seconds, memory = replay()
    for what, usual in USUAL.items():
        more, larger = replay(**{what: 10 * usual})
        yield (
            f"replay with {10 * usual:,} {what}",
            f"{more:.1f} s, {larger:.0f} MB",
            f"{usual}: {seconds:.1f} s, {memory:.0f} MB",
            f"{more / seconds:.1f} times the CPU, {larger / memory:.2f} the memory",
        )
    ends = [time.thread_time() for _ in days(7)]
    yield (
        "the seventh day of a simulated week",
        f"{ends[6] - ends[5]:.1f} s",
        f"the second, {ends[1] - ends[0]:.1f} s",
        f"{(ends[6] - ends[5]) / (ends[1] - ends[0]):.2f} times the CPU",
    )
