"""A large picture is made at half its size, unless something needs all of it."""

import av
import cv2
import numpy as np
import pytest

from coview.recognise.points import to_point
from coview_node.media import Frame, converted
from coview_node.signal.pictures import halved
from coview_node.sources.colours import Colours
from tests.node.test_views import make
from tests.support.media import scene


def decoded(picture, size=(1920, 1080), form="yuv420p"):
    large = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC)
    return av.VideoFrame.from_ndarray(large, "bgr24").reformat(format=form)


@pytest.mark.parametrize(
    ("size", "form", "colourspace", "colour_range"),
    [
        ((1920, 1080), "yuv420p", 1, 1),
        ((1920, 1080), "yuv420p", 5, 2),
        ((1080, 1920), "yuvj420p", 5, 2),
        ((2688, 1520), "yuv420p", 2, 0),
    ],
)
def test_the_half_has_the_colours_of_the_whole(size, form, colourspace, colour_range):
    frame = decoded(scene("disc"), size, form)
    frame.colorspace, frame.color_range = colourspace, colour_range
    made = Colours().of(frame, 0)
    assert np.quantile(cv2.absdiff(made.read_half(), halved(made.read())), 0.97) <= 2


@pytest.mark.parametrize(
    ("size", "form"),
    [((1280, 720), "yuv420p"), ((1922, 1082), "yuv420p"), ((1920, 1080), "yuv420p10le")],
)
def test_other_pictures_are_read_whole(size, form):
    frame = converted(Colours().of(decoded(scene(), size, form), 0))
    assert frame.read_half() is None
    assert frame.read_roughly().shape[1::-1] == size


@pytest.mark.parametrize(
    ("radius", "setting", "wholes"),
    [
        (50, "focus=foreground", 0),
        (50, "focus=frame", 0),
        (10, "focus=foreground", 1),  # only the frame with the thing
        (25, "roi=0.3,0.3,0.35,0.35", 3),
        (50, "descriptor=words", 3),
    ],
)
def test_a_view_reads_the_whole_only_if_it_needs_to_and_its_numbers_hold(radius, setting, wholes):
    pictures = [scene(), scene(), scene("disc", (160, 120), radius)]
    frames = [Colours().of(decoded(picture), i / 5) for i, picture in enumerate(pictures)]
    read, points = [], []
    counted = [f._replace(read=lambda f=f: read.append(f) or f.read()) for f in frames]
    for given in (counted, [Frame(frame.time, frame.read) for frame in frames]):
        view = make(setting)
        *_, last = (seen for frame in given for seen in view.observe(frame))
        points.append(to_point(last.descriptor, layout := view.info.layout))
    assert len(read) == wholes
    assert np.sum((points[0] - points[1]) ** 2) < layout.alike / 10
