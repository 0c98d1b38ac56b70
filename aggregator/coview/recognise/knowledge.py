"""All that a zone knows, and the learner that is built from it."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scipy.special import expit

from coview.hbct.arrays import Array
from coview.hbct.confidence import probabilities
from coview.hbct.learner import Learner
from coview.hbct.samples import Labelled, Points, Unlabelled
from coview.hbct.tuning import confusion, usual_parameters
from coview.hbct.variety import varied
from coview.recognise.doubts import with_doubt
from coview.recognise.parameters import applied, habits, plain, tuned_for, usual_kernel
from coview.recognise.points import fits, to_hints, to_points, to_sample
from coview.recognise.recent import Recent
from coview.recognise.recogniser import Recogniser, ViewModel
from coview.recognise.reliability import CLEAN, out_of_sight
from coview.recognise.screening import screened
from coview.recognise.verdict import Verdict
from coview.types.entries import Restored, Revised
from coview.types.examples import Example, Memory, Reading, Tuning
from coview_shared.messages import ViewInfo
from coview_shared.settings import ZoneSettings

_LOOSENESS = 0.1  # a camera that misses the thing looks the same for many classes
_SURE = 0.7  # confidence under which a moment is doubtful


@dataclass(frozen=True)
class Judgement:
    readings: Mapping[str, Reading]
    points: Points
    verdict: Verdict


class Knowledge:
    def __init__(self, views: Mapping[str, ViewInfo], settings: ZoneSettings) -> None:
        """`views` is the zone's own mapping. Call `views_changed` when its contents do."""
        self._views, self._settings = views, settings
        self.examples: dict[int, Example] = {}
        self.window: dict[int, Memory] = {}
        self.doubts: dict[int, Memory] = {}
        self.recent = Recent(views, settings.window)
        self.tuning: Tuning | None = None
        self.teachings = 0  # counts changes to the examples and views
        self.recollections = 0  # counts changes to the memories and tuning
        self.shown = 0  # counts the samples that became recent
        self._lessons: dict[str, int] = {}  # by view, how many of them it saw or heard
        self._lesson_count = 0
        self._next_memory = 1
        self._learner: Learner | None = None
        self._recogniser: tuple[int, Recogniser] | None = None  # with the learner's revision
        self._points: dict[int, Points] = {}  # by example
        self._usual = usual_parameters({})
        self._stale = True

    @property
    def learner(self) -> Learner:
        if not self._learner:
            self._learner, self._recogniser = Learner(self._settings.window, _LOOSENESS), None
        if self._stale:
            self._stale = False
            self._fit(self._learner)
        return self._learner

    @property
    def alike(self) -> dict[str, float]:
        return {name: view.layout.alike for name, view in self._views.items()}

    def views_changed(self) -> None:
        self._learner, self._points, self._stale = None, {}, True
        self.recent.views_changed()
        self.teachings += 1

    def restore(self, known: Restored) -> None:
        self.examples = {example.id: example for example in known.examples}
        self.window = {memory.id: memory for memory in known.memories if memory.anchor is not None}
        self.doubts = {memory.id: memory for memory in known.memories if memory.is_doubt}
        self.recent.memories = {memory.id: memory for memory in known.memories if memory.recent}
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
        self.recent.drop(change.added, everything=not self.examples)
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
        unlabelled = [sample.points for sample in learner.window.values()]
        columns = self._recognise().calibration.named()  # it may lag behind the recent samples
        named = [
            ({view: seen.point for view, seen in sample.items()}, learner.classes[columns[key]])
            for key, sample in self.recent.samples.items()
            if key in columns
        ]
        examples = list(learner.examples.values())
        return partial(tuned_for, self._usual, examples, unlabelled, named, dict(self._views))

    def cross_validation(self) -> tuple[list[str], Callable[[], dict[str, Counter[str]]]]:
        """The classes, and a job that finds what each is taken for. It changes nothing here."""
        twin = Knowledge(dict(self._views), self._settings)
        twin.examples, twin.tuning = dict(self.examples), self.tuning
        labels = sorted(
            {example.label for example in self.examples.values() if not example.blocked}
        )

        def held_out() -> dict[str, Counter[str]]:
            tuned = twin.learner.parameters  # the nuisance was fitted to the held-out lessons too
            kernels = {view: plain(kernel) for view, kernel in tuned.kernels.items()}
            return confusion(replace(tuned, kernels=kernels), list(twin.learner.examples.values()))

        return labels, held_out

    def retired(self, view: str) -> int:
        """How many examples this view cannot use, as they were made with other settings."""
        readings = (example.readings.get(view) for example in self.examples.values())
        return sum(not fits(reading, self._views[view]) for reading in readings if reading)

    def sees_in_part(self, view: str) -> bool:
        """Whether lessons have shown things that it cannot see, beside those that it can."""
        return 0 < self._lessons.get(view, 0) < self._lesson_count

    def judge(
        self,
        readings: Mapping[str, Reading],
        past: Mapping[str, tuple[bool, float]],
        blank: Collection[str],
    ) -> Judgement:
        sample = to_sample(readings, self._views)
        verdict = Verdict()
        if sample:
            recogniser, count = self._recognise(), self._lesson_count
            misses = [out_of_sight(count, count - self._lessons[view]) for view in blank]
            verdict = recogniser.judge(sample, past, misses)
        return Judgement(readings, {view: seen.point for view, seen in sample.items()}, verdict)

    def reflect(self, seen: Judgement, time: float, fresh: Collection[str]) -> int | None:
        """Learn from a settled sample. If its `fresh` views join the window, gives their id."""
        learner, verdict = self.learner, seen.verdict
        if verdict.scores is None or verdict.empty:
            return None
        trusted = {v: seen.readings[v] for v, opinion in verdict.views.items() if opinion.trusted}
        label = learner.classes[verdict.best]
        if self.recent.add(self._memory(time, trusted, recent=True)):
            self._recognise().calibration.follow(self.recent.samples)
            self.shown += 1
        if self._is_doubtful(verdict):
            doubt = self._memory(time, trusted, guess=label)
            self.doubts = with_doubt(self.doubts, doubt, self._views)
        clean = {v: o for v, o in verdict.views.items() if v in fresh and o.reliability >= CLEAN}
        if verdict.stranger > min(verdict.limit, 0) or any(o.dissent for o in clean.values()):
            return None
        before, key = set(learner.window), self._next_memory
        if not learner.learn(key, {view: seen.points[view] for view in clean}, label, self.alike):
            return None
        for left in before - learner.window.keys():
            del self.window[left]
        readings = {view: seen.readings[view] for view in clean}
        self.window[key] = self._memory(time, readings, anchor=learner.window[key].anchor)
        return key

    def take_back(self, keys: Collection[int]) -> None:
        self.learner.unlearn([key for key in keys if key in self.learner.window])
        self.window = {key: memory for key, memory in self.window.items() if key not in keys}
        self.recollections += 1

    def _memory(self, time: float, readings: dict[str, Reading], **fields: Any) -> Memory:
        self._next_memory += 1
        self.recollections += 1
        return Memory(id=self._next_memory - 1, time=time, readings=readings, **fields)

    def _reopen(self, doubt: Memory) -> None:
        used = (self.doubts, self.window, self.recent.memories)
        if any(doubt.id in memories for memories in used):  # `restore` let it be used again
            doubt = doubt.model_copy(update={"id": self._next_memory})
        if to_points(doubt.readings, self._views):
            self.doubts = with_doubt(self.doubts, doubt, self._views)
            self._next_memory = max(self._next_memory, doubt.id + 1)

    def _is_doubtful(self, verdict: Verdict) -> bool:
        if verdict.scores is None:
            return False
        among_taught = probabilities(verdict.scores, self.learner.parameters.sharpness).max()
        return not verdict.accepted or bool(among_taught * expit(-verdict.stranger) < _SURE)

    def _recognise(self) -> Recogniser:
        learner = self.learner
        if not self._recogniser or self._recogniser[0] != learner.revision:
            blocked = [self._points[e.id] for e in self.examples.values() if e.blocked]
            views = {
                name: ViewModel(
                    plain(kernel),
                    habits(self._views[name]),
                    [b[name] for b in blocked if name in b],
                )
                for name, kernel in learner.parameters.kernels.items()
            }
            settings, recent = self._settings, self.recent.samples
            self._recogniser = (
                learner.revision,
                Recogniser(
                    learner, views, self._hints(), recent, settings.strictness, settings.indicators
                ),
            )
        return self._recogniser[1]

    def _hints(self) -> dict[str, dict[int, Array]]:
        """By view, and then by the keys of `Learner.rows`."""
        known = {key: example.readings for key, example in self.examples.items()}
        known |= {-1 - key: memory.readings for key, memory in self.window.items()}
        return {
            view: {
                key: to_hints(readings[view]) for key, readings in known.items() if view in readings
            }
            for view in self._views
        }

    def _fit(self, learner: Learner) -> None:
        self._points = {
            key: self._points.get(key) or to_points(e.readings, self._views)
            for key, e in self.examples.items()
        }
        samples = [
            Labelled(e.id, e.lesson, e.label, self._points[e.id]) for e in self.examples.values()
        ]
        samples = [
            sample for sample in samples if sample.points and not self.examples[sample.key].blocked
        ]
        self._lesson_count = len({sample.lesson for sample in samples})
        self._lessons = {v: len({s.lesson for s in samples if v in s.points}) for v in self._views}
        chosen = varied(
            [s.points for s in samples], [s.label for s in samples], self._settings.capacity
        )
        samples = [samples[index] for index in chosen]
        if self._settings.indicators:
            samples = screened(samples, self._hints(), self.alike)
        kernels = {
            name: usual_kernel(view, [s.points[name] for s in samples if name in s.points])
            for name, view in self._views.items()
        }
        self._usual = usual_parameters(kernels)
        unlabelled = [
            Unlabelled(m.id, m.anchor or 0, to_points(m.readings, self._views))
            for m in self.window.values()
        ]
        unlabelled = [sample for sample in unlabelled if len(sample.points) > 1][::-1][
            : self._settings.window
        ][::-1]
        learner.fit(applied(self._usual, self.tuning, self._views), samples, unlabelled)
        idle = [key for key in self.window if key not in learner.window]
        for key in idle[: max(0, len(idle) - self._settings.window)]:
            del self.window[key]
        if learner.classes:
            self.doubts = {
                k: d
                for k, d in self.doubts.items()
                if self._is_doubtful(self.judge(d.readings, {}, ()).verdict)
            }
