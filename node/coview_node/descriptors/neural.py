"""The `neural` descriptor: what an ONNX image model makes of a region, joined with its colour.

Each of the model's outputs becomes a block. A thing is shown to the model alone and in its own
proportions, and feature maps are averaged over it. A fixed scene is shown grey and evenly lit,
so that day is like night, and feature maps keep their layout.
"""

import math
from typing import Literal

import cv2
import numpy as np

from coview_node.descriptors import quantise
from coview_node.descriptors.colour import chroma, colour_blocks, describe_colour
from coview_node.descriptors.embedding import Packer, fixed_noise
from coview_node.descriptors.histograms import Array
from coview_node.focus.region import Region
from coview_node.media import Picture
from coview_node.models.network import Network
from coview_shared.errors import InputError
from coview_shared.messages import Block, Layout
from coview_shared.settings import ViewSettings

_BYTES, _MOST_OUTPUTS = 768, 4  # the outputs share the bytes
_CELLS = 4  # along each side of a fixed scene
_COLOUR_SIDE = 64  # pixels
_PROBES = 12
_NOISE = 6  # grey levels; added, so that evening out the light does not make black all speckle


class Neural:
    sense: Literal["pictures"] = "pictures"

    def __init__(self, settings: ViewSettings) -> None:
        self._network = network = Network(settings)
        self._way = _Scene(network) if settings.focus == "frame" else _Thing(network)
        self.files = network.files
        self.choices = (
            (network.width, network.height, settings.model_channels),
            [float(value) for value in (*settings.model_mean, *settings.model_std)],
        )
        self._packers = self._fit_packers()
        blocks = [
            packer.block(f"network{index + 1}", 1 / len(self._packers))
            for index, packer in self._packers.items()
        ]
        self.layout = Layout(
            name="neural", version=1, blocks=(*blocks, *self._way.blocks), alike=self._way.alike
        )

    def describe(self, picture: Picture, region: Region) -> bytes:
        shown, cover = self._way.show(picture, region)
        maps = self._network.run(shown)
        return quantise(
            *(pack(self._way.pool(maps[index], cover)) for index, pack in self._packers.items()),
            *self._way.measure(picture, region),
        )

    def _fit_packers(self) -> dict[int, Packer]:
        """Models differ widely in how far their outputs move, so see it on made-up pictures."""
        probes = [self._way.show(p, Region.whole(p)) for p in map(_probe, range(_PROBES))]
        results = self._network.try_out([shown for shown, _ in probes])
        count, cover = min(len(results[0]), _MOST_OUTPUTS), probes[0][1]
        packers = {
            index: Packer([self._way.pool(maps[index], cover) for maps in results], _BYTES // count)
            for index in range(count)
        }
        if not any(packer.varies for packer in packers.values()):
            raise InputError(
                f"{self._network.path}: it gives the same output for every picture. "
                "Check model_mean and model_std."
            )
        return {index: packer for index, packer in packers.items() if packer.varies}


class _Thing:
    alike = 0.25
    blocks = (*colour_blocks(weight=0.75), Block(name="size", length=1, spread=500, weight=0.05))

    def __init__(self, network: Network) -> None:
        self._network = network

    def show(self, picture: Picture, region: Region) -> tuple[Array, Array]:
        """The network's input, and how much of each of its pixels is the thing."""
        width, height = self._network.width, self._network.height
        wide, high = region.box[2] * picture.shape[1], region.box[3] * picture.shape[0]
        scale = min(width / wide, height / high)
        columns, rows = max(1, round(wide * scale)), max(1, round(high * scale))
        patch, mask = region.cut(picture, columns, rows)
        top, left = (height - rows) // 2, (width - columns) // 2
        margins = ((top, height - rows - top), (left, width - columns - left))
        cover = np.pad(mask, margins).astype(np.float32) / 255
        blank = self._network.blank
        return blank + (np.pad(patch, (*margins, (0, 0))) - blank) * cover[..., None], cover

    def pool(self, features: Array, cover: Array) -> Array:
        shares = cv2.resize(cover, features.shape[1::-1], interpolation=cv2.INTER_AREA) + 1e-3
        return np.tensordot(shares / shares.sum(), features, 2)

    def measure(self, picture: Picture, region: Region) -> list[Array]:
        colour = describe_colour(*region.cut(picture, _COLOUR_SIDE, _COLOUR_SIDE))
        return [*colour, np.array(255 + 20 * math.log(region.fill + 1e-6))]


class _Scene:
    alike = 0.1
    blocks = (
        *colour_blocks(weight=0.05),
        Block(name="tints", length=2 * _CELLS**2, spread=64_000, weight=0.05),
        Block(name="lightness", length=1, spread=2_500, weight=0.03),
    )

    def __init__(self, network: Network) -> None:
        self._size = network.width, network.height

    def show(self, picture: Picture, region: Region) -> tuple[Array, Array]:
        patch, cover = region.cut(picture, *self._size)
        grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32) + _NOISE
        even = 110 * grey / cv2.GaussianBlur(grey, (0, 0), min(self._size) / 10)
        return np.dstack([np.minimum(even, 255)] * 3), cover

    def pool(self, features: Array, cover: Array) -> Array:
        rows, columns = (_averaging(length) for length in features.shape[:2])
        return np.asarray(columns @ np.tensordot(rows, features, 1))

    def measure(self, picture: Picture, region: Region) -> list[Array]:
        patch, mask = region.cut(picture, _COLOUR_SIDE, _COLOUR_SIDE)
        cells = _averaging(_COLOUR_SIDE)
        return [
            *describe_colour(patch, mask),
            *(128 + 400 * cells @ part @ cells.T for part in chroma(patch)),
            np.array(50 * math.log1p(patch.mean() / 6)),
        ]


def _averaging(length: int) -> Array:
    """A matrix (cells, length) that averages equal stretches."""
    cells = min(length, _CELLS)
    overlaps = np.repeat(np.eye(cells), length, axis=1).reshape(cells, length, cells).sum(axis=2)
    return np.asarray(overlaps / length)


def _probe(index: int) -> Picture:
    """Patches of colour. From one picture to the next they differ in size, contrast and cast."""
    rows, columns, contrast, *cast = fixed_noise(f"probe {index}", 6).tolist()
    shape = (2 << rows % 4, 2 << columns % 4, 3)
    patches = fixed_noise(f"patches {index}", math.prod(shape)).reshape(shape)
    share = 0.2 + 0.8 * contrast / 255
    picture: Picture = (share * patches + (1 - share) * np.array(cast)).astype(np.uint8)
    return picture.repeat(128 // shape[0], axis=0).repeat(128 // shape[1], axis=1)
