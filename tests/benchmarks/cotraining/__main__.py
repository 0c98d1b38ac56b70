"""Prints the tables of docs/papers.md: python -m tests.benchmarks.cotraining [--plots FOLDER]"""

import argparse
import sys
from pathlib import Path

from tests.benchmarks.cotraining.agreement import Agreement
from tests.benchmarks.cotraining.figures import Panel, draw, print_table
from tests.benchmarks.cotraining.methods import accuracy
from tests.benchmarks.cotraining.objects import Objects
from tests.benchmarks.cotraining.splits import Case
from tests.benchmarks.data import data_folder

LABELS = (4, 7, 10, 15)
FUSIONS = ("summed scores", "Bayesian co-training", "published HBCT", "Coview")
OTHERS = ("filter, speech", "filter, gesture", "kernel combination")
LEAD = 20  # points by which published HBCT must lead, with 4 labels and 90% disagreement


def sweep(task, labels, partial=False):
    return [Case(labels, share, partial) for share in task.disagreements]


def by_share(cases):
    return {f"{case.disagreement}%": case for case in cases}


def main_figures(task, methods, numbers):
    """Accuracy against the number of labels, and against the disagreement."""
    shares = (0, 50, task.disagreements[-1])
    panels = [
        Panel(f"{d}% disagreement", task, methods, [Case(m, d) for m in LABELS]) for d in shares
    ]
    yield numbers[0], "labels", panels
    yield (
        numbers[1],
        "disagreement",
        [Panel(f"{m} labels", task, methods, sweep(task, m)) for m in LABELS],
    )
    cases = {f"{m} labels, {d}%": Case(m, d) for m in (4, 15) for d in shares}
    print_table(task.name.capitalize(), task, methods, cases)


def figures(objects, agreement):
    yield from main_figures(objects, (*objects.views, *FUSIONS), (2, 3))
    yield from main_figures(agreement, (*agreement.views, *OTHERS, *FUSIONS), (4, 5))
    searches, levels = ("published HBCT", "by likelihood"), ("P = 1", "P = 2", "P = 3", "Coview")
    tunings = [Panel(t.name, t, searches, sweep(t, 10)) for t in (objects, agreement)]
    partial = Panel("objects, partly occluded", objects, levels, sweep(objects, 10, partial=True))
    yield 6, "disagreement", tunings
    yield 7, "disagreement", [partial]
    for title, task, methods, cases in (*tunings, partial):
        print_table(f"{title.capitalize()}, 10 labels", task, methods, by_share(cases))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plots", type=Path, help="draw hbct-2.png to hbct-7.png in this folder")
    folder = parser.parse_args().plots
    if folder and (not folder.is_dir() or any(folder.glob("hbct-?.png"))):
        parser.error(f"{folder} must be a folder that does not hold these plots yet")
    objects, agreement = Objects(data_folder()), Agreement(data_folder())
    for number, across, panels in figures(objects, agreement):
        if folder:
            draw(folder / f"hbct-{number}.png", across, panels)
    for task in (objects, agreement):
        worst = Case(4, task.disagreements[-1])
        cases = {"labelled rows corrupted too": worst, "clean": worst._replace(clean_labels=True)}
        title = f"{task.name.capitalize()}, 4 labels, {worst.disagreement}%"
        print_table(title, task, (*FUSIONS, "Coview, told nothing"), cases)
    rivals = ("Bayesian co-training", *objects.views)
    hbct, *others = (accuracy(objects, m, Case(4, 90))[0] for m in ("published HBCT", *rivals))
    print(f"\nPublished HBCT leads {', '.join(rivals)} by {hbct - max(others):.1f} points or more.")
    sys.exit(int(hbct - max(others) < LEAD))


if __name__ == "__main__":
    main()
