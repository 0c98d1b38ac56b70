"""Framing and shrinking pictures."""

import math

import cv2
import numpy as np

from coview_node.media import Picture
from coview_shared.messages import LARGEST_PICTURE, Point
from coview_shared.settings import ViewSettings

THUMBNAIL = 128  # pixels along the longer side
WORKING_PIXELS = 160 * 120
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def framed(picture: Picture, settings: ViewSettings) -> Picture:
    """Turn the picture upright, then cut out the view's `roi`."""
    return crop(upright(picture, settings), settings.roi)


def upright(picture: Picture, settings: ViewSettings) -> Picture:
    return cv2.rotate(picture, _TURNS[settings.rotation]) if settings.rotation else picture


def to_frame(point: Point, settings: ViewSettings) -> Point:
    """From shares of the `framed` picture to those of the one that it was made from."""
    left, top, width, height = settings.roi
    x, y = left + point[0] * width, top + point[1] * height
    for _ in range(settings.rotation // 90):
        x, y = y, 1 - x
    return x, y


def from_frame(point: Point, settings: ViewSettings) -> Point:
    (x, y), (left, top, width, height) = point, settings.roi
    for _ in range(settings.rotation // 90):
        x, y = 1 - y, x
    return (x - left) / width, (y - top) / height


def crop(picture: Picture, box: tuple[float, float, float, float]) -> Picture:
    """Cut out x, y, width and height, given as shares of the picture. At least a pixel is left."""
    (x, y, width, height), (rows, columns) = box, picture.shape[:2]
    top, left = min(round(y * rows), rows - 1), min(round(x * columns), columns - 1)
    return picture[
        top : top + max(1, round(height * rows)), left : left + max(1, round(width * columns))
    ]


def shrink(picture: Picture, width: int, height: int) -> Picture:
    """Resize without much aliasing. Averaging areas is fast only when it halves."""
    ratio = min(picture.shape[1] / width, picture.shape[0] / height)
    halvings = (ratio > 1.5) + (ratio >= 4)
    if picture.shape[:2] != (height << halvings, width << halvings):
        picture = cv2.resize(picture, (width << halvings, height << halvings))
    for left in reversed(range(halvings)):
        picture = cv2.resize(picture, (width << left, height << left), interpolation=cv2.INTER_AREA)
    return picture


def within(picture: Picture, side: int) -> Picture:
    """No longer than this many pixels."""
    scale = min(1, side / max(picture.shape[:2]))
    return shrink(picture, *(max(1, round(length * scale)) for length in picture.shape[1::-1]))


def small_jpeg(picture: Picture, side: int) -> bytes:
    """It fits in a message."""
    small = within(picture, side)
    data = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()
    return data if len(data) <= LARGEST_PICTURE else small_jpeg(small, side * 3 // 4)


def working_copy(picture: Picture) -> Picture:
    """The small picture on which focus and hints are worked out, whatever the camera's size."""
    aspect = min(max(picture.shape[1] / picture.shape[0], 1 / 16), 16)
    height = math.sqrt(WORKING_PIXELS / aspect)
    return shrink(picture, 4 * round(height * aspect / 4), 4 * round(height / 4))


def strongest_channel(picture: Picture) -> Picture:
    blue, green, red = cv2.split(picture)
    return cv2.max(cv2.max(blue, green), red)


def mean_level(picture: Picture) -> float:
    return sum(cv2.mean(picture)[:3]) / 3


def halved(picture: Picture) -> Picture:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def glimpse(picture: Picture) -> Picture:
    """For `changed_share`. It only samples the picture, so it is quicker than a working copy."""
    return halved(cv2.resize(picture, (160, 120)))


def changed_share(now: Picture, then: Picture) -> float:
    """Of a small picture, by more than noise. A stray pixel or two is none."""
    if now.shape != then.shape:
        return 1.0
    noise = min(9.0, 4 + cv2.mean(now)[1] / 16)
    count = np.count_nonzero(strongest_channel(cv2.absdiff(now, then)) > noise)
    return int(count) * 3 / now.size if count > 4 else 0.0
