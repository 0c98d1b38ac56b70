"""The views that watch one place: one model, and one answer a tick."""

from collections.abc import Mapping

from coview.ingest.align import Aligner
from coview.ingest.recent_events import RecentEvents
from coview.recognise.decision import Decision
from coview.recognise.knowledge import Judgement, Knowledge
from coview.recognise.points import to_points
from coview.recognise.reliability import CLEAN, OCCLUDED
from coview.recognise.staleness import Staleness
from coview.recognise.verdict import Opinion
from coview.recognise.visits import Visits
from coview.types.entries import Restored, Revised
from coview.types.examples import Example, Reading, fingerprints
from coview.types.moments import Moment
from coview.types.results import Result, State, ViewResult
from coview_shared.hints import Hints
from coview_shared.messages import SECOND, Flag, ViewInfo
from coview_shared.names import EMPTY
from coview_shared.settings import ZoneSettings

HOW_TO_TEACH = "Nothing is taught yet. Show something, and run `coview teach LABEL`."
_UNKNOWN = "This is unlike anything taught. If it should be known, run `coview teach LABEL`."
_NEW_LIGHT = "This light was never taught. Teach each state in it: `coview teach LABEL`."
_BLINK = SECOND // 4  # a thing that is gone for less has not left


class Zone:
    def __init__(self, name: str, settings: ZoneSettings, phase: int = 0) -> None:
        self.name, self.settings = name, settings
        self.views: dict[str, ViewInfo] = {}
        self.aligner = Aligner(settings.rate, settings.deadline, phase)
        self.knowledge = Knowledge(self.views, settings)
        self.result: Result | None = None
        self._teachings = 0
        self._judged: tuple[object, Judgement] | None
        self._stills: Mapping[str, Reading]
        self._latest: tuple[Judgement, int] | None  # with its tick
        self._last_seen: int
        self._empty_since: dict[str, int]  # for views that see nothing while another does
        self._start_afresh()

    @property
    def examples(self) -> dict[int, Example]:
        return self.knowledge.examples

    def fingerprints(self) -> dict[str, tuple[str, ...]]:
        """Of each view's examples, and of what it has learnt from the other views."""
        return fingerprints([*self.examples.values(), *self.knowledge.window.values()])

    def join(self, view: ViewInfo, now: int, awaited: bool = True) -> None:
        old = self.views.get(view.name)
        self.views[view.name] = view
        if not old or (old.fingerprint, old.layout, old.events) != (
            view.fingerprint,
            view.layout,
            view.events,
        ):
            self.aligner.join(view.name, now, awaited)
            self._forget(view.name)

    def restore(self, known: Restored) -> None:
        self.knowledge.restore(known)
        self._start_afresh()

    def revise(self, change: Revised) -> None:
        if change.kind:
            self.settings = self.settings.model_copy(update={"kind": change.kind})
        self.knowledge.revise(change)
        for view in change.dropped_views:
            if self.views.pop(view, None):
                self.aligner.leave(view)
                self._forget(view)
        if not self.views:  # no later result will take its place
            self.result = None

    def recall(self) -> Restored:
        known = self.knowledge
        return Restored(
            zone=self.name,
            views=tuple(self.views.values()),
            examples=tuple(known.examples.values()),
            memories=(
                *known.window.values(),
                *known.doubts.values(),
                *known.recent.memories.values(),
            ),
            tuning=known.tuning,
        )

    def answer(self, moment: Moment, offset: int) -> Result:
        if self._teachings != self.knowledge.teachings:  # the classes are numbered afresh
            self._teachings, self._judged = self.knowledge.teachings, None
            self._decision.start_visit()
            self._visits.drop_sample()
        time = (moment.time + offset) / SECOND
        blank = self._blank(moment)
        seen = self._judge(self._gather(moment, blank), blank, moment.tick)
        present = bool(seen.points) and not seen.verdict.empty
        views = {view: self._view_result(view, moment, seen, present) for view in moment.glances}
        label: str | None
        if not present and any(view.label == EMPTY for view in views.values()):
            label, confidence, advice = EMPTY, seen.verdict.empty or 1.0, ""
            if self.result and moment.tick - self._last_seen < _BLINK:
                label, confidence = self.result.label, self.result.confidence
        else:
            self._last_seen = moment.tick if present and moment.stills else self._last_seen
            label, confidence, advice = self._decide(seen, moment.tick)
        ended = [view for view, event in moment.events if not event.flags & Flag.BUSY]
        self._reflect(self._visits.note((seen, time), seen.points.keys(), ended, moment.tick))
        self._latest = seen, moment.tick
        advice = advice if self.knowledge.learner.classes else HOW_TO_TEACH
        self.result = Result(time, self.name, label, confidence, views, advice)
        return self.result

    def _blank(self, moment: Moment) -> list[str]:
        """The views that would see a thing if it were in their sight, and see none."""
        return [
            view
            for view, glance in moment.glances.items()
            if glance
            and not (glance.reading or glance.flags & Flag.DARK or self.views[view].events)
        ]

    def _gather(self, moment: Moment, blank: list[str]) -> dict[str, Reading]:
        """The moment's sample: what is in view, and the events that still hold."""
        stills, before = moment.stills, self._stills
        self._stills = stills
        if stills != before:
            changed = {
                view: reading
                for view, reading in stills.items()
                if reading is not before.get(view) and self.views[view].sense == "pictures"
            }
            self._staleness.watch(to_points(changed, self.views), self.knowledge.alike, moment.tick)
            looked = self._judge(stills, blank, moment.tick)
            if self._visits.has_ended(looked.points, looked.verdict, blank, moment.tick):
                self._end_visit(moment)
        if moment.events:
            self._decision.start_visit()  # the new sample holds all that the old ones did
        return self._events.update(moment, stills)

    def _end_visit(self, moment: Moment) -> None:
        self._reflect(self._visits.take_sample())
        if self._latest:
            seen, tick = self._latest
            stale = {view: opinion.stale for view, opinion in seen.verdict.views.items()}
            if mistaken := self._staleness.blame(stale, tick, moment.tick):
                self.knowledge.take_back(mistaken)
        self._events.end_visit(moment.time, emptied=not self._visits.occupied)
        self._decision.start_visit()

    def _judge(self, readings: Mapping[str, Reading], blank: list[str], tick: int) -> Judgement:
        past = self._staleness.past(readings, tick)
        question = (readings, past, blank, self.knowledge.tuning)
        if not self._judged or self._judged[0] != question:
            self._judged = question, self.knowledge.judge(readings, past, blank)
        return self._judged[1]

    def _decide(self, seen: Judgement, tick: int) -> tuple[str | None, float, str]:
        learner, verdict = self.knowledge.learner, seen.verdict
        answer = self._decision.add(verdict, tick, learner.parameters.sharpness)
        if answer.column is not None:
            return learner.classes[answer.column], answer.confidence, ""
        if verdict.scores is None:
            return None, 0.0, ""
        cameras = all(self.views[view].sense == "pictures" for view in seen.points)
        relit = cameras and verdict.oddest == Hints._fields.index("level")
        return None, 0.0, _NEW_LIGHT if relit and self.settings.kind == "states" else _UNKNOWN

    def _reflect(self, sample: tuple[Judgement, float] | None) -> None:
        if sample and (
            key := self.knowledge.reflect(*sample, self._staleness.fresh(sample[0].points))
        ):
            self._staleness.learnt(key, self.knowledge.window[key].readings)

    def _view_result(self, view: str, moment: Moment, seen: Judgement, present: bool) -> ViewResult:
        if opinion := seen.verdict.views.get(view):
            self._empty_since.pop(view, None)
            return self._opinion_result(opinion)
        if not (glance := moment.glances[view]):
            return ViewResult("missing")
        if present and not self.views[view].events and not self.knowledge.sees_in_part(view):
            # Cameras are out of phase, so one sees a thing come or go a tick before another.
            overdue = self._empty_since.setdefault(view, moment.tick) < moment.tick
        else:
            overdue = False
            self._empty_since.pop(view, None)
        if overdue or glance.flags & Flag.DARK:
            return ViewResult("occluded")
        # A quiet microphone cannot vouch for a place whose cameras are all blocked.
        blind = self.views[view].events and (
            seen.points or any(g and g.flags & Flag.DARK for g in moment.glances.values())
        )
        return ViewResult("clean", None if present or blind else EMPTY)

    def _opinion_result(self, opinion: Opinion) -> ViewResult:
        if opinion.reliability < OCCLUDED:
            return ViewResult("occluded", None, opinion.weight)
        state: State = "clean" if opinion.reliability >= CLEAN else "degraded"
        label = None if opinion.column is None else self.knowledge.learner.classes[opinion.column]
        return ViewResult(state, label, opinion.weight)

    def _start_afresh(self) -> None:
        self._events = RecentEvents(self.settings.hold)
        self._staleness = Staleness()
        self._decision = Decision()
        self._judged = None
        self._last_seen = -SECOND
        self._empty_since = {}
        self._start_visits()

    def _start_visits(self) -> None:
        self._visits: Visits[tuple[Judgement, float]] = Visits(self.knowledge.alike)
        self._stills, self._latest = {}, None

    def _forget(self, view: str) -> None:
        self._events.forget(view)
        self._staleness.forget(view)
        self._start_visits()
        self.knowledge.views_changed()
