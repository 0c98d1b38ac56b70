"""A camera that warms up, or freezes."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from coview_node.media import Frame
from coview_node.views.liveness import Liveness
from coview_shared.messages import Content, Flag
from tests.node.test_views import make, see
from tests.support.media import noisy, scene

SQUARES = np.kron(np.random.default_rng(0).integers(0, 40, (30, 40, 1)), np.ones((8, 8, 3)))


def room(thing=None):
    return (scene(thing) - SQUARES).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "first",
    [
        lambda picture, t: picture * np.clip((t / 3 - 0.3, t / 3 + 0.1, t / 3 - 0.3), 0, 1),
        lambda picture, t: picture * 0 + (0, 135, 0),
        lambda picture, t: picture * (0.1, 0.3, 0.1),
        lambda picture, t: picture * (5 - t),
        lambda picture, t: cv2.GaussianBlur(picture, (0, 0), 8) if t < 1.5 else picture,
    ],
    ids=["fading in", "green", "dim", "overexposed", "out of focus"],
)
def test_the_first_frames_do_not_become_the_background(first, tmp_path):
    warming = [first(room(), n / 5).clip(0, 255).astype(np.uint8) for n in range(20)]
    after = [room(), room(), room("disc"), room()]
    expected = [Content.NOTHING, Content.NOTHING, Content.NEW, Content.NOTHING]
    for pictures in (warming + after, after):  # the second time, from the saved guess
        assert [o.content for o in see(make(home=tmp_path), pictures)[-4:]] == expected


@pytest.mark.parametrize("descriptor", ["appearance", "motion"])
def test_a_frozen_camera_has_no_say_until_it_lives_again(descriptor):
    view, picture = make(f"descriptor={descriptor}"), cv2.resize(room(), (160, 120))
    frozen = noisy(picture, np.random.default_rng(1))
    assert not any(seen.flags for seen in see(view, [picture] * 110))
    frames = [Frame(22 + n / 5, lambda: frozen) for n in range(50)]
    seen = [each for frame in frames if view.wants(frame) for each in view.observe(frame)]
    assert (seen[-1].flags, "frozen" in view.info.problem) == (Flag.DARK, True)
    assert not see(view, [picture] * 40, start=32)[-1].flags
    assert not view.info.problem


def encoded(pictures, **options):
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height, encoder.pix_fmt = 160, 120, "yuv420p"
    encoder.time_base = Fraction(1, 5)
    encoder.options = {"preset": "veryfast", "tune": "zerolatency"} | options
    for picture in pictures:
        for packet in encoder.encode(av.VideoFrame.from_ndarray(picture, "bgr24")):
            yield from (frame.to_ndarray(format="bgr24") for frame in decoder.decode(packet))


@pytest.mark.parametrize(
    ("crf", "keys", "freezes"), [(28, 250, False), (33, 10, False), (23, 60, False), (8, 25, True)]
)
def test_only_a_picture_whose_noise_stops_is_frozen(crf, keys, freezes):
    rng, liveness = np.random.default_rng(0), Liveness()
    pictures = [noisy(cv2.resize(room(), (160, 120)), rng) for _ in range(7)] * 18
    pictures += [pictures[-1]] * 100 if freezes else pictures
    shown = encoded(pictures, crf=str(crf), g=str(keys))
    frozen = [liveness.has_frozen(picture, n / 5) for n, picture in enumerate(shown)]
    assert (any(frozen[:126]), any(frozen), all(frozen[-40:])) == (False, freezes, freezes)
