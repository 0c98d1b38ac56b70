"""How a fixed scene stands, edition 3: what lies where, and what is in it wherever it lies.

A grid of edges knows a gate, which is always in one place. It does not know a person who may be
anywhere in a room, or a hand that is never twice in the same cell. So the grid is coarser than in
edition 2, and the bytes go to measures of the whole picture. Lessons decide which of them count.
"""

from typing import Literal

import cv2
import numpy as np

from coview_node.descriptors import quantise
from coview_node.descriptors.scene_contrast import HEIGHT, WIDTH, log_shade, shade_and_colour
from coview_node.descriptors.texture import patterns
from coview_node.media import Picture
from coview_node.signal.arrays import Array, median
from coview_node.signal.colour import chroma
from coview_node.signal.histograms import by_place, edge_votes, gradients, root, sharing
from coview_node.signal.pictures import halved
from coview_node.signal.region import Region
from coview_shared.messages import Block, Layout

_RANKS = np.array([0.003, 0.02, 0.1, 0.3, 0.7, 0.9, 0.98, 0.997, 0.5])


class SceneContents:
    sense: Literal["pictures"] = "pictures"
    pixels = WIDTH * HEIGHT
    # Spreads are geometric means over recordings of bays, rooms, hands, a cat flap and biscuits.
    layout = Layout(
        name="appearance",
        version=3,
        alike=0.2,
        drift=1,
        blocks=(
            Block(name="edges", length=120, spread=70_000),
            Block(name="coloured", length=64, spread=6_300, weight=0.2),
            Block(name="tones", length=8, spread=1_600, weight=0.05),
            Block(name="bulk", length=3, spread=800, weight=0.15),
            Block(name="pattern", length=20, spread=700, weight=0.05),
            Block(name="colour", length=40, spread=80_000, weight=0.05),
            Block(name="shading", length=20, spread=2_400, weight=0.05),
            Block(name="lightness", length=1, spread=2_500, weight=0.02),
        ),
    )

    def describe(self, picture: Picture, region: Region) -> bytes:
        return quantise(*describe_contents(region.cut(picture, WIDTH, HEIGHT)[0]))


def describe_contents(patch: Picture) -> list[Array]:
    """`patch` is WIDTH by HEIGHT."""
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    shade = log_shade(grey)
    strength, direction = gradients(shade)
    even = cv2.GaussianBlur(grey / (grey.mean() + 8), (5, 5), 0.8)
    votes = edge_votes(strength, direction, bins=4)
    return [
        250 * np.sqrt(by_place(votes, 5, 6) * (5 * 6 / grey.size)),
        600 * np.sqrt(_coloured(votes, _hues(patch)) * (2 * 2 / grey.size)),
        _tones(shade),
        _bulk(strength),
        root(patterns(even, np.ones(even.shape, np.uint8))),
        *shade_and_colour(patch, grey, shade),
    ]


def _coloured(votes: Array, hues: Array) -> Array:
    """The edges (hues, 2, 2, bins) of each hue in each quarter of the picture."""
    by_side = hues[:, None] * sharing(WIDTH, 2)[:, None]  # (hues, 2, HEIGHT, WIDTH)
    by_row = by_side.reshape(-1, HEIGHT, WIDTH).swapaxes(0, 1) @ votes
    quarters = sharing(HEIGHT, 2) @ by_row.reshape(HEIGHT, -1)
    return np.asarray(quarters.reshape(2, len(hues), 2, -1).swapaxes(0, 1))


def _hues(patch: Picture) -> Array:
    """How much redder, greener, yellower and bluer each pixel is than the picture mostly is."""
    hues = np.empty((2, 2, HEIGHT, WIDTH), np.float32)
    for (more, less), part in zip(hues, chroma(cv2.GaussianBlur(patch, (3, 3), 0)), strict=True):
        part -= median(part[::3, ::3])
        cv2.threshold(part, 0, 0, cv2.THRESH_TOZERO, more)
        cv2.subtract(more, part, less)
    return hues.reshape(4, HEIGHT, WIDTH)


def _tones(shade: Array) -> Array:
    """How dark its darkest parts are, and how light its lightest, against its middle tone."""
    tones = np.sort(cv2.GaussianBlur(halved(shade), (5, 5), 1), axis=None)
    *ranked, middle = tones[(_RANKS * len(tones)).astype(int)]
    return np.asarray(128 + 100 * (np.array(ranked) - middle))


def _bulk(strength: Array) -> Array:
    """How widely its strong edges are spread, across and down, and how strong they are."""
    moments = cv2.moments(strength * strength + 1e-6)
    across, down = moments["mu20"] / moments["m00"], moments["mu02"] / moments["m00"]
    return np.asarray(
        128 + 50 * np.log([across / 40**2, down / 30**2, moments["m00"] / strength.size / 0.1])
    )
