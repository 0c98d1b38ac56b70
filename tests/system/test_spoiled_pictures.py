"""A zone of states whose only camera stops showing the scene."""

import cv2
import numpy as np
import pytest

from tests.node.test_camera_faults import room
from tests.support.media import write_spans, write_video
from tests.support.processes import replayed

CARD = cv2.putText(np.full((240, 320, 3), 128, np.uint8), "No signal", (90, 120), 0, 1, (255,) * 3)


@pytest.mark.parametrize(
    "spoiled", [CARD, cv2.GaussianBlur(room(), (0, 0), 12)], ids=["card", "fog"]
)
def test_it_is_not_trusted_unless_that_picture_was_taught(spoiled, tmp_path):
    pictures = [room(), room("disc"), spoiled, room("disc"), spoiled]
    video = write_video(tmp_path / "a.mp4", [p for p in pictures for _ in range(15)], fps=5)
    lessons = [(0.2, 2.8, "open"), (3.2, 5.8, "shut")]

    def said(lessons):
        labels = write_spans(tmp_path / "labels.csv", lessons)
        results = replayed(f"cam={video}", "--labels", labels, "--kind", "states")
        return [(r["label"], r["views"]["cam"]["state"], r.get("advice")) for r in results[58::15]]

    before, (label, state, advice) = said(lessons)
    assert (before, label, state) == (("shut", "clean", None), None, "occluded")
    assert "lens and signal" in advice
    assert said([*lessons, (6.2, 8.8, "shutter")])[1] == ("shutter", "clean", None)
