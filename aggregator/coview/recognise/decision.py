"""A steady answer from a run of verdicts.

Evidence adds up over a visit, so one poor frame changes nothing. It is dropped when the visit
ends, or when the latest verdicts have all said something else, for a while or plainly.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from coview.hbct.arrays import Array
from coview.hbct.confidence import probabilities
from coview.recognise.verdict import Verdict
from coview_shared.messages import SECOND

_MEMORY = 2 * SECOND
_OVERRULED = SECOND // 2
_PLAINLY = 0.7  # summed lead that overrules it sooner; no one verdict counts for all of it
_LEAD = 0.1  # by which another class must pass the present one
_GIVE = 0.3  # log odds by which the limit must be passed, to take an answer or a refusal back
_SUREST = 6.0  # log odds; no one frame outweighs a visit


class Answer(NamedTuple):
    column: int | None  # of the class
    confidence: float = 0.0


@dataclass
class _Dissent:
    """A run of verdicts that all differ from the answer in the same way."""

    column: int | None
    since: int
    lead: float = 0.0  # over the answer, in all


class Decision:
    def __init__(self) -> None:
        self.start_visit()

    def start_visit(self) -> None:
        self._scores: Array | None = None
        self._stranger = self._excess = self._weight = 0.0
        self._index: int | None = None
        self._time = 0
        self._dissent: _Dissent | None = None

    def add(self, verdict: Verdict, time: int, sharpness: float) -> Answer:
        now = verdict.guess if verdict.accepted or verdict.guess == self._index else None
        if now == self._index:
            self._dissent = None
        else:
            if not self._dissent or (self._dissent.column != now and verdict.scores is not None):
                self._dissent = _Dissent(now, time)
            if verdict.scores is not None and now is not None and self._index is not None:
                self._dissent.lead += min(1 - verdict.scores[self._index], _PLAINLY * 0.9)
            if time - self._dissent.since >= _OVERRULED or self._dissent.lead >= _PLAINLY:
                self.start_visit()
        if verdict.scores is not None:
            self._gather(verdict.scores, verdict.stranger, verdict.limit, time)
        if self._index is None or self._scores is None:
            return Answer(None)
        among_taught = probabilities(self._scores, sharpness)[self._index]
        return Answer(self._index, float(among_taught * expit(-self._stranger)))

    def _gather(self, scores: Array, stranger: float, limit: float, time: int) -> None:
        first = self._scores is None
        self._weight = 1 + self._weight * math.exp((self._time - time) / _MEMORY)
        self._time, share = time, 1 / self._weight
        self._scores = (
            scores if self._scores is None else self._scores + share * (scores - self._scores)
        )
        stranger, excess = np.clip((stranger, stranger - limit), -_SUREST, _SUREST)
        self._stranger += share * (stranger - self._stranger)
        self._excess += share * (excess - self._excess)
        if self._excess > (0 if first else _GIVE if self._index is not None else -_GIVE):
            self._index = None
        elif self._index is None or self._scores.max() > self._scores[self._index] + _LEAD:
            self._index = int(self._scores.argmax())
