"""Tells an empty room from an occupied one in unstaged footage: in replay, then live.

    COVIEW_DATA=FOLDER python -m tests.benchmarks.people

FOLDER/video holds people-one-by-one.mp4 (Intel IoT DevKit sample videos, CC BY 4.0), with
people-one-by-one.labels.csv to teach and people-one-by-one.truth.csv to score against.
The live half plays the film in real time, which takes 140 s.
"""

import os
import sys
from pathlib import Path

from coview.replay.spans import read_spans
from coview_shared.errors import InputError
from coview_shared.names import DEFAULT_ZONE
from coview_shared.program import run_program
from tests.benchmarks.field.live import played_live
from tests.support.processes import replayed

TARGET = 0.9


def report(name, results, truth):
    """Null counts as wrong. Returns whether the target is met."""
    pairs = [(s.label, r["label"]) for s in truth for r in results if s.start <= r["time"] < s.end]
    right = sum(label == answer for label, answer in pairs)
    null = sum(answer is None for _, answer in pairs)
    share = right / max(1, len(pairs))
    print(f"{name}: {share:.1%}, {right} of {len(pairs)} ticks; {null} null", flush=True)
    return share >= TARGET


def main():
    if not (data := os.environ.get("COVIEW_DATA")):
        raise InputError("set COVIEW_DATA to the folder that holds video/people-one-by-one.mp4")
    video = Path(data) / "video/people-one-by-one.mp4"
    labels = video.with_suffix(".labels.csv")
    lessons = read_spans(labels, [DEFAULT_ZONE])
    truth = read_spans(video.with_suffix(".truth.csv"), [DEFAULT_ZONE])
    if truth[0].start < lessons[-1].end:
        raise InputError("the truth must start after the last lesson, or taught ticks would count")
    met = [
        report("replay", replayed(f"cam={video}", "--labels", labels), truth),
        report("live", played_live({"cam": video}, [span[:3] for span in lessons]), truth),
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    run_program("people", main)
