"""A steady answer from a run of verdicts.

Evidence adds up over a visit, so one poor frame changes nothing. It is dropped when the visit
ends, or when the latest verdicts have all said something else, for a while or plainly.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import expit

from coview.hbct.arrays import Array
from coview.hbct.confidence import probabilities
from coview.recognise.vectors import Vector
from coview.recognise.verdict import Verdict
from coview_shared.messages import SECOND

_MEMORY = 2 * SECOND
_OVERRULED = SECOND // 2
_PLAINLY = 0.7  # summed lead that overrules it sooner; no one verdict counts for all of it
_LEAD = 0.1  # by which another class must pass the present one
_GIVE = 0.3  # log odds by which the limit must be passed, to take an answer or a refusal back
_SUREST = 6.0  # log odds; no one frame outweighs a visit


class Choice(NamedTuple):
    column: int | None  # of the class
    confidence: float = 0.0


@dataclass
class _Dissent:
    """A run of verdicts that all differ from the answer in the same way."""

    column: int | None
    since: int
    lead: float = 0.0  # over the answer, in all


@dataclass
class Decision:
    """Of one visit."""

    scores: Vector | None = None
    stranger: float = 0.0
    excess: float = 0.0  # of the log odds of a stranger, over their limit
    weight: float = 0.0
    index: int | None = None  # of the class
    time: int = 0
    dissent: _Dissent | None = None

    def add(self, verdict: Verdict, time: int, sharpness: float) -> Choice:
        now = guess if (guess := verdict.guess) == self.index or verdict.accepted else None
        if now == self.index:
            self.dissent = None
        else:
            if not self.dissent or (self.dissent.column != now and verdict.scores is not None):
                self.dissent = _Dissent(now, time)
            if verdict.scores is not None and now is not None and self.index is not None:
                self.dissent.lead += min(1 - verdict.scores[self.index], _PLAINLY * 0.9)
            if time - self.dissent.since >= _OVERRULED or self.dissent.lead >= _PLAINLY:
                vars(self).update(vars(Decision()))  # the evidence so far is overruled
        if verdict.scores is not None:
            self._gather(verdict.scores, verdict.stranger, verdict.limit, time)
        if self.index is None or self.scores is None:
            return Choice(None)
        among_taught = probabilities(self.scores, sharpness)[self.index]
        return Choice(self.index, float(among_taught * expit(-self.stranger)))

    def _gather(self, scores: Array, stranger: float, limit: float, time: int) -> None:
        first = self.scores is None
        self.weight = 1 + self.weight * math.exp((self.time - time) / _MEMORY)
        self.time, share = time, 1 / self.weight
        self.scores = (
            scores if self.scores is None else self.scores + share * (scores - self.scores)
        )
        stranger, excess = (min(max(x, -_SUREST), _SUREST) for x in (stranger, stranger - limit))
        self.stranger += share * (stranger - self.stranger)
        self.excess += share * (excess - self.excess)
        if self.excess > (0 if first else _GIVE if self.index is not None else -_GIVE):
            self.index = None
        elif self.index is None or self.scores.max() > self.scores[self.index] + _LEAD:
            self.index = int(self.scores.argmax())
