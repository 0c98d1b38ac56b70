"""Teaching while the aggregator runs. Its methods wait, so they belong on a request's thread."""

from collections.abc import Mapping

from coview.live.archive import Archive
from coview.live.cameras import Cameras
from coview.live.kept_lessons import KeptLessons
from coview.live.service import Service
from coview.recording.excerpts import recorded_lesson, timeline
from coview.teaching.editor import report
from coview.teaching.ledger import Ledger
from coview.types.entries import Revised
from coview.types.reports import ChangeReport, TeachReport
from coview.types.requests import SetKind, Teach, TeachRecording, pick_zone
from coview.zone.lessons import Lesson
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, LearnEmpty, ViewInfo
from coview_shared.names import EMPTY
from coview_shared.settings import Settings, ZoneSettings

_CONFIRM_WITHIN = 3.0  # seconds
_LAST_EVENT = 12.0  # seconds for which a lesson may wait for a sound or gesture to end


class Teacher:
    def __init__(
        self,
        service: Service,
        ledger: Ledger,
        settings: Settings,
        cameras: Cameras,
        archive: Archive,
        kept: KeptLessons,
    ) -> None:
        self._service, self._ledger, self._settings = service, ledger, settings
        self._cameras, self._archive, self._kept = cameras, archive, kept

    def teach(self, request: Teach) -> TeachReport:
        service = self._service
        now, zone = service.clock(), pick_zone(request.zone, list(service.zones))
        settings, views = self._state(zone)
        if request.blocked and request.blocked not in views:
            raise InputError(
                f"no view is named {request.blocked!r}. {nearest(request.blocked, views)}"
            )
        if not views:
            raise InputError(f"zone {zone} has no views. Start a node first.")
        label = request.label or f"{request.blocked} blocked"
        lull = service.call(service.ingest.places[zone].aligner.longest_lull)
        length = max(round(request.seconds * SECOND), lull)  # or it might fall between two frames
        start = now - (length if request.past else 0)
        lesson = Lesson(label, start, start + length, request.blocked)
        to_come = (lesson.end - service.clock()) / SECOND + 1 / settings.rate + settings.deadline
        service.zones[zone].collect(lesson, to_come + _LAST_EVENT)
        settings, views = self._state(zone)
        if label == EMPTY and settings.kind == "objects":
            return self._teach_backgrounds(zone, views, lesson)
        return self._teach_examples(zone, views, lesson)

    def teach_recording(self, request: TeachRecording) -> ChangeReport:
        name = request.recording
        if not name:
            later = [each for each in self._archive.recordings() if each.ended > request.start]
            if not later or timeline(self._archive.path(later[-1].name)).start >= request.end:
                raise InputError("no recording covers that time. See `coview recordings`.")
            name = later[-1].name
        known = recorded_lesson(
            self._archive.path(name), request.zone, request.label, request.start, request.end
        )
        return report(self._ledger.add(known.zone, "teaching", [known.examples]))

    def set_kind(self, request: SetKind) -> ChangeReport:
        """Examples of the other kind are kept, and left out."""
        configured = self._settings.zone(request.zone)
        if "kind" in configured.model_fields_set and configured.kind != request.kind:
            raise InputError(
                f"the aggregator's settings make {request.zone} a zone of {configured.kind}"
            )
        self._ledger.amend(Revised(zone=request.zone, kind=request.kind))
        return ChangeReport(zone=request.zone, examples=[])

    def _state(self, zone: str) -> tuple[ZoneSettings, dict[str, ViewInfo]]:
        places = self._service.ingest.places
        return self._service.call(lambda: (places[zone].settings, dict(places[zone].views)))

    def _teach_examples(
        self, zone: str, views: Mapping[str, ViewInfo], lesson: Lesson
    ) -> TeachReport:
        if not (examples := lesson.examples(views, self._service.ingest.offset)):
            raise InputError(
                "nothing was taught: no view saw or heard anything in that time. "
                "Check `coview status`. If the thing was there from the start, "
                "take it away and run `coview teach empty`."
            )
        change = self._ledger.add(zone, "teaching", [examples])
        added = list(change.after.values())
        self._cameras.picture(zone, [(example.time, example.readings) for example in added])
        self._kept.keep(zone, lesson, added)
        asked = {lesson.blocked} if lesson.blocked else views.keys()
        used = {view for example in examples for view in example.readings}
        return TeachReport(
            zone=zone,
            label=lesson.label,
            lesson=added[0].lesson,
            examples=list(change.after),
            views=sorted(used),
            problems=dict.fromkeys(sorted(asked - used), "it sensed nothing"),
            change=change.id,
        )

    def _teach_backgrounds(
        self, zone: str, views: Mapping[str, ViewInfo], lesson: Lesson
    ) -> TeachReport:
        cameras = sorted(name for name, view in views.items() if view.background != "none")
        orders = self._service.call(lambda: self._orders(zone, cameras, lesson))
        replies = self._service.orders.ask(orders, _CONFIRM_WITHIN)
        outcomes = {
            name: getattr(replies.get(name), "problem", "its node did not confirm")
            for name in cameras
        }
        problems = {name: problem for name, problem in outcomes.items() if problem}
        if cameras and len(problems) == len(cameras):
            causes = "; ".join(f"{name}: {problem}" for name, problem in problems.items())
            raise InputError(f"no view learnt the empty scene. {causes}")
        learnt = [name for name in cameras if name not in problems]
        return TeachReport(zone=zone, label=EMPTY, views=learnt, problems=problems)

    def _orders(
        self, zone: str, cameras: list[str], lesson: Lesson
    ) -> dict[str, tuple[int, LearnEmpty]]:
        orders = {}
        for name in cameras:
            if claim := self._service.ingest.claims.of(zone, name):
                clock, boot = claim.session.clock, claim.session.hello.boot
                start, end = (max(0, clock.to_node(t)) for t in (lesson.start, lesson.end))
                orders[name] = (boot, LearnEmpty(request=0, view=name, start=start, end=end))
        return orders
