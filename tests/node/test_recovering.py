"""When a cover, darkness or fog ends, a camera finds things just as it did before."""

import cv2
import numpy as np
import pytest

from tests.node.test_adaptive_foreground import ball, shot, watching, yard

TRAY = cv2.rectangle(np.zeros((120, 160, 3), np.float32), (45, 20), (135, 100), (30,) * 3, -1)
SPOILERS = {
    "hand": lambda _: cv2.GaussianBlur(yard(7), (0, 0), 9) * (0.2, 0.3, 0.5),
    "dark": lambda picture: picture / 40,
    "fog": lambda picture: cv2.GaussianBlur(picture, (0, 0), 4) * 0.7 + 50,
}


class Camera:
    def __init__(self, empty):
        self.focus, self.time = watching(empty), 0.0

    def sees(self, picture, seconds):
        for _ in range(round(5 * seconds)):
            self.time += 0.2
            seen = shot(picture, self.time)
            region = None if self.focus.is_dark(seen) else self.focus.find(seen, self.time)
        return region


def overlap(a, b):
    return np.sum((a.mask > 0) & (b.mask > 0)) / np.sum((a.mask > 0) | (b.mask > 0))


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize("empty", [yard(), TRAY], ids=["textured", "plain"])
def test_a_thing_is_found_as_before(empty, spoiler):
    camera = Camera(empty)
    camera.sees(empty, 3)
    before = camera.sees(ball(empty), 1)
    for _ in range(6):
        camera.sees(empty, 1)
        camera.sees(SPOILERS[spoiler](empty), 3)
    assert camera.sees(empty, 1) is None
    assert overlap(camera.sees(ball(empty), 1), before) > 0.95


def test_a_fogged_lens_is_no_empty_scene_however_long_it_lasts():
    camera = Camera(yard())
    camera.sees(yard(), 3)
    assert camera.sees(SPOILERS["fog"](yard()), 30).fill == 1


def test_the_empty_scene_does_not_wear_where_things_are_put_down():
    """The thing has the scene's own colours, as swaying leaves would."""
    empty = 120 + 2 * (yard() - 120)
    spot = cv2.circle(np.zeros((120, 160), np.uint8), (80, 60), 32, 1, -1) > 0
    shown = ball(np.where(spot[..., None], np.roll(empty, 6, axis=0), empty), (80, 45))
    camera = Camera(empty)
    camera.sees(empty, 3)
    first = camera.sees(shown, 1.8)
    for _ in range(30):
        camera.sees(empty, 1.4)
        latest = camera.sees(shown, 1.8)
    assert overlap(latest, first) > 0.95
    spread = camera.focus.scenery.spread
    assert spread[spot].mean() < 1.2 * spread[~spot].mean()
