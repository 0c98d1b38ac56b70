"""What a room sounds like when nothing happens, band by band."""

import numpy as np

from coview_node.spectra import BANDS, STEP, Array

_MEMORY = round(6 / STEP)  # steps. A sound that lasts four fifths of this becomes the room's.
_EVERY = 10  # steps between estimates
_QUIETEST = 1e-10  # a band's power: -100 dB of full scale, so that dither is no event
_FEW = 4  # bands; a beep fills no more
# Steady noise, whether white, brown, a fan's or the mains', rose 11 dB at most.
_RISE = 13  # dB


class Room:
    def __init__(self) -> None:
        self.floor: Array = np.full(
            BANDS, _QUIETEST
        )  # the power that a band exceeds 80% of the time
        self._recent = np.zeros((BANDS, _MEMORY))  # each band in a row, which sorts far faster
        self._count = 0

    def add(self, bands: Array) -> bool:
        """Take one step's powers, and say whether they stand out."""
        self._recent[:, self._count % _MEMORY] = bands
        self._count += 1
        if self._count % _EVERY == 0 or self._count < _EVERY:
            rank = min(self._count, _MEMORY) // 5
            self.floor = np.partition(self._recent[:, : self._count], rank)[:, rank] + _QUIETEST
        rises = np.sort(bands / self.floor)[-_FEW:]
        return self._count >= _EVERY and bool(rises.prod() > 10 ** (_FEW * _RISE / 10))
