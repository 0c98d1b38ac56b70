"""Drawn things against clutter that is never the same twice."""

import cv2
import numpy as np

COLOURS = {"disc": (30, 30, 220), "box": (200, 60, 20)}
RADIUS = 45
SMALL_FIT = ("--parts", 6, "--background-parts", 12)


def cluttered(thing, seed):
    """A picture, and the box of the thing in it."""
    rng = np.random.default_rng(seed)
    picture = np.full((240, 320, 3), rng.integers(70, 180), np.uint8)
    for _ in range(60):
        start, end = rng.integers(-20, 340, (2, 2)).tolist()
        colour = rng.integers(40, 200) + rng.integers((-25, 0, -25), (10, 50, 10))
        cv2.line(picture, start, end, colour.tolist(), int(rng.integers(2, 25)))
    x, y = rng.integers((60, 60), (260, 180)).tolist()
    if thing == "disc":
        cv2.circle(picture, (x, y), RADIUS, COLOURS[thing], -1)
    elif thing == "box":
        cv2.rectangle(
            picture, (x - RADIUS, y - RADIUS), (x + RADIUS, y + RADIUS), COLOURS[thing], -1
        )
    return picture, (x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS)


def write_album(folder, things, first_seed=0):
    """A folder of pictures. Returns each one's box."""
    folder.mkdir()
    drawn = [cluttered(thing, first_seed + index) for index, thing in enumerate(things)]
    for index, (picture, _) in enumerate(drawn):
        cv2.imwrite(str(folder / f"{index}.png"), picture)
    return [box for _, box in drawn]
