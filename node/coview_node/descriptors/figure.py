"""How a thing looks, how it is posed and where it is: `appearance` for things, version 2.

A fruit is known by its colour wherever it lies. A posture is known by its silhouette and its
place, whatever the clothes. Each such cue has a block of its own, so that lessons can turn it up
or down. The weights here are for a zone with too few lessons to tell.
"""

import math
from typing import Literal

import cv2
import numpy as np

from coview_node.descriptors import quantise
from coview_node.descriptors.shape import outline, polar, rings
from coview_node.descriptors.texture import blur_series, grain, patterns, without_fringe
from coview_node.media import Picture
from coview_node.signal.arrays import Array
from coview_node.signal.colour import describe_colour
from coview_node.signal.histograms import edge_grid, gradients, root, sharing
from coview_node.signal.region import Region
from coview_shared.messages import Block, Layout

_SIDE = 64  # pixels; the patch keeps the thing's proportions, and has about this area
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_MIRRORED = -np.arange(8) % 8


class FigureAppearance:
    sense: Literal["pictures"] = "pictures"
    pixels = _SIDE**2
    # Spreads are means over recordings of people, small things, models and a turntable. `alike`
    # is their median: it is 0.04 to 0.14 for rigid things, and 0.55 for people's postures.
    layout = Layout(
        name="appearance",
        version=2,
        alike=0.1,
        blocks=(
            Block(name="colour", length=97, spread=51_000, weight=4.3),
            Block(name="tones", length=6, spread=17_500, weight=0.35),
            Block(name="edges", length=64, spread=16_000, weight=0.5),
            Block(name="handedness", length=16, spread=9_000, weight=0.03),
            Block(name="rings", length=30, spread=12_000, weight=0.55),
            Block(name="outline", length=21, spread=16_000, weight=0.15),
            Block(name="pattern", length=20, spread=8_000, weight=0.6),
            Block(name="grain", length=12, spread=11_000, weight=0.65),
            Block(name="shading", length=8, spread=8_500, weight=0.4),
            Block(name="proportions", length=5, spread=3_800, weight=0.15),
            Block(name="size", length=1, spread=700, weight=0.5),
            Block(name="place", length=16, spread=40_000, weight=0.13),
        ),
    )

    def describe(self, picture: Picture, region: Region) -> bytes:
        return quantise(*describe_figure(picture, region))


def figure_blocks(weight: float) -> tuple[Block, ...]:
    """The same blocks, with this weight together."""
    blocks = FigureAppearance.layout.blocks
    share = weight / sum(block.weight for block in blocks)
    return tuple(block.model_copy(update={"weight": block.weight * share}) for block in blocks)


def describe_figure(picture: Picture, region: Region) -> list[Array]:
    aspect = region.box[2] * picture.shape[1] / (region.box[3] * picture.shape[0])
    stretch = math.sqrt(min(max(aspect, 1 / 16), 16))
    patch, mask = region.cut(picture, round(_SIDE * stretch), round(_SIDE / stretch))
    # The margin gives the outline an edge also where it runs along the box.
    patch, mask = (cv2.copyMakeBorder(p, 2, 2, 2, 2, cv2.BORDER_CONSTANT) for p in (patch, mask))
    cover = cv2.GaussianBlur(mask.astype(np.float32) / 255, (5, 5), 1)
    inner = cv2.erode(mask, _DISC) // 128
    inner = inner if cv2.countNonZero(inner) >= 20 else (mask >= mask.max()).view(np.uint8)
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    grey = without_fringe(grey * np.float32(1 / (cv2.mean(grey, inner)[0] + 8)), inner)
    strength, direction = gradients(grey * cover)
    grid = edge_grid(strength, direction, bins=8, rows=4, columns=4)
    mirror = grid[:, ::-1, _MIRRORED]
    lopsided = (root(grid) - root(mirror))[:, :2].reshape(2, 4, 8).sum(axis=1)
    bands, blurs = sharing(len(grey), 8), blur_series(grey, cover)
    ring, bearing = polar(cover)
    return [
        *describe_colour(*(np.ascontiguousarray(p[::2, ::2]) for p in (patch, mask))),
        _tones(patch.reshape(-1, 3).take(np.flatnonzero(inner > 0)[::3], axis=0)),
        root((grid + mirror)[:, :2]),
        128 + lopsided / 2,
        root(rings(strength, direction, ring, bearing)),
        outline(cover, ring, bearing),
        root(patterns(blurs[1], inner)),
        grain(blurs, inner),
        100 * (bands @ (grey * cover).sum(1)) / (bands @ cover.sum(1) + 1),
        _proportions(cover, aspect),
        np.array([255 + 30 * math.log(region.fill + 1e-6)]),
        _place(region.mask),
    ]


def _place(mask: Picture) -> Array:
    """How much of it lies in each of 4 x 4 parts of the picture."""
    rows, columns = mask[::2, ::2].shape
    return root(sharing(rows, 4) @ mask[::2, ::2].astype(np.float32) @ sharing(columns, 4).T)


def _tones(pixels: Array) -> Array:
    """Each channel's middling and bright values, which tell white from grey from black."""
    ranks = (np.array([0.4, 0.9]) * len(pixels)).astype(int)
    ranked = np.sort(pixels, axis=0, kind="stable")  # which for bytes is by counting
    return np.asarray(16 * np.sqrt(ranked[ranks].astype(np.float32)))


def _proportions(cover: Array, aspect: float) -> Array:
    """How wide its box is, how wide its bulk, how slanted, how long and how sprawling."""
    moments = cv2.moments(cover)
    area = moments["m00"] + 1
    across, down, both = (
        moments["mu20"] / area + 1,
        moments["mu02"] / area + 1,
        moments["mu11"] / area,
    )
    eccentric = math.hypot(across - down, 2 * both) / (across + down)
    ellipse = 4 * math.pi * math.sqrt(across * down - both**2)  # the area of one with these moments
    measures = (
        math.log(aspect) / 2,
        math.log(across / down) / 4,
        abs(both) / (across + down),
        math.atanh(eccentric) / 2,
        math.log(ellipse / area),
    )
    return np.asarray(128 + 100 * np.array(measures))
