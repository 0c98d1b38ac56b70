"""The default descriptor, from pictures to answers, on what a workbench does to it."""

import cv2
import numpy as np
import pytest

from tests.support.media import backdrop, noisy, write_spans
from tests.support.processes import replayed

OUTLINES = {
    "bracket": [(-1, -1), (-0.3, -1), (-0.3, 0.3), (1, 0.3), (1, 1), (-1, 1)],
    "bar": [(-1.3, -0.3), (1.3, -0.3), (1.3, 0.3), (-1.3, 0.3)],
    "plate": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
}
PARTS = {"bracket": 36, "bar": 36, "small plate": 24, "large plate": 36}


def bench(part, rng, turn=0, shadow=False, lamp=False, hand=0):
    picture, centre = backdrop().astype(np.float32), rng.uniform((120, 100), (200, 140))
    rotation = cv2.getRotationMatrix2D((0, 0), turn, PARTS[part])[:, :2]
    outline = (np.array(OUTLINES[part.split()[-1]]) @ rotation.T + centre).astype(np.int32)
    if shadow:
        shade = cv2.fillPoly(np.ones((240, 320), np.float32), [outline + 22], 0.6)
        picture *= cv2.GaussianBlur(shade, (0, 0), 9)[..., None]
    cv2.fillPoly(picture, [outline], (70, 60, 50), cv2.LINE_AA)
    if hand:
        cv2.line(picture, (int(centre[0]) + hand, int(centre[1])), (330, 250), (120, 150, 210), 44)
    if lamp:
        picture *= np.linspace(1.1, 1.4, 320, dtype=np.float32)[:, None] * np.float32(
            [0.85, 1, 1.1]
        )
    return picture


@pytest.mark.slow
def test_parts_are_known_turned_shadowed_relit_and_placed_by_hand(tmp_path):
    rng, frames, spans = np.random.default_rng(0), [backdrop()] * 3, []

    def place(part, **how):
        seed = rng.integers(1000)
        shots = [bench(part, np.random.default_rng(seed), hand=hand, **how) for hand in (10, 40, 0)]
        spans.append((len(frames) / 5, (len(frames) + 7) / 5, part))
        frames.extend([*shots, *[shots[-1]] * 4, backdrop(), backdrop()])

    for turn in (0, 50, 110):
        for part in PARTS:
            place(part, turn=turn)
    frames += [backdrop()] * 16
    for how in ({"turn": 200}, {"turn": 25, "shadow": True}, {"turn": 290, "lamp": True}):
        for part in PARTS:
            place(part, **how)
    (folder := tmp_path / "bench").mkdir()
    for index, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{index}.bmp"), noisy(frame, rng))

    results = replayed(f"cam={folder}", "--labels", write_spans(tmp_path / "l.csv", spans[:12]))
    for start, end, part in spans[12:]:
        labels = [result["label"] for result in results if start <= result["time"] < end]
        assert labels[-2:] == [part, part]
        assert set(labels) <= {part, None, "empty"}
