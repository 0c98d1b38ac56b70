"""Counts things on a staged conveyor: python -m tests.benchmarks.belt

Photographs of real objects slide across a photograph of a surface. Gaps are from a fifth of a
thing's length, and the belt stops and starts again. Each class is taught from things that pass
alone, in poses that are not scored.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks.accuracy import run
from tests.benchmarks.data import data_folder
from tests.benchmarks.scenes.plan import FPS, HEIGHT, WIDTH
from tests.benchmarks.scenes.staging import film, picture
from tests.support.media import write_spans

LEAD = 3  # seconds of the empty belt
LESSONS = 4  # for each class


def cutout(path, size):
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA if image.ndim == 2 else cv2.COLOR_BGR2BGRA)
    image = cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)
    x, y, width, height = cv2.boundingRect((image[..., 3] > 127).astype(np.uint8))
    return image[y : y + height, x : x + width].astype(np.float32)


def load(objects, rng, options):
    """Each thing's label, picture, place along the belt and row, and how many are lessons."""
    poses = {folder.name: sorted(folder.iterdir()) for folder in objects}
    taught = {name: files[:: len(files) // LESSONS][:LESSONS] for name, files in poses.items()}
    lessons = [(name, files[k]) for k in range(LESSONS) for name, files in taught.items()]
    scored = [
        (name, rng.choice([file for file in poses[name] if file not in taught[name]]))
        for name in rng.choice(list(poses), options.things)
    ]
    things, front = [], 0.0
    for index, (name, file) in enumerate(lessons + scored):
        image = cutout(file, options.size)
        height, length = image.shape[:2]
        share = 0.2 + rng.exponential(0.6) * (rng.random() < 0.7)
        front += length + (WIDTH + 40 if 0 < index <= len(lessons) else share * length)
        things.append((str(name), image, front, (HEIGHT - height) // 2 + rng.integers(-15, 16)))
    return things, len(lessons)


def travel(things, taught, speed, rng):
    """How far the belt has moved at each frame. It stops only once the lessons have passed."""
    moved = [0.0] * (LEAD * FPS)
    while moved[-1] < things[-1][2] + WIDTH + speed:
        steps = np.full(round(rng.uniform(3, 15) * FPS), speed / FPS)
        moved += list(moved[-1] + steps.cumsum())
        if moved[-1] > things[taught][2]:
            moved += [moved[-1]] * round(rng.uniform(0.5, 6) * FPS)
    return np.array(moved)


def frames(things, moved, backdrop):
    for distance in moved:
        frame = backdrop.copy()
        for _, image, back, row in things:
            left = round(distance - back)
            first, last = max(0, -left), min(image.shape[1], WIDTH - left)
            if first < last:
                part = image[:, first:last]
                place = frame[row : row + len(part), left + first : left + last]
                place += (part[..., :3] - place) * part[..., 3:] / 255
        yield frame


def stage(folder, seed, options):
    """Returns each scored thing's label, and the time at which it is in the middle."""
    rng = np.random.default_rng(seed)
    objects = rng.choice(
        sorted((data_folder() / "objects" / options.objects).iterdir()), options.classes, False
    )
    things, taught = load(objects, rng, options)
    moved = travel(things, taught, options.speed, rng)
    backdrop = picture(data_folder() / "backdrops/tarmac.jpg")
    if not (folder / "belt.mp4").exists():
        film(frames(things, moved, backdrop), folder / "belt.mp4", rng)

    def when(distance):
        return round(float(np.searchsorted(moved, distance)) / FPS, 2)

    labels = [(0, LEAD - 0.5, "empty")] + [
        (when(back + 5), when(back + WIDTH - image.shape[1] - 5), name)
        for name, image, back, _ in things[:taught]
    ]
    write_spans(folder / "labels.csv", labels)
    middles = [(name, when(back + (WIDTH - i.shape[1]) / 2)) for name, i, back, _ in things]
    return middles[taught:], when(things[taught - 1][2] + WIDTH + 20)


def trial(folder, seed, options):
    truth, begins = stage(folder, seed, options)
    words = [f"belt={folder / 'belt.mp4'}", "--labels", folder / "labels.csv", "--visits"]
    lines = run("coview", "replay", *words, *(f"--set={change}" for change in options.set))
    visits = [v for v in map(json.loads, lines.splitlines()) if v["end"] > begins]
    true, counted = Counter(name for name, _ in truth), Counter(v["label"] for v in visits)
    worst = max(abs(counted[name] / number - 1) for name, number in true.items())
    rightward = sum(visit["direction"] == "right" for visit in visits)
    each = " ".join(f"{counted[name]}/{number}" for name, number in sorted(true.items()))
    return seed, len(truth), len(visits), counted[None], rightward, each, f"{worst:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=list(range(3, 13)))
    parser.add_argument("--objects", default="eth80", choices=("eth80", "coil20"))
    parser.add_argument("--classes", type=int, default=4)
    parser.add_argument("--things", type=int, default=240)
    parser.add_argument("--size", type=int, default=110, help="of a photograph, in pixels")
    parser.add_argument("--speed", type=float, default=100, help="pixels a second")
    parser.add_argument("--set", action="append", default=[], help="as for replay")
    parser.add_argument("--keep", type=Path, help="keep the videos here, and reuse them")
    options = parser.parse_args()
    print("| seed | things | visits | refused | rightward | counted/true | worst class |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for seed in options.seeds:
            staged = (options.objects, options.classes, options.things, options.size, options.speed)
            folder = (options.keep or Path(scratch)) / "-".join(map(str, (*staged, seed)))
            folder.mkdir(parents=True, exist_ok=True)
            print("|", " | ".join(map(str, trial(folder, seed, options))), "|", flush=True)


if __name__ == "__main__":
    main()
