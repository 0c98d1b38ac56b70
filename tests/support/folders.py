"""Folders of drawn pictures."""

import cv2
import numpy as np

from tests.support.media import noisy, scene

THINGS = ("box", "disc", "wedge")


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), picture)[1])
    return path


def frames(folder, things=THINGS, count=3, seed=0, change=lambda picture: picture):
    """Each thing in several places and sizes, in the scene of this seed."""
    rng = np.random.default_rng(seed + 100)
    for thing in things:
        for index in range(count):
            at, size = (
                tuple(rng.integers((110, 90), (210, 150)).tolist()),
                int(rng.integers(38, 52)),
            )
            picture = noisy(scene(thing, at, size, seed), rng)
            save(folder / (thing or "empty") / f"{index}.jpg", change(picture))
    return folder


def cutout(thing, size=45):
    """With alpha, and noise where it is transparent."""
    picture = scene(thing, size=size)
    cover = (picture != scene()).any(axis=2)
    picture[~cover] = np.random.default_rng(0).integers(0, 255, ((~cover).sum(), 3))
    return np.dstack([picture, cover * np.uint8(255)])[60:180, 100:220]
