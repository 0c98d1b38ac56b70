"""Teaches with this Python's node, and recognises with another's: an Arm build, or older libraries.

    python -m tests.hosts.agreement OTHER_PYTHON [--models FOLDER] [--only WORD]

Both nodes describe the same drawn files, from decoding to bytes. The aggregator is always this one.
It fails if a fingerprint differs, an answer is wrong, or the descriptors are both more than copies
of each other and over twice as far apart as those of two takes of one scene. They cannot be equal,
since FFmpeg's conversion from YUV is about one grey level darker on x86 than on Arm.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from coview.recognise.points import to_point
from coview.recording.excerpts import recorded_lesson
from coview.replay.media import media_tape
from coview.replay.player import Player
from coview.teaching.store import Store
from coview_shared.configure import configure
from coview_shared.messages import Hello, Observation, decode
from coview_shared.sparse import unpack_counts
from tests.node.test_sounds import fan, laid, sound
from tests.support.clutter import SMALL_FIT, cluttered
from tests.support.gestures import gesture
from tests.support.media import RATE, noisy, scene, write_sound, write_spans, write_video
from tests.support.networks import write_network
from tests.support.processes import coview, replayed
from tests.support.whisper import write_whisper

COPY = 0.05  # of the squared distance between two sights of one thing; `Support` sees no nearer


def filmed(path, frames, take):
    """Each take has its own sensor noise, of two grey levels."""
    rng = np.random.default_rng(take)
    return write_video(path.with_suffix(".mp4"), (noisy(frame, rng) for frame in frames))


def with_gaps(names):
    return [None, *chain(*((name, None) for name in names))]


def things(path, names, seed, take):
    shown = with_gaps(names)
    places = np.random.default_rng(seed).integers((150, 110), (170, 130), (len(shown), 2))
    stills = map(scene, shown, places.tolist())
    return filmed(path, (still for still in stills for _ in range(10)), take), 2, (1.2, 1.9)


def things_in_clutter(path, names, seed, take):
    stills = (cluttered(name, 500 + seed + i)[0] for i, name in enumerate(with_gaps(names)))
    return filmed(path, (still for still in stills for _ in range(10)), take), 2, (1.2, 1.9)


def part_model(folder):
    drawn = [cluttered(name, seed) for seed, name in enumerate(SHAPES[:2] * 8)]
    video = filmed(folder / "parts", (picture for picture, _ in drawn for _ in range(10)), 0)
    rows = [("v", second + 0.5, *box) for second, (_, box) in enumerate(drawn)]
    boxes, model = write_spans(folder / "boxes.csv", rows, "view,time,x,y,w,h"), folder / "m.npz"
    words = (f"v={video}", "--boxes", boxes, "--out", model, *SMALL_FIT)
    coview("fit-parts", *words, program="coview-node")
    return model


def movements(path, names, seed, take):
    frames = chain(*(gesture(name, seed=seed + i, seconds=5) for i, name in enumerate(names)))
    return filmed(path, frames, take), 5, (0.3, 2.6)


def sounds(path, names, seed, take):
    placed = [(4 * i + 1, sound(name, seed + i)) for i, name in enumerate(names)]
    room = fan(4 * len(names) + 1, 0.003, take)
    return write_sound(path.with_suffix(".wav"), laid(room, *placed)), 4, (0.9, 2.4)


def steady_sounds(path, names, seed, take):
    placed = [(3 * i, np.resize(sound(name, seed + i), 3 * RATE)) for i, name in enumerate(names)]
    room = fan(3 * len(names), 0.003, take)
    return write_sound(path.with_suffix(".wav"), laid(room, *placed)), 3, (1, 2.8)


SHAPES, NOISES = ("disc", "box", "wedge"), ("rush", "knocks", "rattle")


class Case(NamedTuple):
    name: str
    stage: Callable  # writes a file; gives it, the seconds for each thing, and its span in those
    classes: tuple[str, ...]
    kind: str = "objects"
    changes: tuple[str, ...] = ()
    editions: tuple[int, ...] = (1, 2)


def cases(folder, models):
    if models:
        pictures, speech = models / "dinov2-small.onnx", models / "whisper-tiny.onnx"
    else:
        pictures, speech = write_network(folder / "net.onnx"), write_whisper(folder / "w.onnx")
    finding = (f"parts={part_model(folder)}",)
    seeing, hearing = (f"model={pictures}",), (f"model={speech}",)
    return [
        Case("appearance, thing", things, SHAPES),
        Case("appearance, scene", things, SHAPES, "states"),
        Case("appearance, parts", things_in_clutter, SHAPES[:2], changes=finding),
        Case("words", things, SHAPES, changes=("descriptor=words",)),
        Case("motion", movements, ("nod", "shake", "left"), changes=("descriptor=motion",)),
        Case("mfcc, events", sounds, ("rising", "falling", "knocks")),
        Case("mfcc, steady", steady_sounds, NOISES, "states"),
        Case("neural, thing", things, SHAPES, changes=seeing),
        Case("neural, scene", things, SHAPES, "states", seeing),
        Case("neural, events", sounds, ("rising", "falling", "knocks"), "objects", hearing, (2,)),
        Case("neural, steady", steady_sounds, NOISES, "states", hearing, (2,)),
    ]


def staged(case, path, names, seed, take):
    file, period, (start, end) = case.stage(path, names, seed, take)
    return file, [(i * period + start, i * period + end, name) for i, name in enumerate(names)]


def taught(case, changes, folder):
    file, spans = staged(case, folder / "lessons", case.classes * 3, seed=0, take=0)
    labels, run = write_spans(folder / "labels.csv", spans), folder / "lessons.mcap"
    words = [f"--kind={case.kind}", *(f"--set={change}" for change in changes)]
    replayed(f"v={file}", *words, "--labels", labels, "--record", run)
    with closing(Store(folder / "store.sqlite")) as store:
        for start, end, label in spans:
            lesson = recorded_lesson(run, None, label, start, end)
            store.add("default", [lesson.examples], lesson.views)
        return [store.restore("default")]


def run(python, settings, known):
    """The view, its descriptors by time, and the results, with the node started by `python`."""
    with mock.patch.object(sys, "executable", python), media_tape(settings, [], known) as tape:
        entries = list(tape.entries)
    messages = [decode(entry) for _, entry in entries if isinstance(entry, bytes)]
    [view] = next(message.views for message in messages if isinstance(message, Hello))
    seen = {m.stamp: m.descriptor for m in messages if isinstance(m, Observation) and m.descriptor}
    player = Player(replace(tape, entries=iter(entries)), [], known, settings)
    return view, seen, [step.result for step in player.play()]


def values(descriptor, layout):
    if layout.kernel == "pyramid":
        return unpack_counts(descriptor, layout.blocks[-1].length).astype(int)
    return np.frombuffer(descriptor, np.uint8).astype(int)


def pairs(ours, theirs):
    return [(ours[time], theirs[time]) for time in ours.keys() & theirs.keys()]


def distance(pairs, layout):
    """The mean of its square, as a share of that which is expected of two sights of one thing."""
    moved = [to_point(a, layout) - to_point(b, layout) for a, b in pairs]
    return np.mean([step @ step for step in moved]) / layout.alike


def compare(case, edition, other, folder):
    """A row of the table, and whether the two agree."""
    changes = [f"v.{change}" for change in (*case.changes, f"edition={edition}")]
    known = taught(case, changes, folder)

    def trial(python, take):
        file, spans = staged(case, folder / "trial", case.classes[::-1] * 3, 100, take)
        view, seen, results = run(
            python, configure(None, [f"v={file}"], changes, [case.kind]), known
        )
        answers = [[r.label for r in results if r.time <= end][-1] for _, end, _ in spans]
        return view, seen, [a == label for a, (*_, label) in zip(answers, spans, strict=True)]

    view, ours, here = trial(sys.executable, take=1)
    same, theirs, there = trial(other, take=1)
    _, again, _ = trial(sys.executable, take=2)
    layout, both = view.layout, pairs(ours, theirs)
    steps = np.concatenate([abs(values(a, layout) - values(b, layout)) for a, b in both])
    moved, noise = distance(both, layout), distance(pairs(ours, again), layout)
    agree = (
        view.fingerprint == same.fingerprint
        and moved < max(2 * noise, COPY)
        and all(here)
        and all(there)
    )
    cells = (
        case.name,
        edition,
        len(both),
        f"{np.mean(steps > 0):.0%}",
        steps.max(),
        f"{moved:.2%}",
        f"{noise:.2%}",
        f"{sum(there)} of {len(there)}",
        "ok" if agree else "FAIL",
    )
    return f"| {' | '.join(map(str, cells))} |", agree


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("--models", type=Path, help="holds the default models; else made-up ones")
    parser.add_argument("--only", default="", help='cases with this in "NAME EDITION"')
    given, verdicts = parser.parse_args(), []
    print(
        "| Descriptor | Edition | Compared | Values that differ | Largest step "
        "| Distance | Distance of a second take | Right | |\n" + "|---" * 9 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases(Path(scratch), given.models):
            for edition in case.editions:
                if given.only in f"{case.name} {edition}":
                    folder = Path(tempfile.mkdtemp(dir=scratch))
                    row, agree = compare(case, edition, given.python, folder)
                    print(row, flush=True)
                    verdicts.append(agree)
    if not verdicts:
        parser.error(f"no case has {given.only!r} in its name")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
