"""Maps a node's monotonic clock onto the aggregator's.

A probe's stamp was taken somewhere within its round trip, so the midpoint is wrong by at most
half of it. A line through the quickest probes gives the offset and the drift.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from coview_shared.messages import SECOND

_KEPT = 64  # probes
_LONGEST_TRIP = 10 * SECOND
_DRIFT = 200e-6  # what a cheap crystal may be off by
_JITTER = 100  # microseconds that no round trip explains


class _Probe(NamedTuple):
    stamp: int
    offset: int
    trip: int


class ClockFit:
    def __init__(self) -> None:
        self._probes: deque[_Probe] = deque(maxlen=_KEPT)
        self._origin, self._offset, self.drift = 0, 0, 0.0

    @property
    def ready(self) -> bool:
        return bool(self._probes)

    def add(self, sent: int, stamp: int, received: int) -> None:
        if not 0 <= received - sent <= _LONGEST_TRIP:
            return
        newest = _Probe(stamp, stamp - (sent + received) // 2, received - sent)
        if (
            self._probes
            and abs(newest.offset - self.offset(stamp)) > newest.trip + self.trip + SECOND // 20
        ):
            self._probes.clear()  # the clock has jumped, as it does when a node sleeps
        self._probes.append(newest)
        rows = [(p.stamp - stamp, p.offset - newest.offset, p.trip) for p in self._probes]
        ages, offsets, trips = np.array(rows, float).T
        # What a trip takes beyond the quickest is queueing, which may all lie on one side.
        weights = 1 / ((trips - trips.min()) / 2 + trips.min() / 10 + _JITTER) ** 2
        age, offset = np.average(ages, weights=weights), np.average(offsets, weights=weights)
        spread = weights @ (ages - age) ** 2 + 1 / _DRIFT**2
        self.drift = float(
            np.clip(weights @ ((ages - age) * (offsets - offset)) / spread, -0.01, 0.01)
        )
        self._origin, self._offset = stamp + round(age), newest.offset + round(offset)

    @property
    def trip(self) -> int:
        return min((probe.trip for probe in self._probes), default=0)

    def offset(self, stamp: int) -> int:
        """How far the node's clock is ahead when it shows this time."""
        return self._offset + round(self.drift * (stamp - self._origin))

    def to_local(self, stamp: int) -> int:
        return stamp - self.offset(stamp)

    def to_node(self, time: int) -> int:
        return time + self.offset(time + self._offset)
