"""The demo's script: what is on the table, and when. Nodes render it; the aggregator scores it."""

import random
from typing import Literal, NamedTuple

THINGS = ("mug", "ball", "brick")
LEAD = 1.0  # seconds of empty table
SHORTEST = 10.0  # seconds in which every act still fits

Act = Literal["teach", "watch", "cover", "kill"]


class Visit(NamedTuple):
    start: float
    end: float
    label: str
    act: Act
    seed: int


def script(seconds: float) -> list[Visit]:
    """Fit the four acts into the time: teaching, all well, a camera covered, a node killed."""
    seconds = max(seconds, SHORTEST) - LEAD
    pace = min(2.2, seconds / 6)
    count, rng = int(seconds / pace + 1e-6), random.Random(0)
    taught = len(THINGS) * (2 if count >= 12 else 1)
    later: tuple[Act, ...] = ("watch", "cover", "kill")
    visits: list[Visit] = []
    for index in range(count):
        start = LEAD + index * pace
        if index < taught:
            label = THINGS[index % len(THINGS)]
            visits.append(Visit(start, start + pace - 0.4, label, "teach", index))
        else:
            label = rng.choice([thing for thing in THINGS if thing != visits[-1].label])
            act = later[(index - taught) * len(later) // (count - taught)]
            visits.append(Visit(start, start + pace - 0.4, label, act, index))
    return visits
