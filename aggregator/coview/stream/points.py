"""Descriptors as vectors."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from coview.examples import Reading
from coview.model.arrays import Array
from coview_shared.messages import Layout, ViewInfo


@lru_cache(maxsize=256)
def _scales(layout: Layout) -> Array:
    total = sum(block.weight for block in layout.blocks)
    scales = [np.sqrt(block.weight / total / block.spread) for block in layout.blocks]
    return np.repeat(scales, [block.length for block in layout.blocks])


def to_points(readings: Mapping[str, Reading], views: Mapping[str, ViewInfo]) -> dict[str, Array]:
    """Scaled so that unrelated things are about 1 apart. Other fingerprints are left out."""
    return {
        name: np.frombuffer(reading.descriptor, np.uint8) * _scales(views[name].layout)
        for name, reading in readings.items()
        if name in views and fits(reading, views[name])
    }


def fits(reading: Reading, view: ViewInfo) -> bool:
    return reading.fingerprint == view.fingerprint and len(reading.descriptor) == view.layout.length
