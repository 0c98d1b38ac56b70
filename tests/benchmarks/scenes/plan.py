"""The scenes, and the order of their visits."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tests.benchmarks.data import data_folder

DATA = data_folder()
WIDTH, HEIGHT, FPS, RATE = 320, 240, 10, 16000
LEAD = 3.0
CAMERA_FAULTS = ("absent", "covered", "dark", "partial")


@dataclass(frozen=True)
class Scene:
    objects: Path = DATA / "objects/eth80"
    sounds: Path | None = None
    backdrops: Path | None = DATA / "backdrops"
    classes: int = 10
    cameras: int = 2
    taught: int = 4
    visits: int = 200
    warm_up: int = 0  # untaught visits that are played but not scored
    spoiled: float = 0.5
    strangers: float = 0.0
    skew: float = 0.0  # share of the visits that show the first class
    faults: tuple[str, ...] = CAMERA_FAULTS
    stuck: int = 0  # for this many visits after teaching, cam1 keeps showing its last object
    changing_backdrop: bool = False
    parts: bool = False  # fit a part model from boxes.csv first, and focus the cameras with it
    gestures: bool = False
    states: bool = False  # one fixed object whose pose is the class, by day and by night
    kinds: tuple[str, ...] = ("",)  # objects whose names start so are taught before any others
    length: float = 1.6  # seconds that a visit lasts
    gap: float = 0.4
    pause: float = 0.15  # seconds into a visit at which speech and gesture begin
    arguments: tuple[str, ...] = ()

    def start(self, visit: int) -> float:
        return round(LEAD + visit * (self.length + self.gap), 1)


TURNTABLE = Scene(objects=DATA / "objects/coil20", backdrops=None, classes=20)
CLUTTER = Scene(backdrops=DATA / "clutter", changing_backdrop=True, spoiled=0)
DIGITS = DATA / "sounds/digits"
SCENES = {
    "turntable": replace(TURNTABLE, spoiled=0),
    "turntable-spoiled": replace(TURNTABLE, spoiled=0.9),
    "counter": Scene(classes=30, taught=2, strangers=0.15),
    "three-cameras": Scene(
        classes=30, cameras=3, taught=1, spoiled=0.9, faults=(*CAMERA_FAULTS, "stale")
    ),
    "strangers": Scene(classes=15, kinds=("apple", "pear", "tomato"), strangers=0.3, spoiled=0),
    "gate": Scene(
        classes=3,
        states=True,
        kinds=("car", "cow", "horse"),
        faults=("covered", "partial"),
        arguments=("--kind", "states"),
    ),
    "kiosk": Scene(cameras=1, sounds=DIGITS, length=2.0),
    "one-shot": replace(
        TURNTABLE,
        classes=10,
        cameras=1,
        sounds=DIGITS,
        taught=1,
        spoiled=0,
        visits=350,
        warm_up=200,
        length=2.0,
    ),
    "stuck-camera": Scene(classes=20, taught=2, spoiled=0, stuck=120),
    "one-class-mostly": Scene(classes=20, taught=2, spoiled=0, visits=400, skew=0.9),
    "clutter": CLUTTER,
    "clutter-parts": replace(CLUTTER, parts=True),
    "agreement": Scene(
        objects=DATA / "faces",
        sounds=DATA / "sounds/yes-no",
        classes=2,
        cameras=1,
        taught=10,
        visits=120,
        faults=("absent", "dark"),
        gestures=True,
        length=3.0,
        pause=0.8,
        arguments=("--set", "cam0.descriptor=motion"),
    ),
}


@dataclass
class Visit:
    label: str  # a class, "empty", or "" for an object never taught
    subject: Path | None = None
    pose: int = 0
    clip: Path | None = None
    role: str = "scored"
    night: bool = False
    faults: dict[str, str] = field(default_factory=dict)


def listing(folder: Path, pattern: str = "*") -> list[Path]:
    return sorted(folder.glob(pattern))


def pick(rng: np.random.Generator, items):
    return items[rng.integers(len(items))]


def plan(scene: Scene, rng: np.random.Generator) -> list[Visit]:
    """Lay out the visits. Except for states, taught, warm-up and scored ones share no material."""
    words = listing(scene.sounds) if scene.sounds else []
    subjects = listing(scene.objects, "*.jpg" if scene.gestures else "*")
    subjects = [subjects[i] for i in rng.permutation(len(subjects))]
    subjects.sort(key=lambda subject: not subject.name.startswith(scene.kinds))
    views = [f"cam{j}" for j in range(scene.cameras)] + ["mic"] * bool(words)
    taught, later = [], []
    for c in range(scene.classes):
        if scene.gestures:
            name, looks = words[c].name, [(face, 0) for face in subjects[c::2]]
        elif scene.states:
            name, looks = f"position{c}", [(subjects[0], 2 * c)] * 99
        else:
            name = subjects[c].name
            looks = [(subjects[c], int(p)) for p in rng.permutation(len(listing(subjects[c])))]
        clips = list(rng.permutation(listing(words[c], "*.wav"))) if words else [None] * 99
        n = scene.taught
        taught += [Visit(name, *looks[k], clips[k], "taught", k % 2 == 1) for k in range(n)]
        later.append((name, looks[n:], clips[n:]))
    visits = [taught[i] for i in rng.permutation(len(taught))]
    for k in range(scene.visits):
        name, looks, clips = (
            later[0] if scene.skew and rng.random() < scene.skew else pick(rng, later)
        )
        if scene.warm_up:
            half = int(k < scene.warm_up)
            looks, clips = looks[half::2], clips[half::2]
        visit = Visit(name, *pick(rng, looks), pick(rng, clips), night=k // 25 % 2 == 1)
        draw = rng.random()
        if k < scene.stuck:
            visit.faults["cam1"] = "stuck"
        elif draw < 0.05 and not (scene.gestures or scene.states):
            visit = Visit("empty")
        elif 0.05 <= draw < 0.05 + scene.strangers:
            visit = Visit("", pick(rng, subjects[scene.classes :]), visit.pose)
        elif rng.random() < scene.spoiled:
            view = pick(rng, views)
            visit.faults[view] = pick(rng, ("babble", "silent") if view == "mic" else scene.faults)
        visit.role = "warm-up" if k < scene.warm_up else "scored"
        visits.append(visit)
    return visits
