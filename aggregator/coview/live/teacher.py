"""Teaching while the aggregator runs. Its methods wait, so they belong on a request's thread."""

from collections import defaultdict, deque

from coview.live.archive import Archive
from coview.live.cameras import Cameras
from coview.live.editor import Editor
from coview.live.service import Service
from coview.recording.excerpts import recorded_lesson, timeline
from coview.teaching.store import Store
from coview.types.moments import Moment, Step
from coview.types.reports import ChangeReport, TeachReport
from coview.types.requests import LONGEST_LESSON, Teach, TeachRecording, pick_zone
from coview.zone.lessons import Lesson
from coview.zone.zone import Zone
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, LearnEmpty
from coview_shared.names import EMPTY
from coview_shared.settings import Settings

_CONFIRM_WITHIN = 3.0  # seconds


class Teacher(Editor):
    def __init__(
        self, service: Service, store: Store, settings: Settings, cameras: Cameras, archive: Archive
    ) -> None:
        super().__init__(service, store, settings)
        self._cameras, self._archive = cameras, archive
        self._history: defaultdict[str, deque[Moment]] = defaultdict(deque)
        self._open: dict[Lesson, str] = {}
        service.on_step.append(self._offer)

    def teach(self, request: Teach) -> TeachReport:
        with self._service.lock:
            zone = self._service.core.zones[pick_zone(request.zone, self._service.core.zones)]
            length = round(request.seconds * SECOND)
            start = self._service.now() - (length if request.past else 0)
            if request.blocked and request.blocked not in zone.views:
                raise InputError(
                    f"no view is named {request.blocked!r}. {nearest(request.blocked, zone.views)}"
                )
            label = request.label or f"{request.blocked} blocked"
            lesson = Lesson(label, start, start + length, request.blocked)
            self._collect(zone, lesson)
        if lesson.label == EMPTY and zone.settings.kind == "objects":
            return self._teach_backgrounds(zone, lesson)
        return self._teach_examples(zone, lesson)

    def teach_recording(self, request: TeachRecording) -> ChangeReport:
        name = request.recording
        if not name:
            later = [
                report for report in self._archive.recordings() if report.ended > request.start
            ]
            if not later or timeline(self._archive.path(later[-1].name)).start >= request.end:
                raise InputError("no recording covers that time. See `coview recordings`.")
            name = later[-1].name
        known = recorded_lesson(
            self._archive.path(name), request.zone, request.label, request.start, request.end
        )
        added = self._add(known.zone, [known.examples], ())
        return ChangeReport(zone=known.zone, examples=[example.id for example in added])

    def _collect(self, zone: Zone, lesson: Lesson) -> None:
        if not zone.views:
            raise InputError(f"zone {zone.name} has no views. Start a node first.")
        for moment in self._history[zone.name]:
            lesson.offer(moment)
        self._open[lesson] = zone.name
        patience = (
            lesson.end - self._service.now() + zone.aligner.period + zone.aligner.deadline
        ) / SECOND
        self._service.lock.wait_for(lambda: lesson.complete or self._service.stopped, patience + 12)
        del self._open[lesson]
        if self._service.stopped:
            raise InputError("nothing was taught: the aggregator is stopping")

    def _teach_examples(self, zone: Zone, lesson: Lesson) -> TeachReport:
        with self._service.lock:
            views, offset = dict(zone.views), self._service.core.offset
        if not (examples := lesson.examples(views, offset)):
            raise InputError(
                "nothing was taught: no view saw or heard anything in that time. "
                "Check `coview status`. If the thing was there from the start, "
                "take it away and run `coview teach empty`."
            )
        added = self._add(zone.name, [examples], list(views.values()))
        self._cameras.picture(zone.name, [(example.time, example.readings) for example in added])
        asked = {lesson.blocked} if lesson.blocked else views.keys()
        used = {view for example in examples for view in example.readings}
        return TeachReport(
            zone=zone.name,
            label=lesson.label,
            lesson=added[0].lesson,
            examples=[example.id for example in added],
            views=sorted(used),
            problems=dict.fromkeys(sorted(asked - used), "it sensed nothing"),
        )

    def _teach_backgrounds(self, zone: Zone, lesson: Lesson) -> TeachReport:
        with self._service.lock:
            cameras = sorted(name for name, view in zone.views.items() if view.background != "none")
            orders = {}
            for name in cameras:
                if claim := self._service.core.claims.get((zone.name, name)):
                    start, end = (
                        max(0, claim.session.clock.to_node(t)) for t in (lesson.start, lesson.end)
                    )
                    orders[name] = (
                        claim.session.hello.boot,
                        LearnEmpty(request=0, view=name, start=start, end=end),
                    )
            replies = self._service.ask(orders, _CONFIRM_WITHIN)
        outcomes = {
            name: getattr(replies.get(name), "problem", "its node did not confirm")
            for name in cameras
        }
        problems = {name: problem for name, problem in outcomes.items() if problem}
        if cameras and len(problems) == len(cameras):
            causes = "; ".join(f"{name}: {problem}" for name, problem in problems.items())
            raise InputError(f"no view learnt the empty scene. {causes}")
        learnt = [name for name in cameras if name not in problems]
        return TeachReport(zone=zone.name, label=EMPTY, views=learnt, problems=problems)

    def _offer(self, step: Step) -> None:
        history = self._history[step.result.zone]
        history.append(step.moment)
        while history[0].tick < step.moment.tick - (LONGEST_LESSON + 1) * SECOND:
            history.popleft()
        for lesson, zone in self._open.items():
            if zone == step.result.zone:
                lesson.offer(step.moment)
                self._service.lock.notify_all()
