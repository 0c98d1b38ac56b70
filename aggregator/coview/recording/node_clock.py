"""Puts the times in a node's own recording on a clock that other nodes share.

A probe says what the aggregator's clock showed when it left. It can only have been delayed, so the
quickest of those nearby is trusted. The error is that probe's one-way trip.
"""

from bisect import bisect_left, bisect_right

import numpy as np

from coview.recording.survey import Survey
from coview_shared.errors import InputError
from coview_shared.messages import SECOND

_NEARBY = 10 * SECOND  # in which a cheap crystal drifts by 2 ms


class NodeClock:
    def __init__(self, survey: Survey) -> None:
        # A wall clock that was stepped was most likely being put right, so its last word counts.
        readings = sorted(survey.probes) or survey.walls[-1:]
        if not readings:
            raise InputError(f"{survey.path}: it ends before the node had noted the time")
        self.basis = (
            f"the aggregator's clock, from {len(readings)} probes"
            if survey.probes
            else "the node's wall clock, as no aggregator answered"
        )
        times, offsets = [own for own, _ in readings], [other - own for own, other in readings]
        best = [
            max(offsets[bisect_left(times, time - _NEARBY) : bisect_right(times, time + _NEARBY)])
            for time in times
        ]
        self._times, self._offsets = np.array(times, float), np.array(best, float)

    def __call__(self, time: int) -> int:
        return max(0, time + round(float(np.interp(time, self._times, self._offsets))))
