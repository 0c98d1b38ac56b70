"""Lessons described again, or taught afresh: python -m tests.benchmarks.described_again

Each take is taught with another descriptor, while its lessons are kept as a node keeps them. They
are then described with the default one, and scored at strictness 0.
"""

import argparse
import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import mean

from coview.cli.tapes import open_player
from coview.teaching.transfer import pack_examples
from coview.types.examples import Reading
from coview_node.assembly.views import make_view_groups, make_views
from coview_node.lessons.buffer import MediaBuffer
from coview_node.lessons.redescribe import describe_again
from coview_node.storage.clip import medium_of
from coview_shared.configure import configure
from tests.benchmarks.accuracy import run
from tests.benchmarks.field.tasks import OF_NUMBERS, TASKS, media, score, spans
from tests.benchmarks.field.trials import LENIENT, described

WAIT = 1.5  # seconds after a lesson, by which a live one would have heard its last event


def settings_of(task, take, former):
    """The sources, and the changes that give the former descriptor or the present one."""
    files = media(take)
    changes = [f"{f.stem}.descriptor={task.descriptor}" for f in files if f.suffix == ".mp4"]
    changes *= bool(task.descriptor)
    if former:
        change = "edition=1" if task.events or files[0].suffix == ".wav" else "descriptor=words"
        changes += [f"{f.stem}.{change}" for f in files]
    return [f"{f.stem}={f}" for f in files], changes


def taught(task, take, former):
    sources, changes = settings_of(task, take, former)
    last = spans(take / "labels.csv")[-1][1]
    with ExitStack() as stack:
        player, _ = open_player(
            stack, sources, take / "labels.csv", None, None, None, [task.kind], changes
        )
        for step in player.play():
            if step.result.time > last + 12:
                break
        return player.core.zones["default"].recall()


def views_of(task, take, former):
    sources, changes = settings_of(task, take, former)
    settings = configure(None, sources, changes, [task.kind])
    groups = make_view_groups(settings)
    return groups, make_views(settings, groups, {}, 0, None)


def clips(source, view, lessons):
    """By each lesson's start."""
    footage, waiting, kept = MediaBuffer(medium_of(view.info)), list(lessons), {}
    for item in source.stream({view.info.sense}):
        if view.wants(item):
            footage.add(item, list(view.observe(item)))
        start, end, label = waiting[0]
        if item.time >= end + WAIT * view.info.events:
            if label == "empty" and view.info.background != "none":
                view.learn_empty(start, end)
                footage.learn_empty(start, end)
            kept[start] = footage.cut(start, end)
            if not (waiting := waiting[1:]):
                break
    return kept


def renewed(task, take):
    known, (groups, former) = taught(task, take, True), views_of(task, take, True)
    present, readings = views_of(task, take, False)[1], {e.id: {} for e in known.examples}
    for group in groups:
        [name] = group.views
        for start, clip in clips(group.source, former[name], spans(take / "labels.csv")).items():
            own = [e for e in known.examples if e.start == start and name in e.readings]
            found = (
                describe_again(present[name], clip, [e.time - start for e in own]) if own else []
            )
            for example, seen in zip(own, found, strict=True):
                if seen:
                    parts = seen.model_dump(include={"descriptor", "hints", "flags"})
                    reading = Reading(fingerprint=present[name].info.fingerprint, **parts)
                    readings[example.id][name] = reading
    share = sum(map(len, readings.values())) / sum(len(e.readings) for e in known.examples)
    examples = [e.model_copy(update={"readings": readings[e.id]}) for e in known.examples]
    views = [view.info for view in present.values()]
    return known.model_copy(update={"examples": (*examples,), "views": (*views,)}), share


def accuracy(task, take, known, folder):
    (file := folder / "known.coview").write_bytes(pack_examples(known))
    recording = described(task, take, "", folder)
    lines = run("coview", "replay", recording, "--examples", file, "--json", LENIENT)
    return score(task, take, list(map(json.loads, lines.splitlines())))["accuracy"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [name for name, task in TASKS.items() if not (task.presence or name in OF_NUMBERS)]
    parser.add_argument("tasks", nargs="*", default=usual, help=", ".join(usual))
    parser.add_argument("--keep", type=Path, help="keep descriptors here, and reuse them")
    options = parser.parse_args()
    print("| task | afresh | described again | readings found |\n" + "|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tasks:
            task, folder, rows = TASKS[name], options.keep or Path(scratch), []
            for take in task.takes:
                again, share = renewed(task, take)
                both = (taught(task, take, False), again)
                rows.append([*(accuracy(task, take, known, folder) for known in both), 100 * share])
            cells = (f"{mean(column):.1f}" for column in zip(*rows, strict=True))
            print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
