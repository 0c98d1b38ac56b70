"""Teaching while the aggregator runs. Its methods wait, so they belong on a request's thread."""

import itertools
import threading
from collections import defaultdict, deque
from collections.abc import Collection, Sequence

from coview.catalogue import Catalogue, pick_zone
from coview.examples import Example
from coview.live.service import Service
from coview.reports import TeachReport
from coview.requests import LONGEST_LESSON, Teach
from coview.store import Store
from coview.stream.align import Moment
from coview.stream.core import Step
from coview.stream.entries import Restored, Revised
from coview.stream.lessons import Lesson
from coview.stream.zone import Zone
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, LearnEmpty, Learnt, Message, ViewInfo
from coview_shared.names import EMPTY

_CONFIRM_WITHIN = 3.0  # seconds


class Teacher(Catalogue):
    """Every change reaches the store first, and the core only once it is safe there."""

    def __init__(self, service: Service, store: Store) -> None:
        super().__init__(store)
        self._service = service
        self._changing = threading.Lock()  # keeps store and core in the same order
        self._history: defaultdict[str, deque[Moment]] = defaultdict(deque)
        self._open: dict[Lesson, str] = {}
        self._requests = itertools.count(1)
        self._replies: dict[int, dict[str, str]] = {}
        service.on_step.append(self._offer)
        service.on_reply.append(self._note_reply)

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

    def _collect(self, zone: Zone, lesson: Lesson) -> None:
        if not zone.views:
            raise InputError(f"zone {zone.name} has no views. Start a node first.")
        for moment in self._history[zone.name]:
            lesson.offer(moment)
        self._open[lesson] = zone.name
        patience = (
            lesson.end - self._service.now() + zone.aligner.period + zone.aligner.deadline
        ) / SECOND
        self._service.lock.wait_for(lambda: lesson.complete or self._service.stopped, patience + 6)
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
            request, asked = next(self._requests), 0
            replies = self._replies[request] = {}
            for name in cameras:
                if claim := self._service.core.claims.get((zone.name, name)):
                    start, end = (
                        max(0, claim.session.clock.to_node(t)) for t in (lesson.start, lesson.end)
                    )
                    order = LearnEmpty(request=request, view=name, start=start, end=end)
                    self._service.gateway.post(claim.session.hello.boot, order)
                    asked += 1
            self._service.lock.wait_for(lambda: len(replies) >= asked, _CONFIRM_WITHIN)
            del self._replies[request]
        outcomes = {name: replies.get(name, "its node did not confirm") for name in cameras}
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

    def _note_reply(self, reply: Message) -> None:
        if isinstance(reply, Learnt) and reply.request in self._replies:
            self._replies[reply.request][reply.view] = reply.problem
            self._service.lock.notify_all()

    def _zones(self) -> Collection[str]:
        with self._service.lock:
            return list(self._service.core.zones)

    def _known(self, zone: str) -> Restored:
        with self._service.lock:
            return self._service.core.zones[zone].recall()

    def _add(
        self, zone: str, lessons: Sequence[Sequence[Example]], views: Sequence[ViewInfo]
    ) -> tuple[Example, ...]:
        with self._changing:
            added = super()._add(zone, lessons, views)
            with self._service.lock:
                self._service.feed(Revised(zone=zone, added=added))
        return added

    def _apply(self, change: Revised) -> None:
        with self._changing:
            super()._apply(change)
            with self._service.lock:
                self._service.feed(change)
