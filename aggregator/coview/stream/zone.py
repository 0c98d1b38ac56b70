"""The views that watch one place: one model, and one answer a tick."""

from collections.abc import Iterable

from coview.examples import Example, Reading
from coview.model.variety import distance
from coview.results import Result, ViewResult
from coview.stream.align import Aligner, Moment
from coview.stream.entries import Revised
from coview.stream.held import HeldEvents
from coview.stream.points import fits, to_points
from coview.stream.recogniser import Recogniser, Verdict
from coview_shared.messages import SECOND, Flag, ViewInfo
from coview_shared.names import EMPTY
from coview_shared.settings import ZoneSettings

HOW_TO_TEACH = "Nothing is taught yet. Show something, and run `coview teach LABEL`."
_ANOTHER_THING = 0.4


class Zone:
    def __init__(self, name: str, settings: ZoneSettings) -> None:
        self.name, self.settings = name, settings
        self.views: dict[str, ViewInfo] = {}
        self.examples: dict[int, Example] = {}
        self.aligner = Aligner(settings.rate, settings.deadline)
        self.result: Result | None = None
        self._held = HeldEvents(settings.hold)
        self._recogniser: Recogniser | None = None
        self._stills: dict[str, Reading] = {}
        self._judged: tuple[dict[str, Reading], Verdict] | None = None

    def join(self, view: ViewInfo, now: int, awaited: bool = True) -> None:
        old = self.views.get(view.name)
        self.views[view.name] = view
        if not old or (old.fingerprint, old.layout, old.events) != (
            view.fingerprint,
            view.layout,
            view.events,
        ):
            self.aligner.join(view.name, now, awaited)
            self._reset(view.name)

    def leave(self, view: str) -> None:
        if self.views.pop(view, None):
            self.aligner.leave(view)
            self._reset(view)

    def restore(self, examples: Iterable[Example]) -> None:
        self.examples = {example.id: example for example in examples}
        self._recogniser = None

    def revise(self, change: Revised) -> None:
        self.examples |= {example.id: example for example in change.added}
        for key in change.removed:
            self.examples.pop(key, None)
        for key in self.examples.keys() & change.renamed:
            self.examples[key] = self.examples[key].model_copy(update={"label": change.to})
        for view in change.dropped_views:
            self.leave(view)
        self._recogniser = None

    def retired(self, view: str) -> int:
        """How many examples this view cannot use, as they were made with other settings."""
        readings = (example.readings.get(view) for example in self.examples.values())
        return sum(not fits(reading, self.views[view]) for reading in readings if reading)

    def answer(self, moment: Moment, offset: int) -> Result:
        if not self._recogniser:
            examples = list(self.examples.values())
            self._recogniser = Recogniser(self.views, examples, self.settings.capacity)
            self._judged = None
        self._follow_visit(moment)
        readings = self._held.update(moment, self._stills)
        if readings and not (self._judged and self._judged[0] == readings):
            self._judged = (readings, self._recogniser.judge(readings))
        verdict = self._judged[1] if readings and self._judged else Verdict(None, 0, {})
        views, watching = {}, False
        for view, glance in moment.glances.items():
            if view in verdict.views:
                views[view] = verdict.views[view]
            elif not glance:
                views[view] = ViewResult("missing")
            elif glance.flags & Flag.DARK or (readings and not self.views[view].events):
                views[view] = ViewResult("occluded")
            else:
                views[view], watching = ViewResult("clean", None if readings else EMPTY), True
        label, confidence = (
            (EMPTY, 1.0) if watching and not readings else (verdict.label, verdict.confidence)
        )
        advice = "" if self._recogniser.classes else HOW_TO_TEACH
        self.result = Result(
            (moment.time + offset) / SECOND, self.name, label, confidence, views, advice
        )
        return self.result

    def _follow_visit(self, moment: Moment) -> None:
        before, now = self._stills, moment.stills
        self._stills = now
        if before == now or not any(moment.glances.get(view) for view in before | now):
            return
        both = before.keys() & now.keys()
        old, new = (to_points({view: s[view] for view in both}, self.views) for s in (before, now))
        if not both or distance(old, new) > _ANOTHER_THING:
            self._held.end_visit(moment.time, emptied=not now)

    def _reset(self, view: str) -> None:
        self._held.forget(view)
        self._stills.pop(view, None)
        self._recogniser = None
