"""Scores results against a scene's truth."""

import json
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.benchmarks.scenes.plan import listing


def calibration_error(answers: list[tuple[float, bool]]) -> float:
    """Expected calibration error over five bins of confidence, in points."""
    confidence, right = np.array(answers, float).T
    bins = np.minimum(confidence * 5, 4).astype(int)
    return 100 * float(np.abs(np.bincount(bins, confidence - right)).sum()) / len(answers)


def score(folder: Path, lines: str) -> dict[str, float]:
    """Judge each visit by its last two results, which must both be right.

    Figures are percentages, except `changes`: how often the label changes within a visit.
    """
    results = [json.loads(line) for line in lines.splitlines()]
    cameras = [video.stem for video in listing(folder, "cam*.mp4")]
    tallies: dict[str, list[float]] = defaultdict(list)
    answers = []
    for visit in json.loads((folder / "truth.json").read_text()):
        inside = [r for r in results if visit["start"] <= r["time"] < visit["end"] - 0.01]
        inside = inside or [{"label": "no result", "views": {}}]
        labels, last = [r["label"] for r in inside], inside[-1]
        right = set(labels[-2:]) == {visit["label"] or None}
        tallies["changes"].append(sum(a != b for a, b in pairwise(labels)))
        if visit["label"] in ("empty", ""):
            tallies[visit["label"] or "strangers_refused"].append(100 * right)
            continue
        for name in ("accuracy", "spoiled" if visit["faults"] else "clean"):
            tallies[name].append(100 * right)
        for camera in cameras:
            flagged = last["views"].get(camera, {}).get("state") != "clean"
            tallies["flagged" if camera in visit["faults"] else "false_flags"].append(100 * flagged)
        if last["label"] is not None and "confidence" in last:
            answers.append((last["confidence"], last["label"] == visit["label"]))
    if answers:
        tallies["calibration_error"].append(calibration_error(answers))
    return {name: round(float(np.mean(marks)), 1) for name, marks in sorted(tallies.items())}
