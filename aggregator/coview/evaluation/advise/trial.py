"""Plays a tape with one choice of settings, and scores that choice."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import mean

from coview.evaluation.advise.choices import Choice
from coview.evaluation.advise.lessons import ScoredLesson, lessons_of
from coview.evaluation.advise.marks import Marks, accuracy, mark
from coview.evaluation.arrays import SampleLog
from coview.evaluation.margins import distinct, likely_range
from coview.evaluation.scoring import SpanIndex
from coview.replay.player import Player
from coview.replay.spans import Span
from coview.types.results import Result
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, ViewInfo
from coview_shared.names import EMPTY
from coview_shared.settings import ZoneSettings

NOTHING_TAUGHT = "nothing was taught. Give --labels FILE, with start,end,label."


@dataclass(frozen=True)
class Trial:
    choice: Choice
    settings: ZoneSettings
    views: Mapping[str, ViewInfo]
    lessons: Sequence[ScoredLesson]
    marks: Sequence[Marks]
    results: Sequence[Result] = ()  # none, if nothing was played
    origin: float = 0  # the time of results from which spans count

    @property
    def held_out(self) -> float | None:
        return accuracy(each for each in self.marks if each.held_out)

    @cached_property
    def range(self) -> tuple[float, float] | None:
        """Of `held_out`."""
        return likely_range(self.held_out, sum(self.tests.values()))

    @cached_property
    def tests(self) -> dict[str, int]:
        """By class. Near copies make none, nor does a class that has no other to be taken for."""
        counts = {
            each.label: distinct(
                [x.examples for x in self.lessons if x.label == each.label], self.views
            )
            for each in self.marks
        }
        rivals = len(counts.keys() - ({EMPTY} if self.settings.kind == "objects" else set())) > 1
        return {label: count if count > 1 and rivals else 0 for label, count in counts.items()}

    @cached_property
    def stream(self) -> list[Result]:
        """The results outside the lessons, from when every class has had one."""
        spans = [Span(x.start, x.end, x.label, "", "") for x in self.lessons]
        ready = max(min(s.end for s in spans if s.label == each.label) for each in self.marks)
        taught = SpanIndex(spans)
        return [r for r in self.results if r.time >= ready and not taught.at(r.time)]

    @cached_property
    def confidence(self) -> float | None:
        """The mean in the stream, but for `empty`, of which an objects zone is sure by rule."""
        said = [result.confidence for result in self.stream if result.label != EMPTY]
        return mean(said or [0.0]) if self.stream else None

    @cached_property
    def never_empty(self) -> bool:
        """Whether it is an objects zone that did not empty once after its first lesson."""
        taught = min(lesson.end for lesson in self.lessons)
        later = {result.label for result in self.results if result.time >= taught}
        return self.settings.kind == "objects" and bool(later) and EMPTY not in later

    @cached_property
    def score(self) -> float:
        """The stream counts as one more lesson of each class, so it matters when those are few.

        A kind that the stream contradicts counts as a failed lesson.
        """
        extra = [] if self.confidence is None else [self.confidence]
        merit = mean(mean([*each.shares, *extra]) for each in self.marks)
        return max(0.0, merit - self.never_empty / len(self.lessons))

    def against(self, truth: Sequence[Span]) -> float | None:
        """The share of the stream's ticks that are right, as a mean over the taught classes."""
        timeline = SpanIndex([span for span in truth if span.zone == self.results[0].zone])
        known, right = {EMPTY, *(each.label for each in self.marks)}, defaultdict(list)
        for result in self.stream:
            if (span := timeline.at(round(result.time - self.origin, 6))) and span.label in known:
                right[span.label].append(float(result.label == span.label))
        return mean(map(mean, right.values())) if right else None

    def idle_views(self) -> list[str]:
        """Those that can all go with no loss on the lessons. The worst alone are tried first."""
        if len(self.views) < 2 or not self.held_out:
            return []
        whole, kept = accuracy(self.marks) or 0, set(self.views)

        @cache
        def with_only(names: frozenset[str]) -> float:
            views = {name: self.views[name] for name in sorted(names)}
            return accuracy(mark(self.lessons, views, self.settings)) or 0

        for name in sorted(kept, key=lambda name: (with_only(frozenset([name])), name)):
            if (rest := kept - {name}) and with_only(frozenset(rest)) >= whole:
                kept = rest
        return sorted(self.views.keys() - kept)


def run_trial(
    player: Player, name: str, choice: Choice, reached: Callable[[float], object]
) -> Trial:
    """Of the zone with this name. `reached` is told how many seconds have been played."""
    samples, results, zone = SampleLog(), [], None
    for step in player.play():
        reached((step.moment.tick - player.tape.origin) / SECOND)
        if step.result.zone == name:
            zone = player.core.zones[name]
            samples.add(step, zone)
            results.append(step.result)
    if not zone:
        raise InputError(f"no view of zone {name} described anything")
    if not (lessons := lessons_of(player, zone, samples)):
        if retired := ", ".join(sorted(zone.taught.retired)):
            raise InputError(f"{retired}: all examples were taught with other settings")
        raise InputError(NOTHING_TAUGHT)
    marks = mark(lessons, zone.views, zone.settings)
    origin = player.tape.origin / SECOND
    return Trial(choice, zone.settings, zone.views, lessons, marks, results, origin)
