"""Accuracy on real recordings, beside a rival's: python -m tests.benchmarks.field"""

import argparse
import json
import subprocess
import sys
import tempfile
from math import nan
from pathlib import Path
from statistics import mean

from coview.types.results import Visit
from tests.benchmarks.accuracy import WITHOUT, run
from tests.benchmarks.field.live import played_live
from tests.benchmarks.field.tasks import (
    TASKS,
    WITH_STRANGERS,
    every_third_class,
    media,
    score,
    score_visits,
    spans,
)
from tests.support.media import write_spans

LENIENT = "--set=every_zone.strictness=0"


def sources(task, take, descriptor):
    words = [f"{file.stem}={file}" for file in media(take)]
    for file in media(take) if task.descriptor or descriptor else ():
        words += ["--set", f"{file.stem}.descriptor={task.descriptor or descriptor}"]
    return [*words, "--kind", task.kind]


def described(task, take, descriptor, folder):
    """Describe the files once, into a recording that each trial then teaches and replays."""
    recording = folder / f"{task.folder}-{task.kind}-{take.name}-{descriptor}.mcap"
    if not recording.exists():
        words, draft = sources(task, take, descriptor), recording.with_suffix(".draft")
        empty = [span for span in spans(take / "labels.csv") if span[2] == "empty"]
        if empty and task.kind == "objects":
            words += ["--labels", write_spans(recording.with_suffix(".csv"), empty)]
        draft.unlink(missing_ok=True)
        run("coview", "replay", *words, "--record", draft, "--json")
        draft.rename(recording)
    return recording


def trial(task, recordings, *words, strangers=False):
    """A score for each take."""
    scores = []
    for take, recording in recordings.items():
        untaught = every_third_class(take) if strangers else []
        lessons = [span for span in spans(take / "labels.csv") if span[2] not in untaught]
        labels = write_spans(recording.with_suffix(".csv"), lessons)
        lines = run("coview", "replay", recording, "--labels", labels, "--json", *words)
        scores.append(score(task, take, list(map(json.loads, lines.splitlines())), untaught))
    return scores


def visits(recordings, *words):
    """As `trial` gives, with the share of right visits as the accuracy."""
    scores = []
    for take, recording in recordings.items():
        lines = run(
            "coview", "replay", recording, "--labels", take / "labels.csv", "--visits", *words
        )
        given = [Visit(**json.loads(line)) for line in lines.splitlines()]
        scores.append({"accuracy": score_visits(take, given), "null": nan, "refused": nan})
    return scores


def rival(task, take):
    files = [f"{file.stem}={file}" for file in media(take)]
    words = ["--labels", take / "labels.csv", task.kind, task.descriptor]
    call = [sys.executable, "-m", "tests.benchmarks.field.rival", "replay", *files, *words]
    lines = subprocess.run(call, stdout=subprocess.PIPE, text=True, check=True).stdout
    return score(task, take, list(map(json.loads, lines.splitlines())))


def live(task, take):
    files = {file.stem: file for file in media(take)}
    return score(task, take, played_live(files, spans(take / "labels.csv"), task.kind))


def rows(name, options, folder):
    task = TASKS[name]
    recordings = {take: described(task, take, options.descriptor, folder) for take in task.takes}
    yield "default", trial(task, recordings)
    yield "strictness 0", trial(task, recordings, LENIENT)
    if name in WITH_STRANGERS:
        yield "every third class untaught", trial(task, recordings, strangers=True)
    if options.visits:
        yield "visits", visits(recordings)
        yield "visits, strictness 0", visits(recordings, LENIENT)
    if options.ablate:
        for title, word in WITHOUT.items():
            yield f"strictness 0, {title}", trial(task, recordings, LENIENT, word)
        views = [file.stem for file in media(task.takes[0])]
        for view in views if len(views) > 1 else ():
            yield f"strictness 0, {view} alone", trial(task, recordings, LENIENT, "--only", view)
    if options.rival:
        yield "rival", [rival(task, take) for take in task.takes]
    if options.live:
        yield "live", [live(task, take) for take in task.takes]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), help=", ".join(TASKS))
    parser.add_argument("--descriptor", default="", help="for every view; actions keeps its own")
    parser.add_argument("--ablate", action="store_true", help="also score it without each part")
    parser.add_argument("--visits", action="store_true", help="also score its visits")
    parser.add_argument("--rival", action="store_true", help="also score the rival")
    parser.add_argument("--live", action="store_true", help="also play it through a node")
    parser.add_argument("--keep", type=Path, help="keep descriptors here, and reuse them")
    options = parser.parse_args()
    print("| task | how | accuracy | null | strangers refused | takes |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tasks:
            for title, scores in rows(name, options, options.keep or Path(scratch)):
                means = (f"{mean(each[figure] for each in scores):.1f}" for figure in scores[0])
                takes = " ".join(f"{each['accuracy']:.0f}" for each in scores)
                print("|", " | ".join([name, title, *means, takes]), "|", flush=True)


if __name__ == "__main__":
    main()
