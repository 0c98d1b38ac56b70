"""How a thing looks, wherever it lies.

Most of the weight is on blocks that stay the same when the thing is turned or relit. The others
tell apart things that differ only in size, lightness or handedness. The aggregator shifts the
weights when examples show which blocks matter.
"""

import math
from typing import Literal

import cv2
import numpy as np

from coview_node.descriptors import quantise
from coview_node.descriptors.colour import colour_blocks, describe_colour
from coview_node.descriptors.histograms import Array, edge_grid, gradients, root, sharing
from coview_node.focus.region import Region
from coview_node.media import Picture
from coview_shared.messages import Block, Layout

_SIDE = 72  # pixels; the patch keeps the thing's proportions, and has about this area
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
_INDICES = np.indices((4 * _SIDE + 4,) * 2, np.float32)
_MIRRORED = -np.arange(8) % 8
_AROUND = ((-3, 0), (-2, 2), (0, 3), (2, 2), (3, 0), (2, -2), (0, -3), (-2, -2))


def _uniform_patterns() -> Array:
    """A matrix (10, 256) that sorts rings of 8 bits by the length of their one arc, if any."""
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    kinds = np.where((bits != np.roll(bits, 1, axis=1)).sum(1) <= 2, bits.sum(1), 9)
    return np.asarray(kinds == np.arange(10)[:, None], np.float32)


_PATTERNS = _uniform_patterns()


class ThingAppearance:
    sense: Literal["pictures"] = "pictures"
    layout = Layout(
        name="appearance",
        version=1,
        blocks=(
            *colour_blocks(weight=3),
            Block(name="edges", length=64, spread=16_000, weight=0.4),
            Block(name="handedness", length=16, spread=8_000, weight=0.03),
            Block(name="rings", length=30, spread=14_000, weight=0.8),
            Block(name="outline", length=21, spread=22_000, weight=0.3),
            Block(name="pattern", length=20, spread=13_000),
            Block(name="grain", length=12, spread=17_000),
            Block(name="shading", length=8, spread=5_500, weight=0.2),
            Block(name="size", length=1, spread=500, weight=0.3),
            Block(name="lightness", length=1, spread=1_000, weight=0.3),
        ),
    )

    def describe(self, picture: Picture, region: Region) -> bytes:
        aspect = region.box[2] * picture.shape[1] / (region.box[3] * picture.shape[0])
        stretch = math.sqrt(min(max(aspect, 1 / 16), 16))
        patch, mask = region.cut(picture, round(_SIDE * stretch), round(_SIDE / stretch))
        # The margin gives the outline an edge also where it runs along the box.
        patch, mask = (
            cv2.copyMakeBorder(p, 2, 2, 2, 2, cv2.BORDER_CONSTANT) for p in (patch, mask)
        )
        cover = cv2.GaussianBlur(mask.astype(np.float32) / 255, (5, 5), 1)
        inner = cv2.erode(mask, _DISC) // 128
        inner = inner if cv2.countNonZero(inner) >= 20 else mask
        grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
        lightness = cv2.mean(grey, inner)[0] + 8
        grey = _without_fringe(grey * np.float32(1 / lightness), inner)
        strength, direction = gradients(grey * cover)
        grid = edge_grid(strength, direction, bins=8, rows=4, columns=4)
        mirror = grid[:, ::-1, _MIRRORED]
        lopsided = (root(grid) - root(mirror))[:, :2].reshape(2, 4, 8).sum(axis=1)
        bands = sharing(len(grey), 8)
        blurs = _blurs(grey, cover)
        ring, bearing = _polar(cover)
        return quantise(
            *describe_colour(*(np.ascontiguousarray(p[::2, ::2]) for p in (patch, mask))),
            root((grid + mirror)[:, :2]),
            128 + lopsided / 2,
            root(_rings(strength, direction, ring, bearing)),
            _outline(cover, ring, bearing),
            root(_patterns(blurs[1], inner)),
            _grain(blurs, inner),
            100 * (bands @ (grey * cover).sum(1)) / (bands @ cover.sum(1) + 1),
            np.array([255 + 20 * math.log(region.fill + 1e-6), 40 * math.log(lightness)]),
        )


def _without_fringe(grey: Array, inner: Array) -> Array:
    """The mask's rim is partly background. Carry the inside out over it."""
    weight = (inner > 0).astype(np.float32)
    both = cv2.blur(cv2.merge([grey * weight, weight]), (11, 11))
    return np.where(inner, grey, (both[..., 0] + 1e-3 * grey) / (both[..., 1] + 1e-3))


def _blurs(grey: Array, cover: Array) -> list[Array]:
    """Ever blurrier copies, into which no background has leaked."""
    both, blurs = cv2.merge([grey * cover, cover]), [grey]
    for sigma, size in ((0.8, 5), (1.4, 7), (2.8, 13)):
        both = cv2.GaussianBlur(both, (size, size), sigma)
        blurs.append(both[..., 0] / (both[..., 1] + 1e-3))
    return blurs


def _polar(cover: Array) -> tuple[Array, Array]:
    """Each pixel's ring around the thing's middle (0 to 29; a disc ends at 18), and its bearing."""
    area, (rows, columns) = float(cover.sum()) + 1e-6, _INDICES[:, : len(cover), : cover.shape[1]]
    x, y = (index - float(np.vdot(index, cover)) / area for index in (columns, rows))
    radius, bearing = cv2.cartToPolar(x, y)
    return np.minimum(radius * (18 / math.sqrt(area / math.pi + 1)), 29).astype(np.int32), bearing


def _rings(strength: Array, direction: Array, ring: Array, bearing: Array) -> Array:
    """Edges by distance from the middle and by angle to it, which turning does not change."""
    angle = np.minimum(abs(cv2.absdiff(direction, bearing) - np.pi) * (24 / np.pi), 23).astype(
        np.int32
    )
    counts = np.bincount((ring * 24 + angle).ravel(), strength.ravel(), 30 * 24).reshape(30, 24)
    return np.asarray(sharing(30, 5) @ counts @ sharing(24, 6).T)


def _outline(cover: Array, ring: Array, bearing: Array) -> Array:
    """The silhouette's first harmonics around three rings. Turning shifts only their phases."""
    sector = np.minimum(bearing * (16 / np.pi), 31).astype(np.int32)
    areas = np.bincount((ring * 32 + sector).ravel(), cover.ravel(), 30 * 32).reshape(30, 32)
    harmonics = abs(np.fft.rfft(sharing(30, 4)[1:] @ areas))[:, :7]
    return np.asarray(255 * np.sqrt(harmonics / (areas.sum() + 1e-6)))


def _patterns(grey: Array, inner: Array) -> Array:
    """Local ternary patterns: how often a pixel is in a pit, on a ridge, by an edge and so on."""
    rows, columns = grey.shape
    around = np.stack([grey[3 + y : rows - 3 + y : 2, 3 + x : columns - 3 + x] for y, x in _AROUND])
    around -= grey[3:-3:2, 3:-3]
    bits, counted = (1 << np.arange(8, dtype=np.uint8))[:, None, None], inner[3:-3:2, 3:-3] > 0
    codes = (np.bitwise_or.reduce(side * bits)[counted] for side in (around > 0.04, around < -0.04))
    return np.concatenate([_PATTERNS @ np.bincount(code, minlength=256) for code in codes])


def _grain(blurs: list[Array], inner: Array) -> Array:
    """How strong fine, middling and coarse detail is, at four quantiles."""
    inside = np.flatnonzero(inner)[::3]
    ripples = np.sort(abs(np.diff([blur.take(inside) for blur in blurs], axis=0)))
    if not ripples.size:
        return np.zeros(12)
    ranks = (np.array([0.25, 0.5, 0.75, 0.9]) * ripples.shape[1]).astype(int)
    return np.asarray(48 * np.log1p(ripples[:, ranks] / 0.01))
