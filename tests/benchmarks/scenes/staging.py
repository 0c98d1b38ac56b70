"""Renders a scene's videos, sound, labels and truth."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np
from scipy.io import wavfile
from scipy.signal import resample_poly

from tests.benchmarks.scenes.plan import (
    DATA,
    FPS,
    HEIGHT,
    LEAD,
    RATE,
    WIDTH,
    Scene,
    Visit,
    listing,
    pick,
    plan,
)


def picture(path: Path) -> np.ndarray:
    image = cv2.resize(cv2.imread(str(path)), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    return image.astype(np.float32)


def place(scene: Scene, visit: Visit, camera: int, backdrop: np.ndarray, rng):
    """Put the visit's object, as this camera sees it, on the backdrop. Returns it and its box."""
    poses = listing(visit.subject)
    step = round(camera * 50 / 360 * len(poses))
    cutout = cv2.imread(str(poses[(visit.pose + step) % len(poses)]), cv2.IMREAD_UNCHANGED)
    cutout = cv2.cvtColor(cutout, cv2.COLOR_GRAY2BGRA if cutout.ndim == 2 else cv2.COLOR_BGR2BGRA)
    size = int(rng.integers(160, 210)) if scene.backdrops else 220
    size = 170 if scene.states else size
    cutout = cv2.resize(cutout, (size, size)).astype(np.float32)
    x, y = (WIDTH - size) // 2, (HEIGHT - size) // 2
    if scene.backdrops and not scene.states:
        x, y = int(rng.integers(WIDTH - size)), int(rng.integers(HEIGHT - size))
    frame, alpha = backdrop.copy(), cutout[..., 3:] / 255
    region = frame[y : y + size, x : x + size]
    region[:] = region * (1 - alpha) + cutout[..., :3] * alpha
    left, top, w, h = cv2.boundingRect((alpha > 0.5).astype(np.uint8))
    return frame, (x + left, y + top, w, h)


def outdoors(frame: np.ndarray, night: bool, rng) -> np.ndarray:
    """Add cloud shadows and a swaying mount; at night, a grey picture lit from the middle."""
    shade = rng.uniform(0.7, 1.1, (3, 4)).astype(np.float32)
    if night:
        frame = cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        shade *= np.outer((0.4, 0.7, 0.4), (0.4, 0.8, 0.8, 0.4))
    frame = frame * cv2.resize(shade, (WIDTH, HEIGHT))[..., None]
    sway = np.c_[np.eye(2), rng.uniform(-4, 4, 2)]
    return cv2.warpAffine(frame, sway, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def gesture(scene: Scene, visit: Visit, fault: str | None, rng) -> list[np.ndarray]:
    """Warp a face photo into a nod or a shake, or into an aimless drift when it is absent."""
    face = picture(visit.subject) * (0.03 if fault == "dark" else 1)
    with (visit.subject.parent / "boxes.csv").open() as file:
        box = next(row[1:] for row in csv.reader(file) if row[0] == visit.subject.name)
    rows, columns = cv2.imread(str(visit.subject)).shape[:2]
    x, y, w, h = np.array(box, float) * np.tile([WIDTH / columns, HEIGHT / rows], 2)
    grid = np.mgrid[:HEIGHT, :WIDTH][::-1].transpose(1, 2, 0).astype(np.float32)
    head = np.exp(-((((grid - (x + w / 2, y + h / 2)) / (0.7 * w, 0.7 * h)) ** 2).sum(2) ** 2))
    t = np.arange(round((scene.length + scene.gap) * FPS)) / FPS
    angle = (np.pi / 2 if visit.label == "yes" else 0) + rng.normal(0, 0.3)
    swing = rng.uniform(4, 10) * np.sin(2 * np.pi * rng.uniform(1.5, 3) * t)
    swing *= np.sin(np.pi * np.clip((t - scene.pause) / 1.1, 0, 1)) * (fault != "absent")
    path = np.outer(swing, (np.cos(angle), np.sin(angle)))
    path += rng.normal(0, 0.8 if fault == "absent" else 0.2, path.shape).cumsum(0)
    shifts = ((grid - head[..., None] * shift).astype(np.float32) for shift in path)
    return [cv2.remap(face, shift, None, cv2.INTER_LINEAR) for shift in shifts]


def spoil(fault: str | None, frame, box, backdrop, previous, rng) -> np.ndarray:
    if fault in ("covered", "partial"):
        occluder = picture(pick(rng, listing(DATA / "clutter")))
        if fault == "covered":
            return cv2.GaussianBlur(occluder, (0, 0), rng.uniform(1, 10)) * rng.uniform(0.4, 1)
        edge = box[0] + int(box[2] * rng.uniform(0.4, 0.7))
        return np.hstack([occluder[:, :edge], frame[:, edge:]])
    return {"absent": backdrop, "dark": frame * 0.03, "stale": previous, None: frame}[fault]


def shots(scene: Scene, visits: list[Visit], camera: int, boxes: list, rng):
    """Yield one camera's frames, before lighting and sensor noise."""
    backdrop = np.zeros((HEIGHT, WIDTH, 3), np.float32)
    if scene.backdrops:
        photos = listing(scene.backdrops)
        backdrop = picture(photos[camera % len(photos)])[:: -1 if camera >= len(photos) else 1]
    previous = backdrop
    yield from [backdrop] * round(LEAD * FPS)
    for k, visit in enumerate(visits):
        fault = visit.faults.get(f"cam{camera}")
        if scene.gestures:
            yield from gesture(scene, visit, fault, rng)
            continue
        if fault == "stuck":
            yield from [previous] * round((scene.length + scene.gap) * FPS)
            continue
        frame, box = backdrop, None
        if visit.subject:
            frame, box = place(scene, visit, camera, backdrop, rng)
        if scene.states:
            frame = outdoors(frame, visit.night, rng)
        if visit.role == "taught":
            boxes.append((f"cam{camera}", f"{scene.start(k) + scene.length / 2:.1f}", *box))
        yield from [spoil(fault, frame, box, backdrop, previous, rng)] * round(scene.length * FPS)
        previous = frame
        yield from [frame if scene.states else backdrop] * round(scene.gap * FPS)
        if scene.changing_backdrop:
            backdrop = picture(pick(rng, photos))


def film(frames, path: Path, rng) -> None:
    """Encode frames under light that drifts by a fifth either way, with sensor noise."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), FPS, (WIDTH, HEIGHT))
    noise = rng.normal(0, 2, (17, HEIGHT, WIDTH, 3)).astype(np.float32)
    period = rng.uniform(200, 400) * FPS
    for i, frame in enumerate(frames):
        light = 1 + 0.2 * np.sin(2 * np.pi * i / period)
        writer.write(cv2.addWeighted(frame, light, pick(rng, noise), 1, 0, dtype=cv2.CV_8U))
    writer.release()


def utterance(path: Path) -> np.ndarray:
    rate, samples = wavfile.read(path)
    sound = resample_poly(samples.astype(float), RATE, rate)[:RATE]
    return sound / (np.abs(sound).max() + 1e-9)


def record(scene: Scene, visits: list[Visit], path: Path, rng) -> None:
    track = rng.normal(0, 0.001, round(scene.start(len(visits)) * RATE))
    clips = listing(scene.sounds, "*/*.wav")
    for k, visit in enumerate(visits):
        fault = visit.faults.get("mic")
        if visit.clip is None or fault == "silent":
            continue
        sound = utterance(visit.clip)
        if fault == "babble":
            voices = (np.resize(utterance(pick(rng, clips)), RATE) for _ in range(8))
            sound = sum(np.roll(voice, rng.integers(RATE)) for voice in voices) / 3
        at = round((scene.start(k) + scene.pause) * RATE)
        track[at : at + len(sound)] += sound * rng.uniform(0.2, 0.6)
    wavfile.write(path, RATE, (np.clip(track, -1, 1) * 32767).astype(np.int16))


def make(scene: Scene, folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    visits, boxes = plan(scene, rng), [("view", "time", "x", "y", "w", "h")]
    for camera in range(scene.cameras):
        film(shots(scene, visits, camera, boxes, rng), folder / f"cam{camera}.mp4", rng)
    if scene.sounds:
        record(scene, visits, folder / "mic.wav", rng)
    labels, truth = [("start", "end", "label")], []
    if not (scene.states or scene.gestures):
        labels.append((0, LEAD - 0.5, "empty"))
    for k, visit in enumerate(visits):
        start, end = scene.start(k), round(scene.start(k) + scene.length, 1)
        if visit.role == "taught":
            labels.append((start, end, visit.label))
        elif visit.role == "scored":
            truth.append({"start": start, "end": end, "label": visit.label, "faults": visit.faults})
    for name, rows in (("labels.csv", labels), ("boxes.csv", boxes)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    (folder / "truth.json").write_text(json.dumps(truth))
