"""Empty scenes against which a picture's thing can be found. All are working copies."""

from collections.abc import Sequence

import cv2
import numpy as np

from coview_node.focus.foreground import Foreground
from coview_node.focus.region import Region
from coview_node.focus.scenery import Scenery, colourful
from coview_node.focus.watch import Watch
from coview_node.media import Picture
from coview_node.pictures import strongest_channel

_SAME = 14  # grey levels; noise and compression stay under it
_MOST_GAIN = 2.5  # by which the light on one scene may differ
_SHOWN = 0.4  # of the border, which must be as in the scene; a person in front hides about half
_PLAIN = 0.8  # of the border, which must have one colour
_AGREED = 0.7  # of the pictures; more than the half that one of two classes makes up
_GROWN = np.ones((7, 7), np.uint8)


def is_grey(picture: Picture) -> bool:
    return colourful(picture[::4, ::4]) < 0.01


def shows(picture: Picture, scenery: Scenery) -> bool:
    """Whether its border is the scene's, in some light."""
    if picture.shape != scenery.colour.shape:
        return False
    seen, empty = _border(picture) + 8, _border(_as_seen(scenery, picture).colour) + 8
    gain = np.median(seen / empty, axis=0)
    same = abs(seen - gain * empty).max(axis=1) < _SAME + 0.1 * seen.max(axis=1)
    return bool(abs(np.log(gain)).max() < np.log(_MOST_GAIN) and same.mean() > _SHOWN)


def find(picture: Picture, scenery: Scenery, edition: int | None) -> tuple[bool, Region | None]:
    """Whether the picture shows the scene, and what the view's focus finds in front of it."""
    if not shows(picture, scenery):
        return False, None
    scenery = _as_seen(scenery, picture)
    if edition == 1:
        return True, Foreground(scenery.colour).find(picture, 0)
    sighting = Watch(scenery, guessed=False).look(picture, 0)
    return not sighting.lost, sighting.region


def plain_backdrop(picture: Picture) -> Scenery | None:
    """The scene of a thing that was photographed against one colour."""
    border = _border(picture)
    colour = np.median(border, axis=0)
    if np.mean(abs(border - colour).max(axis=1) < _SAME) < _PLAIN:
        return None
    return Scenery(np.full(picture.shape, colour, np.float32))


def shared_scene(pictures: Sequence[Picture]) -> Scenery | None:
    """What pictures of several classes from one fixed camera have in common.

    Where things usually stand, the median shows things. There the ground is painted in from around,
    and then taken from whichever picture comes nearest to that.
    """
    median = Scenery(np.median(pictures, axis=0))
    fitting = [picture for picture in pictures if shows(picture, median)]
    if len(fitting) < max(3, len(pictures) / 2):
        return None
    ground = _border(median.colour) + 8
    gains = [np.median(ground / (_border(picture) + 8), axis=0) for picture in fitting]
    lit = np.array([(p + np.float32(8)) * g - 8 for p, g in zip(fitting, gains, strict=True)])
    colour = np.median(lit, axis=0)
    agreeing = np.mean([_apart(picture, colour) < _SAME for picture in lit], axis=0)
    disputed = cv2.morphologyEx((agreeing < _AGREED).view(np.uint8), cv2.MORPH_OPEN, _GROWN[:3, :3])
    outlines = cv2.findContours(disputed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(disputed, outlines, -1, 1, cv2.FILLED)
    if (disputed := cv2.dilate(disputed, _GROWN)).mean() > _AGREED:
        return None
    painted = cv2.inpaint(cv2.convertScaleAbs(colour.clip(0)), disputed, 5, cv2.INPAINT_TELEA)
    apart = np.array([cv2.blur(_apart(picture, painted), (5, 5)) for picture in lit])
    nearest = np.take_along_axis(lit, apart.argmin(axis=0)[None, ..., None], axis=0)[0]
    behind = np.where(apart.min(axis=0)[..., None] < 2 * _SAME, nearest, painted)
    return Scenery(np.where(disputed[..., None], behind, colour))


def _apart(picture: Picture, other: Picture) -> Picture:
    return strongest_channel(abs(picture - other))


def _as_seen(scenery: Scenery, picture: Picture) -> Scenery:
    """In grey for a grey picture, which the focus would otherwise take for the fall of night."""
    if scenery.colourful < 0.01 or not is_grey(picture):
        return scenery
    grey = cv2.cvtColor(scenery.colour, cv2.COLOR_BGR2GRAY)
    return Scenery(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), scenery.spread)


def _border(picture: Picture) -> Picture:
    sides = (picture[2, ::2], picture[-3, ::2], picture[::2, 2], picture[::2, -3])
    return np.concatenate(sides).astype(np.float32)
