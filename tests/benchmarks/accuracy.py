"""Accuracy on staged scenes, and what each part adds: python -m tests.benchmarks.accuracy"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.scenes.plan import SCENES, listing
from tests.benchmarks.scenes.scoring import score
from tests.benchmarks.scenes.staging import make
from tests.support.media import write_spans
from tests.support.processes import command

FIGURES = (
    "accuracy",
    "strangers_refused",
    "flagged",
    "false_flags",
    "calibration_error",
    "changes",
    "empty",
)
WITHOUT = {
    "no reliability model": "--set=every_zone.indicators=false",
    "no window": "--set=every_zone.window=0",
}


def run(program, *words):
    done = subprocess.run(command(program, *words), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def described(scene, folder, descriptor):
    """Describe the files once, into a recording that each trial then teaches and replays."""
    recording = folder / f"{descriptor}.mcap"
    if not recording.exists():
        cameras = listing(folder, "*.mp4")
        sources = [f"{file.stem}={file}" for file in cameras + listing(folder, "*.wav")]
        words = [f"--set={file.stem}.descriptor={descriptor}" for file in cameras] + list(
            scene.arguments
        )
        if scene.parts:
            model = folder / "parts.npz"
            model.unlink(missing_ok=True)
            run(
                "coview-node",
                "fit-parts",
                *sources,
                "--boxes",
                folder / "boxes.csv",
                "--out",
                model,
            )
            words += [f"--set={file.stem}.parts={model}" for file in cameras]
        rows = [row.split(",") for row in (folder / "labels.csv").read_text().splitlines()]
        if empty := [row for row in rows if row[2] == "empty"]:
            words += ["--labels", write_spans(folder / "empty.csv", empty)]
        draft = folder / f"{descriptor}.draft"
        draft.unlink(missing_ok=True)
        run("coview", "replay", *sources, *words, "--record", draft, "--json")
        draft.rename(recording)
    return recording


def trial(recordings, *words):
    scores = [
        score(
            path.parent,
            run("coview", "replay", path, "--labels", path.parent / "labels.csv", "--json", *words),
        )
        for path in recordings
    ]
    return {
        name: f"{np.mean([s[name] for s in scores if name in s]):.1f}"
        for name in set().union(*scores)
    }


def baseline(scene, folder):
    files = listing(folder, "*.mp4") + listing(folder, "*.wav")
    words = ["replay", *(f"{f.stem}={f}" for f in files), "--labels", folder / "labels.csv"]
    call = [sys.executable, "-m", "tests.benchmarks.scenes.baseline", *words, *scene.arguments]
    return score(folder, subprocess.check_output(call, text=True))["accuracy"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES), help=", ".join(SCENES))
    parser.add_argument("--descriptor", default="appearance")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--ablate", action="store_true", help="also without each part; a baseline")
    parser.add_argument("--alone", action="store_true", help="also score each view by itself")
    parser.add_argument(
        "--keep", type=Path, help="keep staged files and descriptors here, and reuse them"
    )
    options = parser.parse_args()
    headings = ["scene", *FIGURES, *((*WITHOUT, "baseline") if options.ablate else ())]
    headings += ["each view alone"] * options.alone
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.scenes:
            recordings = []
            for seed in options.seeds:
                folder = (options.keep or Path(scratch)) / f"{name}-{seed}"
                if not (folder / "truth.json").exists():
                    make(SCENES[name], folder, seed)
                recordings.append(described(SCENES[name], folder, options.descriptor))
            figures = trial(recordings)
            cells = [figures.get(figure, "") for figure in FIGURES]
            if options.ablate:
                cells += [trial(recordings, word)["accuracy"] for word in WITHOUT.values()]
                plain = [baseline(SCENES[name], each.parent) for each in recordings]
                cells.append(f"{np.mean(plain):.1f}")
            if options.alone:
                views = [file.stem for file in listing(folder, "*.mp4") + listing(folder, "*.wav")]
                cells.append(
                    ", ".join(trial(recordings, "--only", view)["accuracy"] for view in views)
                )
            print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
