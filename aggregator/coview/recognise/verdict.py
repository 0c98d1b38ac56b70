"""What is made of one sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from coview.recognise.vectors import Vector
from coview.types.examples import Reading

_PLAINLY = 2.0  # log odds beyond the limit


@dataclass(frozen=True)
class Opinion:
    """One view's part in a verdict."""

    reliability: float  # the probability that it is clean
    stale: float = 0.0  # the probability that it is stale
    trusted: bool = True  # its reliability is at least half the best view's
    weight: float = 0.0
    column: int | None = None  # the class that it would name alone
    dissent: bool = False  # it all but rules out the zone's best class


@dataclass(frozen=True)
class Verdict:
    views: dict[str, Opinion] = field(default_factory=dict)
    empty: float = 0.0  # its probability, if all that is seen is a fault
    scores: Vector | None = None  # (C), relative to the best; None if no view knows any class
    stranger: float = 0.0  # the log odds that it is one
    limit: float = math.inf  # above which it is refused
    oddest: int | None = None  # the hint that is most unusual, if any is
    blind: bool = False  # no trusted view shows the scene

    @property
    def best(self) -> int:
        assert self.scores is not None
        return int(self.scores.argmax())

    @property
    def accepted(self) -> bool:
        return self.scores is not None and self.stranger <= self.limit

    @property
    def guess(self) -> int | None:
        """The best class, unless it is plainly a stranger. A slight excess is left to the visit."""
        return None if self.scores is None or self.stranger > self.limit + _PLAINLY else self.best


@dataclass(frozen=True)
class Judgement:
    """A sample, as readings and as points, and the verdict on it."""

    readings: Mapping[str, Reading]
    points: Mapping[str, Vector]
    verdict: Verdict

    @property
    def present(self) -> bool:
        """Whether something is there."""
        return bool(self.points) and not self.verdict.empty
