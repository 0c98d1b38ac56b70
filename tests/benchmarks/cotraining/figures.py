"""Prints a figure's numbers as a Markdown table, and draws its curves."""

import io
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from tests.benchmarks.cotraining.methods import accuracy

AXES = {"labels": "labels a class", "disagreement": "view disagreement (%)"}
BOLD = {"published HBCT": "black", "P = 3": "black", "Coview": "crimson"}


class Panel(NamedTuple):
    title: str
    task: object
    methods: tuple
    cases: list


def print_table(title, task, methods, cases):
    """`cases` maps each column's heading to its case."""
    print(f"\n| {title} |", " | ".join(cases), "|\n" + "|---" * (len(cases) + 1) + "|")
    for method in methods:
        cells = ("{:.0f} ± {:.0f}".format(*accuracy(task, method, case)) for case in cases.values())
        print(f"| {method} |", " | ".join(cells), "|", flush=True)


def draw(path, across, panels):
    """`across` is the field of the cases that varies."""
    figure = Figure(figsize=(2.2 + 2.4 * len(panels), 3), layout="constrained")
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, panel in zip(row, panels, strict=True):
        steps = [getattr(case, across) for case in panel.cases]
        colours = iter(("C0", "C9", "C8", "C2", "C4", "C7", "C1"))
        for method in panel.methods:
            mean, deviation = np.transpose([accuracy(panel.task, method, c) for c in panel.cases])
            colour, width = (BOLD[method], 2) if method in BOLD else (next(colours), 1)
            axes.errorbar(steps, mean, deviation, label=method, c=colour, lw=width, elinewidth=0.5)
        axes.set(title=panel.title, xlabel=AXES[across], xticks=steps)
    row[0].set_ylabel("accuracy (%)")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside right", frameon=False)
    figure.savefig(picture := io.BytesIO(), dpi=80)
    Image.open(picture).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path)
