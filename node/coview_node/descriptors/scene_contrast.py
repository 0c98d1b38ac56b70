"""How a fixed scene stands, edition 2: how much contrast lies where, and which way it runs.

Edition 1 divides the edges by their mean, which makes the grain of an empty parking bay as loud as
a car. Here they keep their strength, and are taken from a finer picture.
"""

import math
from typing import Literal

import cv2
import numpy as np

from coview_node.descriptors import quantise
from coview_node.media import Picture
from coview_node.signal.arrays import Array
from coview_node.signal.colour import chroma
from coview_node.signal.histograms import edge_grid, gradients, sharing
from coview_node.signal.region import Region
from coview_shared.messages import Block, Layout

WIDTH, HEIGHT = 160, 120
_NOISE = 30  # grey levels; added before the logarithm, so that speckle in the dark is no edge
_ROWS, _COLUMNS = sharing(HEIGHT, 4) * 4 / HEIGHT, sharing(WIDTH, 5) * 5 / WIDTH


def scene_blocks(weight: float) -> tuple[Block, ...]:
    """Weather changes colour and shade more than edges, so they count only if lessons say so."""
    return (
        Block(name="edges", length=252, spread=150_000, weight=weight),
        Block(name="colour", length=40, spread=80_000, weight=0.05 * weight),
        Block(name="shading", length=20, spread=20_000, weight=0.05 * weight),
        Block(name="lightness", length=1, spread=2_500, weight=0.02 * weight),
    )


def describe_scene(patch: Picture) -> list[Array]:
    """`patch` is WIDTH by HEIGHT."""
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    shade = log_shade(grey)
    grid = edge_grid(*gradients(shade), bins=6, rows=6, columns=7) * (6 * 7 / (WIDTH * HEIGHT))
    return [250 * np.sqrt(grid), *shade_and_colour(patch, grey, shade)]


def log_shade(grey: Array) -> Array:
    """In logarithms, light only adds a slow ramp."""
    return cv2.log(grey + _NOISE)


def shade_and_colour(patch: Picture, grey: Array, shade: Array) -> list[Array]:
    """The blocks `colour`, `shading` and `lightness`."""
    return [
        *(128 + 400 * (_ROWS @ part @ _COLUMNS.T) for part in chroma(patch)),
        128 + 70 * (_ROWS @ shade @ _COLUMNS.T - shade.mean()),
        np.array(50 * math.log1p(grey.mean() / 6)),
    ]


class SceneContrast:
    sense: Literal["pictures"] = "pictures"
    pixels = WIDTH * HEIGHT
    layout = Layout(name="appearance", version=2, blocks=scene_blocks(1), alike=0.2, drift=1)

    def describe(self, picture: Picture, region: Region) -> bytes:
        return quantise(*describe_scene(region.cut(picture, WIDTH, HEIGHT)[0]))
