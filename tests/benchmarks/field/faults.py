"""Real takes with simulated faults: python -m tests.benchmarks.field.faults

One camera is spoiled for the second half of the scored part, and `coview compare` scores Coview
beside summed scores. Each camera takes its turn.
"""

import csv
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean

import av
import cv2
import numpy as np

from tests.benchmarks.accuracy import run
from tests.benchmarks.field.tasks import TASKS, media, spans
from tests.benchmarks.field.trials import in_pairs, parser_for, print_heading, print_row, sources
from tests.support.media import noisy, scene, write_spans, write_video

FAULTS = ("covered", "stuck", "dead")
METHODS = ("Coview", "summed scores")


def spoiled(file, fault, since, folder):
    def frames(stream):
        rng, held = np.random.default_rng(0), None
        for frame in stream.container.decode(stream):
            if frame.time < since:
                yield (held := frame.to_ndarray(format="bgr24"))
            elif fault == "covered":
                yield noisy(cv2.resize(scene("covered"), held.shape[1::-1]), rng)
            elif fault == "stuck":
                yield held

    with av.open(file) as container:
        stream = container.streams.video[0]
        return write_video(folder / file.name, list(frames(stream)), float(stream.average_rate))


def scores(task, take, camera, fault):
    """Means over the classes, of the ticks from the fault's start."""
    truth = spans(take / "truth.csv")
    later = truth[len(truth) // 2 :]
    with tempfile.TemporaryDirectory() as scratch:
        folder, since = Path(scratch), sum(truth[len(truth) // 2 - 1][:2]) / 2
        files = [spoiled(f, fault, since, folder) if f == camera else f for f in media(take)]
        words = ["--labels", take / "labels.csv", "--truth", write_spans(folder / "t.csv", later)]
        run("coview", "compare", *sources(task, take, "", files), *words, "--csv", folder / "o.csv")
        rows = csv.DictReader((folder / "o.csv").read_text("utf-8-sig").splitlines())
        return {
            row["method"]: 100 * mean(float(x) for key, x in row.items() if "accuracy on" in key)
            for row in rows
        }


def main():
    options = parser_for(__doc__, ("postures", "postures-objects", "ceiling", "table")).parse_args()
    print_heading("task", *(f"{fault}: {method}" for fault, method in product(FAULTS, METHODS)))
    for name in options.tasks:
        task, cells = TASKS[name], []
        for fault in FAULTS:
            cases = [(task, take, camera, fault) for take in task.takes for camera in media(take)]
            found = in_pairs(lambda case: scores(*case), cases)
            cells += [mean(each[method] for each in found) for method in METHODS]
        print_row(name, *cells)


if __name__ == "__main__":
    main()
