"""`HBCTClassifier` on the six-view digits: python -m tests.benchmarks.digits [FIRST_SEED]"""

import sys

import numpy as np

from coview import HBCTClassifier
from tests.benchmarks.data import data_folder

CASES = {
    "1 label a class": (1, 0, 0.1),
    "5 labels": (5, 0, 0.1),
    "5 labels, 40% with a view from another class": (5, 0.4, 0.1),
    "5 labels, one class makes up 25%": (5, 0, 0.25),
    "1 label, one class makes up 90%": (1, 0, 0.9),
    "5 labels, one class makes up 90%": (5, 0, 0.9),
}
MODELS = {"default": {}, "no indicators": {"indicators": False}, "no window": {"window": 0}}


def draw(views, labels, seed, taught, conflict, share):
    """The labelled rows come first. Class `seed` makes up `share` of the others."""
    rng = np.random.default_rng(seed)
    pools = [rng.permutation(np.flatnonzero(labels == digit)) for digit in range(10)]
    most = min(round(500 * share), 180)
    counts = [
        most if digit == seed % 10 else round(most / share * (1 - share) / 9) for digit in range(10)
    ]
    rest = np.concatenate(
        [pool[taught : taught + count] for pool, count in zip(pools, counts, strict=True)]
    )
    rows = np.concatenate([*(pool[:taught] for pool in pools), rest])
    Xs, truth = [view[rows] for view in views], labels[rows]
    for row in 10 * taught + np.flatnonzero(rng.random(len(rest)) < conflict):
        view = rng.integers(len(views))
        Xs[view][row] = views[view][rng.choice(np.flatnonzero(labels != truth[row]))]
    return Xs, np.where(np.arange(len(rows)) < 10 * taught, truth, np.nan), truth


def main():
    tables = [
        np.loadtxt(path, delimiter=",", skiprows=1)
        for path in sorted(data_folder().glob("mfeat/*.csv"))
    ]
    views, labels, first = (
        [table[:, :-1] for table in tables],
        tables[0][:, -1],
        int([*sys.argv, 0][1]),
    )
    print("| Case |", " | ".join(MODELS), "|\n|---" + "|---" * len(MODELS) + "|")
    for name, case in CASES.items():
        draws = [draw(views, labels, seed, *case) for seed in range(first, first + 5)]
        scores = [
            np.mean(
                [
                    (HBCTClassifier(**options).fit(Xs, y).transduction_ == truth)[
                        np.isnan(y)
                    ].mean()
                    for Xs, y, truth in draws
                ]
            )
            for options in MODELS.values()
        ]
        print(f"| {name} |", " | ".join(f"{100 * score:.1f}" for score in scores), "|", flush=True)


if __name__ == "__main__":
    main()
