"""The views that watch one place: one model, and one answer a tick."""

from collections.abc import Mapping

from coview.examples import Example, Reading, fingerprints
from coview.model.indicators import Level
from coview.model.learner import Opinion
from coview.results import Result, State, ViewResult
from coview.stream.align import Aligner, Moment
from coview.stream.decision import Decision
from coview.stream.entries import Restored, Revised
from coview.stream.held import HeldEvents
from coview.stream.knowledge import Judgement, Knowledge
from coview.stream.points import to_points
from coview.stream.stuck import Stillness
from coview.stream.visits import Visits
from coview_shared.messages import SECOND, Flag, ViewInfo
from coview_shared.names import EMPTY
from coview_shared.settings import ZoneSettings

HOW_TO_TEACH = "Nothing is taught yet. Show something, and run `coview teach LABEL`."
_UNKNOWN = "This is unlike anything taught. If it should be known, run `coview teach LABEL`."
_STATES: dict[Level, State] = {
    Level.CLEAN: "clean",
    Level.DEGRADED: "degraded",
    Level.OCCLUDED: "occluded",
}
_BLINK = SECOND // 4  # a thing that is gone for less has not left


class Zone:
    def __init__(self, name: str, settings: ZoneSettings, phase: int = 0) -> None:
        self.name, self.settings = name, settings
        self.views: dict[str, ViewInfo] = {}
        self.aligner = Aligner(settings.rate, settings.deadline, phase)
        self.knowledge = Knowledge(self.views, settings)
        self.result: Result | None = None
        self.fingerprints: dict[str, tuple[str, ...]] = {}  # of the examples, by view
        self._teachings = 0
        self._judged: tuple[object, Judgement] | None
        self._last_seen: int
        self._empty_since: dict[str, int]  # for views that see nothing while another does
        self._start_afresh()

    @property
    def examples(self) -> dict[int, Example]:
        return self.knowledge.examples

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
        self.fingerprints = fingerprints(known.examples)
        self._start_afresh()

    def revise(self, change: Revised) -> None:
        if change.kind:
            self.settings = self.settings.model_copy(update={"kind": change.kind})
        self.knowledge.revise(change)
        self.fingerprints = fingerprints(self.examples.values())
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
            memories=(*known.window.values(), *known.doubts.values()),
            tuning=known.tuning,
        )

    def answer(self, moment: Moment, offset: int) -> Result:
        if self._teachings != self.knowledge.teachings:  # the classes are numbered afresh
            self._teachings, self._judged = self.knowledge.teachings, None
            self._decision.start_visit()
            self._visits.drop_sample()
        time = (moment.time + offset) / SECOND
        seen = self._judge(self._gather(moment, time))
        views = {view: self._view_result(view, moment, seen) for view in moment.glances}
        # Of a view that is merely unlike the examples, we know that it sees something.
        present = any(opinion.level is Level.CLEAN for opinion in seen.verdict.views.values())
        watching = [
            view
            for view, result in views.items()
            if result.label == EMPTY and view not in seen.points
        ]
        label: str | None
        if watching and not present:
            label, confidence, advice = EMPTY, 1.0, ""
            if self.result and moment.tick - self._last_seen < _BLINK:
                label, confidence = self.result.label, self.result.confidence
        else:
            self._last_seen = moment.tick if present and moment.stills else self._last_seen
            label, confidence, advice = self._decide(seen, moment.tick)
        if sample := self._visits.note(seen, moment, time):
            self._reflect(*sample)
        advice = advice if self.knowledge.learner.classes else HOW_TO_TEACH
        self.result = Result(time, self.name, label, confidence, views, advice)
        return self.result

    def _gather(self, moment: Moment, time: float) -> dict[str, Reading]:
        """The moment's sample: what is in view, and the events that still hold."""
        stills = moment.stills
        if changed := self._visits.changed(stills):
            points = to_points(changed, self.views)
            alike = {view: self.views[view].layout.alike for view in points}
            cameras = {
                view: x for view, x in points.items() if self.views[view].sense == "pictures"
            }
            self._stillness.watch(cameras, alike, moment.tick)
        looked = self._judge(stills) if self._visits.may_have_ended(stills) else None
        if looked and self._visits.has_ended(looked, moment, self.views):
            if sample := self._visits.take_sample():
                self._reflect(*sample)
            self._held.end_visit(moment.time, emptied=not self._visits.occupied)
            self._decision.start_visit()
        if moment.events:
            self._decision.start_visit()  # the new sample holds all that the old ones did
        return self._held.update(moment, stills)

    def _judge(self, readings: Mapping[str, Reading]) -> Judgement:
        for _ in range(2):  # again if the first verdict shows a view to be stale, or no longer so
            levels = self._stillness.levels() if self.settings.indicators else {}
            question = (readings, levels, self.knowledge.tuning)
            if self._judged and self._judged[0] == question:
                break
            self._judged = (question, self.knowledge.judge(readings, levels))
            if stale := self._stillness.weigh(self._judged[1].verdict):
                self.knowledge.take_back(stale)
        assert self._judged
        return self._judged[1]

    def _decide(self, seen: Judgement, tick: int) -> tuple[str | None, float, str]:
        learner = self.knowledge.learner
        answer = self._decision.add(
            seen.verdict, tick, self.knowledge.limit, learner.parameters.sharpness
        )
        if answer.column is not None:
            return learner.classes[answer.column], answer.confidence, ""
        return None, 0.0, seen.advice or ("" if seen.verdict.scores is None else _UNKNOWN)

    def _reflect(self, seen: Judgement, time: float) -> None:
        if key := self.knowledge.reflect(seen, time, self._stillness.fresh(seen.points)):
            self._stillness.learnt(key, self.knowledge.window[key].readings)

    def _view_result(self, view: str, moment: Moment, seen: Judgement) -> ViewResult:
        if opinion := seen.verdict.views.get(view):
            self._empty_since.pop(view, None)
            return ViewResult(_STATES[opinion.level], self._own_label(opinion), opinion.weight)
        if not (glance := moment.glances[view]):
            return ViewResult("missing")
        present = any(opinion.level is Level.CLEAN for opinion in seen.verdict.views.values())
        if present and not self.views[view].events:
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

    def _own_label(self, opinion: Opinion) -> str | None:
        if opinion.scores is None or opinion.level is Level.OCCLUDED:
            return None
        index = int(opinion.scores.argmax())
        return (
            self.knowledge.learner.classes[index]
            if opinion.strangeness[index] <= 2 * self.knowledge.limit
            else None
        )

    def _start_afresh(self) -> None:
        self._held = HeldEvents(self.settings.hold)
        self._stillness = Stillness()
        self._visits = Visits()
        self._decision = Decision()
        self._judged = None
        self._last_seen = -SECOND
        self._empty_since = {}

    def _forget(self, view: str) -> None:
        self._held.forget(view)
        self._stillness.forget(view)
        self._visits = Visits()
        self.knowledge.views_changed()
