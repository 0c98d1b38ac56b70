"""A steady answer from a run of verdicts: one forward filter over the classes and "a stranger".

Between two ticks the thing may have become another. That is unlikely while the pictures stay as
they are, likely when they jump, and certain when the zone has emptied or something new is heard.
So evidence adds up for as long as it is about one thing, and no longer.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from coview.hbct.kernels import squared_distance
from coview.types.vectors import Vector
from coview.types.verdicts import Judgement
from coview_shared.messages import SECOND

GONE = SECOND // 2  # a thing that is missed for less may be the same one
_STAY = 20 * SECOND  # for which a thing whose picture does not change is expected to last
_FRESH = 2 * SECOND // 5  # after which a verdict is new evidence, and no copy of the last
_HELD = 3  # odds by which another answer must lead, since a change of mind has a cost too
_LOOSEST = 0.25  # of `alike`; unrelated things, at 1, must still count as a jump
_JUMP = 2.6  # times `alike`: a move after which it is more likely than not another thing


@dataclass(frozen=True)
class Answer:
    label: str | None = None
    confidence: float = 0.0
    refused: bool = False  # something is there, and it is unlike anything taught


@dataclass
class Belief:
    chances: Vector | None = None  # of each class, and last of a stranger
    said: int = 0  # the one of those that was last answered
    time: int = -SECOND  # of the last verdict
    pictures: dict[str, tuple[Vector, int | None]] = field(default_factory=dict)  # with its class

    def forget(self) -> None:
        self.chances, self.pictures = None, {}

    def look(self, seen: Judgement, alike: Mapping[str, float]) -> tuple[float, bool]:
        """How far the trusted views in `alike` have moved, and whether to another thing.

        A thing that moves or bends jumps too, but stays in its class.
        """
        before, opinions = self.pictures, seen.verdict.views
        now = {
            view: (seen.points[view], opinion.column)
            for view, opinion in opinions.items()
            if view in alike and opinion.trusted
        }
        self.pictures = now or before
        moves = {
            view: squared_distance(now[view][0], before[view][0]) / min(alike[view], _LOOSEST)
            for view in now.keys() & before.keys()
        }
        if now and not moves:
            return math.inf, True
        swapped = any(move > 1 and now[v][1] != before[v][1] for v, move in moves.items())
        return max(moves.values(), default=0.0), swapped

    def add(self, seen: Judgement, moved: float, time: int, classes: list[str]) -> Answer:
        verdict, passed = seen.verdict, time - self.time
        assert verdict.chances is not None
        evidence = np.append(
            verdict.chances / verdict.chances.max() * (1 - verdict.refusal), verdict.refusal
        )
        kept = np.ones(len(evidence))
        if self.chances is not None and passed <= GONE + _FRESH:
            same = math.exp(-passed / _STAY - (moved / _JUMP) ** 2)
            prior = same * self.chances + (1 - same) / len(evidence)
            evidence = prior * evidence ** max(1 - same, min(passed / _FRESH, 1))
            kept[self.said] = _HELD**same
        self.chances, self.time = evidence / evidence.sum(), time
        self.said = best = int((kept * self.chances).argmax())
        if best == len(classes):
            return Answer(refused=True)
        return Answer(classes[best], float(verdict.chances[best]) * verdict.known)
