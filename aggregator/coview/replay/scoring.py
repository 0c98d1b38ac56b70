"""Scores results against the truth, leaving out what would flatter or be unfair."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from coview.replay.few_warnings import FewWarnings
from coview.replay.spans import Span
from coview.types.results import Result
from coview.zone.zone import Zone
from coview_shared.names import EMPTY


def _ends_later(a: Span, b: Span) -> Span:
    return b if b.end > a.end else a


class Timeline:
    def __init__(self, spans: Sequence[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [span.start for span in ordered]
        self._last_to_end = list(accumulate(ordered, _ends_later))

    def at(self, time: float) -> Span | None:
        index = bisect_right(self._starts, time) - 1
        return (
            self._last_to_end[index] if index >= 0 and time < self._last_to_end[index].end else None
        )


class Score:
    def __init__(self, truth: Sequence[Span], origin: float = 0) -> None:
        """`origin` is the result time from which the truth counts."""
        self._origin = origin
        self._truth = {
            z: Timeline([s for s in truth if s.zone == z]) for z in {s.zone for s in truth}
        }
        self._ticks: list[tuple[float, str, str, str | None, bool]] = []
        self._added = 0
        self._places: list[int] = []
        self.counted: dict[int, str] = {}  # the truth of each scored result, by order of adding
        self.confusion: Counter[tuple[str, str | None]] = Counter()
        self.taught = self.too_early = 0
        self.never_taught: set[str] = set()

    def add(self, result: Result, zone: Zone) -> None:
        timeline = self._truth.get(result.zone)
        if timeline and (span := timeline.at(round(result.time - self._origin, 6))):
            by_rule = span.label == EMPTY and zone.settings.kind == "objects"
            known = by_rule or span.label in zone.taught.classes
            self._ticks.append((result.time, result.zone, span.label, result.label, known))
            self._places.append(self._added)
        self._added += 1

    def finish(self, taught: Sequence[Span]) -> None:
        """Which ticks were taught is known only at the end, as teaching can look back."""
        lessons = {zone: Timeline([s for s in taught if s.zone == zone]) for zone in self._truth}
        for place, (time, zone, truth, answer, known) in zip(
            self._places, self._ticks, strict=True
        ):
            if lessons[zone].at(time):
                self.taught += 1
            elif not known:
                self.too_early += 1
            else:
                self.confusion[truth, answer] += 1
                self.counted[place] = truth
        self.never_taught = (
            {truth for _, _, truth, _, _ in self._ticks}
            - {truth for _, _, truth, _, known in self._ticks if known}
            - {span.label for span in taught}
        )

    def warn_of_untaught(self, truth: Path) -> None:
        with FewWarnings() as warnings:
            for label in sorted(self.never_taught):
                warnings.warn(
                    f"{truth}: {label!r}", "it was never taught, so its ticks are left out"
                )

    @property
    def scored(self) -> int:
        return self.confusion.total()

    @property
    def right(self) -> int:
        return sum(count for (truth, answer), count in self.confusion.items() if truth == answer)

    @property
    def null(self) -> int:
        return sum(count for (_, answer), count in self.confusion.items() if answer is None)
