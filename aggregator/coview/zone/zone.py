"""The views that watch one place: one model, and one answer a tick."""

import zlib
from collections.abc import Callable, Mapping
from typing import Self

from coview.ingest.recent_events import RecentEvents
from coview.recognise.account import Account
from coview.recognise.advice import advise
from coview.recognise.calibration import Sensed
from coview.recognise.experience import Experience
from coview.recognise.lead import Lead
from coview.recognise.logbook import Logbook
from coview.recognise.model import Model
from coview.recognise.points import alike, to_points
from coview.recognise.recent import Recent
from coview.recognise.schedule import TuningSchedule
from coview.recognise.taught import Taught
from coview.recognise.verdict import Judgement
from coview.recognise.view_states import blank_views
from coview.recognise.visits import Ending, Settled, Visits
from coview.recognise.wrong_kind import WrongKind
from coview.types.entries import Restored, Revised, Tuned
from coview.types.examples import Example, Reading, Tuning
from coview.types.inputs import Input, Joined, Tick
from coview.types.moments import Moment, Sighting, Step
from coview.types.results import Result, Visit
from coview.zone.lessons import Lessons
from coview.zone.progress import Judged, Progress, Saved, pack, unpack
from coview_shared import __version__
from coview_shared.messages import SECOND, ViewInfo
from coview_shared.settings import ZoneSettings


class Zone:
    def __init__(self, name: str, settings: ZoneSettings, last_visit: int = 0) -> None:
        self.name, self.settings = name, settings
        self.views: dict[str, ViewInfo] = {}
        self.lessons = Lessons()
        self.taught = Taught(self.views, settings.capacity)
        self.recent = Recent(self.views, settings.window)
        self.model = Model(self.views, settings, self.taught, self.recent)
        self.experience = Experience(self.views, self.taught, self.model, self.recent)
        self.ignored: frozenset[str] = frozenset()
        self.result: Result | None = None
        self.revision = 0  # counts changes to what `recall` gives
        self._progress, self._offset = self._no_progress(Logbook(last_visit)), 0
        self._schedule: TuningSchedule | None = None
        self._wrong_kind = WrongKind(self.taught)
        self._last_given: dict[Visit, Account] = {}

    @classmethod
    def restored(cls, known: Restored, settings: ZoneSettings) -> Self:
        """A twin, which can be questioned without changing the zone that `known` came from."""
        zone = cls(known.zone, settings)
        for view in known.views:
            zone.take(Joined(zone.name, view, afresh=True))
        zone.take(known)
        return zone

    @property
    def examples(self) -> dict[int, Example]:
        return self.taught.examples

    @property
    def last_visit(self) -> int:
        return self._progress.logbook.last_id

    def take(self, given: Input) -> Step | None:
        match given:
            case Tick():
                return Step(given.moment, self.step(given.moment, given.offset))
            case Joined():
                self.views[given.view.name] = given.view
                if given.afresh:
                    self._view_changed(given.view.name)
            case Restored():
                self._restore(given)
            case Revised():
                self._revise(given)
            case Tuned():
                self._retune(given.tuning)
        self.revision += 1
        return None

    def step(self, moment: Moment, offset: int) -> Result:
        """One moment, through the stages in order."""
        stages, time = self._progress, (moment.time + offset) / SECOND
        self._offset = offset
        self.lessons.offer(moment)
        learner = self.fitted_model().learner
        blank = blank_views(moment, self.views)
        in_view = self._look(moment, blank)
        if in_view:
            turned = stages.lead.follow(moment.things, in_view)
            if ending := stages.visits.follow(in_view, blank, moment.tick, turned):
                self._close_visit(ending, moment)
        sample = stages.events.update(moment, moment.stills)
        seen = self._judge(sample, blank, moment.tick)
        in_part = self.taught.sees_in_part
        views = stages.view_states.update(moment, seen, self.views, learner.classes, in_part)
        answer = stages.answers.next(moment, seen, views, learner)
        wrong_kind = self._wrong_kind.advice(self.settings.kind, answer.label, moment.tick)
        advice = advise(answer, seen, self.views, self.settings.kind, self.taught) or wrong_kind
        self._learn(stages.visits.note(Settled(seen, time), moment))
        over = stages.logbook.note(moment, answer, stages.lead, self.views, self.settings)
        visits = self._written_up(over)
        stages.logbook.last_id += len(visits)
        things, ignored = stages.lead.count(moment.things), answer.label in self.ignored
        self.result = Result(
            time, self.name, answer.label, answer.confidence, views, advice, things, ignored, visits
        )
        return self.result

    def unfinished_visits(self) -> tuple[Visit, ...]:
        """As they would be given if the input ended now."""
        return self._written_up(self._progress.logbook.accounts)

    def unfinished_sightings(self) -> list[Sighting]:
        return [self.sighting(visit) for visit in self.unfinished_visits()]

    def sighting(self, visit: Visit) -> Sighting:
        """For a visit that has just been given."""
        account = self._last_given[visit]
        return Sighting(visit, self.lessons.of_visit(account, self.views, self._offset))

    def recall(self, examples: bool = True) -> Restored:
        memories = (self.model.window, self.experience.doubts, self.recent.memories)
        return Restored(
            zone=self.name,
            views=tuple(self.views.values()),
            examples=tuple(e for _, e in sorted(self.examples.items())) if examples else (),
            memories=tuple(memory for kind in memories for memory in kind.values()),
            tuning=self.model.tuning,
            ignored=tuple(sorted(self.ignored)),
        )

    def knowledge(self) -> tuple[Restored, ZoneSettings]:
        """What a twin can be `restored` from."""
        return self.recall(), self.settings

    def snapshot(self) -> Restored:
        """With the visit in progress, so that a zone restored from it goes on as this one does."""
        taken, recent = self.model.calibrated_on(), self.recent.samples
        calibrated = {
            key: None if key in recent else {view: (*seen,) for view, seen in sample.items()}
            for key, sample in (taken or {}).items()
        }
        saved = Saved(
            self._basis(),
            self._progress,
            self.experience.next_id,
            None if taken is None else calibrated,
        )
        return self.recall().model_copy(update={"progress": pack(saved)})

    def is_due_for_tuning(self, now: int) -> bool:
        """Whoever asks does the tuning. The schedule starts at the first asking."""
        if not self._schedule:
            self._schedule = TuningSchedule(self.taught, self.recent, bool(self.model.tuning))
        return self._schedule.is_due(now)

    def tuning_job(self) -> Callable[[], Tuning]:
        return self.fitted_model().tuning_job()

    def fitted_model(self) -> Model:
        if not self.model.fitted:
            self.model.fit()
            self.experience.review_doubts()
            self.revision += 1
        return self.model

    def _look(self, moment: Moment, blank: list[str]) -> Judgement | None:
        """Judge what is in view, without the events, if any of it has changed."""
        stills = moment.stills
        if (changed := self._progress.visits.changed(stills)) is None:
            return None
        pictures = {v: stills[v] for v in changed if self.views[v].sense == "pictures"}
        points = to_points(pictures, self.views)
        self._progress.staleness.watch(points, alike(self.views), moment.tick)
        return self._judge(stills, blank, moment.tick)

    def _close_visit(self, ending: Ending, moment: Moment) -> None:
        stages = self._progress
        self._learn(ending.sample)
        if mistaken := stages.staleness.blame(ending.stale, ending.judged, moment.tick):
            self.model.take_back(mistaken)
            self.revision += 1
        stages.events.end_visit(moment.time, ending.emptied)
        stages.answers.start_visit()

    def _written_up(self, over: list[Account]) -> tuple[Visit, ...]:
        period = round(SECOND / self.settings.rate)
        logbook = self._progress.logbook
        self._last_given = logbook.write_up(over, self.name, self._offset, period, self.ignored)
        return tuple(self._last_given)

    def _judge(self, readings: Mapping[str, Reading], blank: list[str], tick: int) -> Judgement:
        last, past = self._progress.judged, self._progress.staleness.past(readings, tick)
        if not last or (last.judgement.readings, last.past, last.blank) != (readings, past, blank):
            last = Judged(past, blank, self.model.judge(readings, past, blank))
            self._progress.judged = last
        return last.judgement

    def _learn(self, sample: Settled | None) -> None:
        if sample:
            staleness, before = self._progress.staleness, self.experience.next_id
            fresh = staleness.fresh(sample.seen.points)
            if memory := self.experience.reflect(sample.seen, sample.time, fresh):
                staleness.learnt(memory.id, memory.readings)
            self.revision += self.experience.next_id != before

    def _restore(self, known: Restored) -> None:
        self.taught.restore(known.examples)
        self.recent.restore(memory for memory in known.memories if memory.recent)
        self.experience.restore(known.memories)
        self.ignored = frozenset(known.ignored)
        self._progress, calibrated = self._no_progress(self._progress.logbook), None
        if known.progress and (saved := unpack(known.progress, self._basis())):
            self._progress, self.experience.next_id = saved.progress, saved.next_memory
            if saved.calibrated is not None:
                calibrated = {
                    key: {v: Sensed(*seen) for v, seen in gone.items()}
                    if gone
                    else self.recent.samples.get(key, {})
                    for key, gone in saved.calibrated.items()
                }
        window = {memory.id: memory for memory in known.memories if memory.anchor is not None}
        self.model.restore(window, known.tuning, calibrated)

    def _revise(self, change: Revised) -> None:
        if change.kind:
            self.settings = self.settings.model_copy(update={"kind": change.kind})
        if change.ignored is not None:
            self.ignored = frozenset(change.ignored)
        new_classes = {e.label for e in change.added if not e.blocked} - self.taught.classes.keys()
        self.taught.revise(change)
        self.model.examples_changed(change.added, new_classes)
        self.recent.drop(change.added, everything=not self.examples)
        self.experience.revise(change)
        for account in self._progress.logbook.accounts:
            account.keep_only(self.taught.classes)
        self._progress.renumber_classes()
        for view in change.dropped_views:
            if self.views.pop(view, None):
                self._view_changed(view)
        if change.dropped_views:  # it names them, and there may be no later result
            self.result = None

    def _retune(self, tuning: Tuning) -> None:
        if tuning != self.model.tuning:
            self._progress.judged = None
        self.model.retune(tuning)

    def _view_changed(self, view: str) -> None:
        self.taught.views_changed()
        self.recent.views_changed()
        self.model.restore(self.model.window, self.model.tuning)
        self._progress.events.forget(view)
        self._progress.staleness.forget(view)
        self._progress.visits, self._progress.lead = Visits(alike(self.views)), Lead()
        self._progress.renumber_classes()

    def _no_progress(self, logbook: Logbook) -> Progress:
        events = RecentEvents(round(self.settings.hold * SECOND))
        return Progress(events, Visits(alike(self.views)), logbook)

    def _basis(self) -> int:
        views = sorted((name, view.fingerprint) for name, view in self.views.items())
        labels = sorted((key, example.label) for key, example in self.examples.items())
        settings = ZoneSettings(**self.settings.model_dump())  # as a recording gives them back
        facts = (__version__, settings.model_dump(), views, labels)
        return zlib.crc32(repr(facts).encode())
