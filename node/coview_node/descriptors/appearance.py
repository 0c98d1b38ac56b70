"""Gradient and colour statistics of a region. It needs no training."""

from typing import Literal

import cv2
import numpy as np

from coview_node.descriptors import quantise
from coview_node.focus.region import Region
from coview_node.media import Picture
from coview_shared.messages import Block, Layout
from coview_shared.settings import ViewSettings

_CELL = np.arange(64) // 16
_FIRST_BIN = (_CELL[:, None] * 4 + _CELL) * 8


class Appearance:
    sense: Literal["pictures"] = "pictures"

    def __init__(self, settings: ViewSettings) -> None:
        blocks = (
            Block(name="edges", length=128, spread=30_000),
            Block(name="colour", length=144, spread=30_000),
        )
        self.layout = Layout(name="appearance", version=1, blocks=blocks)

    def describe(self, picture: Picture, region: Region) -> bytes:
        patch, mask = region.cut(picture, 64, 64)
        grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
        size, angle = cv2.cartToPolar(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1))
        bins = _FIRST_BIN + (angle * 8 / np.pi + 0.5).astype(int) % 8
        edges = np.bincount(bins.ravel(), (size * mask).ravel(), 128)
        hsv = cv2.cvtColor(patch, cv2.COLOR_BGR2HSV)
        colours = cv2.calcHist([hsv], [0, 1, 2], mask, [18, 4, 2], [0, 180, 0, 256, 0, 256])
        return quantise(*(255 * np.sqrt(part / (part.sum() + 1e-9)) for part in (edges, colours)))
