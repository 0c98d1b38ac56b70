"""Has nodes keep what each lesson showed, and describe it again when a view's settings change."""

import logging
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from coview.fleet.file_describer import FileDescriber
from coview.fleet.lesson_orders import (
    ANSWER_WITHIN,
    ConnectedView,
    LessonOrders,
    Silent,
    batches,
    lesson_key,
)
from coview.recognise.points import fits
from coview.runtime.call_queue import Stopping
from coview.runtime.service import Service
from coview.runtime.zones import LiveZones
from coview.teaching import rules
from coview.teaching.fitting import is_usable
from coview.teaching.ledger import Ledger
from coview.types.examples import Example, Reading
from coview.types.reports import Caution
from coview.zone.lessons import Lesson
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Box, Keep, Kept, ViewInfo
from coview_shared.wording import counted

_LOOK_EVERY = 0.5  # seconds
_MOST_WANTED = 1_000  # of the newest; a node holds about as many moments
_RETRY = 5 * SECOND
_NO_ROOM = (
    "The node of {} made room by deleting the frames of {}. The examples "
    "stay, but cannot be described again. Raise node.lessons_mb to keep more."
)

log = logging.getLogger(__name__)


@dataclass
class _ViewState:
    """Of one view, in one run of its node."""

    live: ConnectedView
    revision: tuple[int, int] | None = None  # of the examples and changes, when last seen to
    retry: int | None = None  # when to see to it again in any case
    tried: set[int] = field(default_factory=set)  # examples; one more try would find no more
    problem: str = ""


class KeptLessons:
    """It sees to one view at a time, on a thread of its own."""

    def __init__(
        self, service: Service, zones: LiveZones, ledger: Ledger, files: FileDescriber
    ) -> None:
        self._files = files
        self._service, self._zones, self._ledger = service, zones, ledger
        self._lesson_orders = LessonOrders(service)
        self._known: dict[tuple[str, str], _ViewState] = {}  # by zone and view

    @property
    def problem(self) -> str:
        return "; ".join(known.problem for known in self._known.copy().values() if known.problem)

    def start(self, stop: threading.Event) -> threading.Thread:
        thread = threading.Thread(target=self._run, args=(stop,), name="kept-lessons", daemon=True)
        thread.start()
        return thread

    def keep(self, zone: str, lesson: Lesson, examples: Sequence[Example]) -> list[Caution]:
        """For a lesson that has just been stored."""
        views, cautions = {view for example in examples for view in example.readings}, []
        orders = self._service.call(
            lambda: self._orders(zone, views, lesson, lesson_key(examples[0]))
        )
        for view, reply in self._service.orders.ask(orders, ANSWER_WITHIN).items():
            if problem := getattr(reply, "problem", ""):
                log.warning("%s did not keep the lesson of %s: %s", view, lesson.label, problem)
            elif known := self._known.get((zone, view)):
                known.retry = 0  # it may have been forgotten in the meantime
            if isinstance(reply, Kept) and reply.lessons:
                gone = counted(len(reply.lessons), "old lesson")
                cautions.append(Caution(text=_NO_ROOM.format(view, gone)))
        return cautions

    def without_footage(self, boot: int, view: ViewInfo) -> int:
        """How many of the examples that it uses could not be described again."""
        kept = self._lesson_orders.tidy(ConnectedView(boot, view)) if view.keeps else set()
        examples = self._zones.recall(view.zone).examples
        copied = self._files.copied(view, examples)
        return sum(
            view.name in example.readings
            and fits(example.readings[view.name], view)
            and lesson_key(example) not in kept
            and example.id not in copied
            for example in examples
        )

    def unseen_in(self, boot: int, view: ViewInfo, roi: Box) -> dict[str, int]:
        """By class, the examples whose frames it has, but which show nothing in this region."""
        kept = self._lesson_orders.tidy(ConnectedView(boot, view)) if view.keeps else set()
        used = [e for e in self._zones.recall(view.zone).examples if is_usable(e, [view])]
        copied, lessons = self._files.copied(view, used), dict[int, list[Example]]()
        for example in used:
            if lesson_key(example) in kept and not example.file:
                lessons.setdefault(lesson_key(example), []).append(example)
        if not (view.keeps and (lessons or copied)):
            return {}
        groups, files = [*lessons.values()], [e for e in used if e.id in copied]
        try:
            made, seen = self._lesson_orders.rehearse(
                view, view.kind, view.layout.name, groups, roi
            )
        except InputError as error:  # no region is barred for that; the status will give the cause
            log.warning("%s could not try a region on its lessons: %s", view.name, error)
            return {}
        found = {*seen, *(key for key, own in self._files.describe(made, files).items() if own)}
        return Counter(e.label for e in chain(files, *groups) if e.id not in found)

    def _orders(
        self, zone: str, views: Iterable[str], lesson: Lesson, key: int
    ) -> dict[str, tuple[int, Keep]]:
        orders, live = {}, self._lesson_orders.live()
        for view in views:
            claim = self._service.ingest.claims.of(zone, view)
            if claim and (zone, view) in live and live[zone, view].info.keeps:
                start, end = (
                    max(0, claim.session.clock.to_node(t)) for t in (lesson.start, lesson.end)
                )
                aims = tuple(
                    (min(max(round(1000 * (time - key / SECOND)), 0), 60_000), things[view].centre)
                    for time, things in lesson.among_others.items()
                    if view in things
                )
                order = Keep(request=0, view=view, lesson=key, start=start, end=end, aims=aims)
                orders[view] = (claim.session.hello.boot, order)
        return orders

    def _run(self, stop: threading.Event) -> None:
        while not stop.wait(_LOOK_EVERY):
            try:
                present = self._service.call(self._lesson_orders.live)
            except Stopping:
                return
            self._known = {
                key: old if (old := self._known.get(key)) and old.live == live else _ViewState(live)
                for key, live in present.items()
            }
            for (zone, _), known in self._known.items():
                revision = self._service.zones[zone].summary.revision, self._ledger.changes.dropped
                due = known.retry is not None and known.retry <= self._service.clock()
                if due or revision != known.revision:
                    known.revision, known.retry = revision, None
                    self._try(known)

    def _try(self, known: _ViewState) -> None:
        view = known.live.info
        try:
            self._see_to(known)
            known.problem = ""
        except Stopping:
            pass
        except InputError as error:
            known.retry = self._service.clock() + _RETRY
            known.problem = f"{view.name} cannot use its kept lessons: {error}"
        except Exception:
            log.exception("the kept lessons of %s could not be seen to", view.name)

    def _see_to(self, known: _ViewState) -> None:
        view = known.live.info
        if retired := self._service.zones[view.zone].summary.retired.get(view.name):
            self._ledger.take_back_readings(view)
        needed, spent = self._ledger.footage(view.zone)
        self._files.discard(view.zone, spent)
        stale = [
            example
            for example in (self._zones.recall(view.zone).examples if retired else ())
            if view.name in example.readings and not fits(example.readings[view.name], view)
            if example.id not in known.tried and rules.may_have(example.label, view)
        ]
        kept = self._tidy(known.live, needed, spent) if view.keeps else set()
        lessons: dict[int, list[Example]] = {}
        for example in stale:
            if lesson_key(example) in kept and not example.file:
                lessons.setdefault(lesson_key(example), []).append(example)
        self._renew(known, lessons.values(), [example for example in stale if example.file])

    def _tidy(self, live: ConnectedView, needed: set[float], spent: set[float]) -> set[int]:
        """What this store does not know may be another's, or newer than a backup, and stays."""
        kept = self._lesson_orders.tidy(live)
        wanted, gone = ({round(start * SECOND) for start in each} for each in (needed, spent))
        lacking = tuple(sorted(wanted - kept)[-_MOST_WANTED:]) if live.info.holds else ()
        if lacking or gone & kept:
            return self._lesson_orders.tidy(live, tuple(gone & kept), lacking)
        return kept

    def _renew(
        self, known: _ViewState, lessons: Iterable[list[Example]], of_files: Sequence[Example]
    ) -> None:
        """The zone gets them all at once, so that it never answers with only some classes."""
        view, readings, fault = known.live.info, dict[int, Reading | None](), None
        for examples in lessons:
            try:
                for batch in batches(examples, view):
                    readings |= self._lesson_orders.describe(known.live, batch)
            except Silent:
                raise
            except InputError as error:
                fault = error
        readings |= self._files.describe(view, of_files)
        if found := {key: reading for key, reading in readings.items() if reading}:
            self._ledger.replace_readings(view, found)
            log.info("%s described %d examples again", view.name, len(found))
        known.tried |= readings.keys() - found.keys()
        if fault:
            raise fault
