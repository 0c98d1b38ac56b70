"""Simulated gestures: a mottled disc that moves before a still backdrop."""

import cv2
import numpy as np

from tests.support.media import backdrop

GESTURES = ("nod", "shake", "tilt", "push", "left", "right", "clockwise", "anticlockwise")
_SIZE = (160, 120)


def gesture(name, fps=10, seed=0, seconds=2):
    """Frames with the movement from 0.4 to 1.4 s. Any other name stays still."""
    rng = np.random.default_rng(seed)
    size, hertz = rng.uniform(3, 5), rng.uniform(1.7, 2.5)
    skin = cv2.resize(rng.uniform(20, 235, (20, 26)), _SIZE, interpolation=cv2.INTER_CUBIC)
    cover = cv2.circle(np.zeros(_SIZE[::-1]), (80, 60), 35, 1, -1)
    head, wall = np.dstack([skin * cover, cover]), backdrop(seed, _SIZE)[..., 0]
    for time in np.clip(np.arange(round(seconds * fps)) / fps - 0.4, 0, 1):
        circle = size * np.sin(np.pi * time) * np.exp(2j * np.pi * hertz * time)
        shift = {
            "nod": 1j * circle.imag,
            "shake": circle.imag,
            "left": -8 * size * time,
            "right": 8 * size * time,
            "clockwise": circle,
            "anticlockwise": circle.conjugate(),
        }.get(name, 0)
        angle, scale = 3 * circle.imag * (name == "tilt"), 1 + circle.imag / 25 * (name == "push")
        move = cv2.getRotationMatrix2D((80, 60), angle, scale)
        move[:, 2] += shift.real, shift.imag
        moved = cv2.warpAffine(head, move, _SIZE)
        grey = np.clip(moved[..., 0] + wall * (1 - moved[..., 1]), 0, 255).astype(np.uint8)
        yield cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def waves(places, fps=10, seed=0):
    """Two hands, at the "top" and the "bottom". Each that is named waves for a second, in turn.

    The waving begins at 0.5 s, and a second of rest follows it.
    """
    rng = np.random.default_rng(seed)
    size, hertz = rng.uniform(4, 6), rng.uniform(1.7, 2.3)
    skin = cv2.resize(rng.uniform(20, 235, (20, 26)), _SIZE, interpolation=cv2.INTER_CUBIC)
    hands = {}
    for place, row in (("top", 28), ("bottom", 92)):
        cover = cv2.circle(np.zeros(_SIZE[::-1]), (80 + int(rng.integers(-8, 8)), row), 20, 1, -1)
        hands[place] = np.dstack([skin * cover, cover])
    wall = backdrop(seed, _SIZE)[..., 0]
    for time in np.arange(round((len(places) + 1.5) * fps)) / fps - 0.5:
        grey = wall
        for place, hand in hands.items():
            waving = 0 <= time < len(places) and places[int(time)] == place
            shift = waving * size * np.sin(2 * np.pi * hertz * time)
            moved = cv2.warpAffine(hand, np.array([[1, 0, shift], [0, 1, 0]]), _SIZE)
            grey = moved[..., 0] + grey * (1 - moved[..., 1])
        yield cv2.cvtColor(np.clip(grey, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
