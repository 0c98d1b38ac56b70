"""Whether confidence means what it says: python -m tests.benchmarks.field.reliability

It draws docs/plots/reliability.png. Every task counts alike, whatever its length.
"""

import tempfile
from pathlib import Path
from statistics import mode

import numpy as np
from matplotlib.figure import Figure

from tests.benchmarks.field.tasks import TASKS, spans
from tests.benchmarks.field.trials import (
    described,
    in_pairs,
    parser_for,
    print_heading,
    print_row,
    results,
)

EDGES = (0, 0.3, 0.5, 0.7, 0.9)
PLOT = Path(__file__).parents[3] / "docs/plots/reliability.png"


def answers(task, take, folder):
    """The confidence of each answer that names a class, and whether it is right.

    A sound or movement counts once. An `objects` zone says `empty` by rule, so that is left out.
    """
    said = results(spans(take / "labels.csv"), described(task, take, "", folder))
    unnamed = (None, "empty") if task.kind == "objects" else (None,)
    for start, end, true in spans(take / "truth.csv"):
        named = [r for r in said if start <= r["time"] < end and r["label"] not in unnamed]
        if task.events and named:
            commonest = mode(r["label"] for r in named)
            named = [r for r in named if r["label"] == commonest][-1:]
        yield from ((r["confidence"], r["label"] == true) for r in named)


def main():
    names = [name for name, task in TASKS.items() if not task.presence]
    options, rows = parser_for(__doc__, names).parse_args(), []
    print_heading("task", "answers at 0.9 or more", "right")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tasks:
            cases = [
                (TASKS[name], take, options.keep or Path(scratch)) for take in TASKS[name].takes
            ]
            own = np.concatenate(in_pairs(lambda case: list(answers(*case)), cases))
            rows.append(np.c_[own, np.full(len(own), 1 / len(own))])
            print_row(name, 100 * np.mean(sure := own[:, 0] >= 0.9), 100 * own[sure, 1].mean())
    confidence, right, weights = np.concatenate(rows).T
    print_row(
        "all",
        100 * np.average(sure := confidence >= 0.9, weights=weights),
        100 * np.average(right[sure], weights=weights[sure]),
    )
    bins = np.digitize(confidence, EDGES[1:])
    share, x, y = (np.bincount(bins, weights * each) for each in (1, confidence, right))
    axes = (figure := Figure((4.6, 4), layout="constrained")).subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot(x / share, y / share, "o-")
    for at in zip(x / share, y / share, share / share.sum(), strict=True):
        axes.annotate(f"{at[2]:.0%}", at[:2], (-6, 7), textcoords="offset points", ha="center")
    axes.set(xlabel="Confidence", ylabel="Share that is right", xlim=(0, 1.05), ylim=(0, 1.08))
    axes.set_title("Each point has the share of answers shown", fontsize="medium")
    figure.savefig(PLOT)


if __name__ == "__main__":
    main()
