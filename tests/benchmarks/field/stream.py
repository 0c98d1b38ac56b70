"""What learning from the stream is worth: python -m tests.benchmarks.field.stream

With an empty window, HBCT is a weighted mean of one Gaussian process for each view. The setting
`window=0` also stops the views from being compared on the stream, so both are measured.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from tests.benchmarks.field.tasks import TASKS, WITH_TWO_VIEWS, score, spans
from tests.benchmarks.field.trials import (
    described,
    in_pairs,
    parser_for,
    print_heading,
    print_row,
    results,
)

NOTHING_JOINS = """
from coview.__main__ import main
from coview.learning.model import Model
Model.learn = lambda *_: False
main()
"""


def with_an_empty_window(*words):
    call = [sys.executable, "-c", NOTHING_JOINS, "replay", *map(str, words)]
    return subprocess.run(call, stdout=subprocess.PIPE, text=True, check=True).stdout


def figures(task, take, folder):
    recording, every = described(task, take, "", folder), spans(take / "labels.csv")
    first = sorted({label: (start, end, label) for start, end, label in every[::-1]}.values())
    for lessons in (every, first):
        for said in (
            results(lessons, recording),
            results(lessons, recording, replay=with_an_empty_window),
            results(lessons, recording, "--set=every_zone.window=0"),
        ):
            yield float(score(task, take, said)["accuracy"])


def main():
    options = parser_for(__doc__, WITH_TWO_VIEWS).parse_args()
    ways = ("Coview", "weighted mean", "no stream")
    print_heading("task", *ways, *(f"one lesson: {way}" for way in ways))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for name in options.tasks:
            cases = [(TASKS[name], take, folder) for take in TASKS[name].takes]
            found = in_pairs(lambda case: list(figures(*case)), cases)
            print_row(name, *map(mean, zip(*found, strict=True)))


if __name__ == "__main__":
    main()
