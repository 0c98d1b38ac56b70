"""Replay of a staged scene, beside a plain script that does the same job."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.scenes.plan import SCENES
from tests.benchmarks.scenes.staging import make
from tests.support.processes import command


def rows():
    scene, times = SCENES["counter"], []
    with tempfile.TemporaryDirectory() as name:
        make(scene, folder := Path(name), 0)
        words = [
            "replay",
            *(f"cam{j}={folder}/cam{j}.mp4" for j in range(2)),
            "--labels",
            f"{folder}/labels.csv",
            "--json",
        ]
        for _ in range(3):
            for call in (
                command("coview", *words),
                [sys.executable, "-m", "tests.benchmarks.scenes.baseline", *words],
            ):
                began = time.perf_counter()
                subprocess.run(call, stdout=subprocess.DEVNULL, check=True)
                times.append(time.perf_counter() - began)
    length = scene.start(scene.classes * scene.taught + scene.visits)
    ours, theirs = length / np.median(np.reshape(times, (-1, 2)), axis=0)
    yield (
        "replay of the counter scene",
        f"{ours:.0f} times real time",
        f"kernel ridge with summed scores, {theirs:.0f}",
        f"{ours / theirs:.2f} times faster",
    )
