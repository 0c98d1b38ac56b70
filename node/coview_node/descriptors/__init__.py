"""Descriptors turn a region of a picture, a movement, or a stretch of sound or numbers into bytes.

A descriptor whose numbers depend on files or settings lists the paths in `files`, and the values
in `choices`. Both go into the view's fingerprint. One that shrinks each region to so many
`pixels` says so, and may then be given a large picture at half its size.
"""

from collections.abc import Mapping
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from coview_node.media import Picture, Samples
from coview_node.signal.region import Region
from coview_node.signal.series import Series
from coview_shared.messages import Layout


class PictureDescriptor(Protocol):
    sense: Literal["pictures"]
    layout: Layout

    def describe(self, picture: Picture, region: Region) -> bytes: ...


class SoundDescriptor(Protocol):
    sense: Literal["sound"]
    layout: Layout

    def describe(self, samples: Samples) -> bytes: ...


class MovementDescriptor(Protocol):
    sense: Literal["movement"]
    layout: Layout

    def describe(self, velocities: NDArray[Any]) -> bytes:
        """`velocities` is (N, 4), one row every `flow.STEP`, as `Flow.velocity` has them."""


class NumbersDescriptor(Protocol):
    sense: Literal["numbers"]
    layout: Layout

    def describe(self, channels: Mapping[str, Series]) -> bytes:
        """Times count up to 0, which is now."""


Descriptor = PictureDescriptor | SoundDescriptor | MovementDescriptor | NumbersDescriptor


def quantise(*blocks: NDArray[Any]) -> bytes:
    """One byte for each value between 0 and 255."""
    values = np.concatenate([block.ravel() for block in blocks])
    return bytes(np.clip(np.rint(values), 0, 255).astype(np.uint8).data)
