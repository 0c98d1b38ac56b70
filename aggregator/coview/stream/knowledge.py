"""All that a zone knows, and the learner that is built from it."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from coview.examples import Example, Memory, Reading, Tuning
from coview.model.confidence import probabilities
from coview.model.indicators import Level
from coview.model.learner import Learner, Verdict
from coview.model.samples import Labelled, Points, Unlabelled
from coview.model.tuning import confusion, usual_parameters
from coview.model.variety import varied
from coview.stream.doubts import with_doubt
from coview.stream.entries import Restored, Revised
from coview.stream.hint_rules import HintRules, Known, watches_a_scene
from coview.stream.parameters import applied, tuned_for, usual_kernel
from coview.stream.points import fits, to_points
from coview.stream.screening import screened
from coview_shared.messages import ViewInfo
from coview_shared.settings import ZoneSettings

_SURE = 0.7  # confidence under which a moment is doubtful
_STRANGE = 2.7  # usual distances beyond which an answer is refused, at the default strictness


@dataclass(frozen=True)
class Judgement:
    readings: Mapping[str, Reading]
    points: Points
    verdict: Verdict
    advice: str = ""


class Knowledge:
    def __init__(self, views: Mapping[str, ViewInfo], settings: ZoneSettings) -> None:
        """`views` is the zone's own mapping. Call `views_changed` when its contents do."""
        self._views, self._settings = views, settings
        self.examples: dict[int, Example] = {}
        self.window: dict[int, Memory] = {}
        self.doubts: dict[int, Memory] = {}
        self.tuning: Tuning | None = None
        self.teachings = 0  # counts changes to the examples and views
        self.recollections = 0  # counts changes to the window, doubts and tuning
        self._next_memory = 1
        self._learner: Learner | None = None
        self._points: dict[int, Points] = {}  # by example
        self._rules: dict[str, HintRules] = {}
        self._usual = usual_parameters({})
        self._stale = True
        self.limit = _STRANGE * 16 ** (0.5 - settings.strictness) if settings.strictness else np.inf

    @property
    def learner(self) -> Learner:
        if not self._learner:
            alike = {name: view.layout.alike for name, view in self._views.items()}
            scenes = {name for name, view in self._views.items() if watches_a_scene(view)}
            self._learner = Learner(alike, self._settings.window, self._settings.indicators, scenes)
        if self._stale:
            self._stale = False
            self._fit(self._learner)
        return self._learner

    def views_changed(self) -> None:
        self._learner, self._points, self._stale = None, {}, True
        self.teachings += 1

    def restore(self, known: Restored) -> None:
        self.examples = {example.id: example for example in known.examples}
        self.window = {memory.id: memory for memory in known.memories if memory.anchor is not None}
        self.doubts = {memory.id: memory for memory in known.memories if memory.anchor is None}
        self._next_memory = 1 + max((memory.id for memory in known.memories), default=0)
        self.tuning = known.tuning
        self.views_changed()

    def revise(self, change: Revised) -> None:
        self.examples |= {example.id: example for example in change.added}
        for key in change.removed:
            self.examples.pop(key, None)
        for key in self.examples.keys() & change.renamed:
            self.examples[key] = self.examples[key].model_copy(update={"label": change.to})
        self.window = {
            key: memory
            for key, memory in self.window.items()
            if memory.anchor in self.examples
            and not any(e.start <= memory.time <= e.end for e in change.added)
        }
        self.doubts = {
            key: doubt for key, doubt in self.doubts.items() if key not in change.dismissed
        }
        for doubt in change.reopened:
            self._reopen(doubt)
        self._stale = True
        self.teachings += 1
        self.recollections += 1

    def retune(self, tuning: Tuning) -> None:
        self.tuning, self._stale = tuning, True
        self.recollections += 1

    def tuning_job(self) -> Callable[[], Tuning]:
        """It shares nothing that changes, so it may run on another thread."""
        learner = self.learner
        held = [sample.points for sample in learner.window.values()]
        return partial(
            tuned_for, self._usual, list(learner.examples.values()), held, dict(self._views)
        )

    def cross_validation(self) -> tuple[list[str], Callable[[], dict[str, Counter[str]]]]:
        """The classes, and a job that finds what each is taken for. It changes nothing here."""
        twin = Knowledge(dict(self._views), self._settings)
        twin.examples, twin.tuning = dict(self.examples), self.tuning
        labels = sorted(
            {example.label for example in self.examples.values() if not example.blocked}
        )
        return labels, lambda: confusion(
            twin.learner.parameters, list(twin.learner.examples.values())
        )

    def retired(self, view: str) -> int:
        """How many examples this view cannot use, as they were made with other settings."""
        readings = (example.readings.get(view) for example in self.examples.values())
        return sum(not fits(reading, self._views[view]) for reading in readings if reading)

    def judge(self, readings: Mapping[str, Reading], given: Mapping[str, Level]) -> Judgement:
        learner, points = self.learner, to_points(readings, self._views)
        if not points:
            return Judgement(readings, points, Verdict({}))
        levels, advice, strange = dict(given), "", learner.strangeness(points)
        nearest = dict(zip(points, strange.min(axis=1, initial=np.inf).tolist(), strict=True))
        for view, point in points.items() if self._settings.indicators else ():
            suspicion = self._rules[view].check(readings[view], point, nearest[view])
            levels[view] = max(levels.get(view, Level.CLEAN), suspicion.level)
            advice = advice or suspicion.advice
        verdict = learner.judge(points, strange, levels)
        if verdict.scores is not None:
            label = learner.classes[verdict.best]
            leader = max(points, key=lambda view: verdict.views[view].weight)
            if rival := self._rules[leader].may_be_untaught(
                readings[leader], points[leader], label
            ):
                verdict = replace(verdict, strangeness=np.inf)
                advice = f"This may be {rival}, which was never taught in this light. Teach it now."
        return Judgement(readings, points, verdict, advice)

    def reflect(self, seen: Judgement, time: float, views: Collection[str]) -> int | None:
        """Keep these views of a settled sample in the window, giving its id, or as a doubt."""
        learner, verdict = self.learner, seen.verdict
        if self._is_doubtful(seen):
            usable = [
                v
                for v, opinion in verdict.views.items()
                if seen.advice or opinion.level is Level.CLEAN
            ]
            guess = None if verdict.scores is None else learner.classes[verdict.best]
            doubt = Memory(
                id=self._next_memory,
                time=time,
                readings={v: seen.readings[v] for v in usable},
                guess=guess,
            )
            self.doubts = with_doubt(self.doubts, doubt, self._views)
            self._next_memory += 1
            self.recollections += 1
        if verdict.scores is None or verdict.strangeness > min(self.limit, _STRANGE):
            return None
        before, key = set(learner.window), self._next_memory
        if not learner.learn(
            key, {view: x for view, x in seen.points.items() if view in views}, verdict
        ):
            return None
        for left in before - learner.window.keys():
            del self.window[left]
        sample = learner.window[key]
        readings = {view: seen.readings[view] for view in sample.points}
        self.window[key] = Memory(id=key, time=time, readings=readings, anchor=sample.anchor)
        self._next_memory += 1
        self.recollections += 1
        return key

    def take_back(self, keys: Collection[int]) -> None:
        self.learner.unlearn([key for key in keys if key in self.learner.window])
        self.window = {key: memory for key, memory in self.window.items() if key not in keys}
        self.recollections += 1

    def _reopen(self, doubt: Memory) -> None:
        if doubt.id in self.doubts or doubt.id in self.window:  # `restore` let it be used again
            doubt = doubt.model_copy(update={"id": self._next_memory})
        if to_points(doubt.readings, self._views):
            self.doubts = with_doubt(self.doubts, doubt, self._views)
            self._next_memory = max(self._next_memory, doubt.id + 1)

    def _is_doubtful(self, seen: Judgement) -> bool:
        if (scores := seen.verdict.scores) is None:
            return bool(seen.advice)
        sure = probabilities(scores, self.learner.parameters.sharpness).max() >= _SURE
        return seen.verdict.strangeness > self.limit or not sure

    def _fit(self, learner: Learner) -> None:
        self._points = {
            key: self._points.get(key) or to_points(e.readings, self._views)
            for key, e in self.examples.items()
        }
        samples = [
            Labelled(e.id, e.lesson, e.label, self._points[e.id]) for e in self.examples.values()
        ]
        blocked = [sample for sample in samples if self.examples[sample.key].blocked]
        samples = [
            sample for sample in samples if sample.points and not self.examples[sample.key].blocked
        ]
        chosen = varied(
            [s.points for s in samples], [s.label for s in samples], self._settings.capacity
        )
        samples = [samples[index] for index in chosen]
        if self._settings.indicators:
            samples = screened(samples, self.examples, self._views)
        kernels = {}
        for name, view in self._views.items():
            known = [
                Known(s.label, s.points[name], self.examples[s.key].readings[name])
                for s in samples
                if name in s.points
            ]
            self._rules[name] = HintRules(
                view, known, [s.points[name] for s in blocked if name in s.points]
            )
            kernels[name] = usual_kernel(view, known)
        self._usual = usual_parameters(kernels)
        held = [
            Unlabelled(m.id, m.anchor or 0, to_points(m.readings, self._views))
            for m in self.window.values()
        ]
        held = [sample for sample in held if len(sample.points) > 1][::-1][: self._settings.window][
            ::-1
        ]
        learner.fit(applied(self._usual, self.tuning, self._views), samples, held)
        idle = [key for key in self.window if key not in learner.window]
        for key in idle[: max(0, len(idle) - self._settings.window)]:
            del self.window[key]
        if learner.classes:
            self.doubts = {
                k: d
                for k, d in self.doubts.items()
                if self._is_doubtful(self.judge(d.readings, {}))
            }
