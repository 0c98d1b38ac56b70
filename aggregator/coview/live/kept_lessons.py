"""Has nodes keep what each lesson showed, and describe it again when a view's settings change."""

import logging
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from coview.live.mailbox import Stopping
from coview.live.service import Service
from coview.live.zones import LiveZones
from coview.recognise.points import fits
from coview.teaching import rules
from coview.teaching.ledger import Ledger
from coview.types.examples import Example, Reading
from coview.zone.lessons import Lesson
from coview_shared.errors import InputError
from coview_shared.messages import (
    LONGEST_DESCRIPTOR,
    SECOND,
    Describe,
    Described,
    Keep,
    Kept,
    Message,
    Tidy,
    ViewInfo,
)

_LOOK_EVERY = 0.5  # seconds
_RETRY = 5 * SECOND
_ANSWER_WITHIN, _DESCRIBE_WITHIN = 5.0, 300.0  # seconds; a small board takes long over a model
_ROOM = 48_000  # bytes of a reply, for its readings
_BESIDES = 64  # bytes of a reading, beyond its descriptor

log = logging.getLogger(__name__)


class _Live(NamedTuple):
    """A view whose node is connected."""

    boot: int
    info: ViewInfo


@dataclass
class _Known:
    """Of one view, in one run of its node."""

    live: _Live
    revision: int = -1  # of the zone's examples, when it was last seen to
    retry: int | None = None  # when to see to it again in any case
    tried: set[int] = field(default_factory=set)  # examples; one more try would find no more
    problem: str = ""


class KeptLessons:
    """It sees to one view at a time, on a thread of its own."""

    def __init__(self, service: Service, zones: LiveZones, ledger: Ledger) -> None:
        self._service, self._zones, self._ledger = service, zones, ledger
        self._known: dict[tuple[str, str], _Known] = {}  # by zone and view

    @property
    def problem(self) -> str:
        return "; ".join(known.problem for known in self._known.copy().values() if known.problem)

    def start(self, stop: threading.Event) -> threading.Thread:
        thread = threading.Thread(target=self._run, args=(stop,), name="kept-lessons", daemon=True)
        thread.start()
        return thread

    def keep(self, zone: str, lesson: Lesson, examples: Sequence[Example]) -> None:
        """For a lesson that has just been stored."""
        views = {view for example in examples for view in example.readings}
        orders = self._service.call(lambda: self._orders(zone, views, lesson, _key(examples[0])))
        for view, reply in self._service.orders.ask(orders, _ANSWER_WITHIN).items():
            if problem := getattr(reply, "problem", ""):
                log.warning("%s did not keep the lesson of %s: %s", view, lesson.label, problem)
            elif known := self._known.get((zone, view)):
                known.retry = 0  # it may have been forgotten in the meantime

    def without_footage(self, boot: int, view: ViewInfo) -> int:
        """How many of the examples that it uses could not be described again."""
        kept = self._tidy(_Live(boot, view)) if view.keeps else set()
        return sum(
            view.name in example.readings
            and fits(example.readings[view.name], view)
            and _key(example) not in kept
            for example in self._zones.recall(view.zone).examples
        )

    def _orders(
        self, zone: str, views: Iterable[str], lesson: Lesson, key: int
    ) -> dict[str, tuple[int, Keep]]:
        orders, live = {}, self._live()
        for view in views:
            claim = self._service.ingest.claims.of(zone, view)
            if claim and (zone, view) in live and live[zone, view].info.keeps:
                start, end = (
                    max(0, claim.session.clock.to_node(t)) for t in (lesson.start, lesson.end)
                )
                order = Keep(request=0, view=view, lesson=key, start=start, end=end)
                orders[view] = (claim.session.hello.boot, order)
        return orders

    def _live(self) -> dict[tuple[str, str], _Live]:
        """On the service's thread."""
        ingest = self._service.ingest
        return {
            (zone, name): _Live(claim.session.hello.boot, info)
            for zone, place in ingest.places.items()
            for name, info in place.views.items()
            if (claim := ingest.claims.of(zone, name)) and ingest.now < claim.until
        }

    def _run(self, stop: threading.Event) -> None:
        while not stop.wait(_LOOK_EVERY):
            try:
                present = self._service.call(self._live)
            except Stopping:
                return
            self._known = {
                key: old if (old := self._known.get(key)) and old.live == live else _Known(live)
                for key, live in present.items()
            }
            for (zone, _), known in self._known.items():
                revision = self._service.zones[zone].summary.revision
                due = known.retry is not None and known.retry <= self._service.clock()
                if due or revision != known.revision:
                    known.revision, known.retry = revision, None
                    self._try(known)

    def _try(self, known: _Known) -> None:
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

    def _see_to(self, known: _Known) -> None:
        view = known.live.info
        if self._service.zones[view.zone].summary.retired.get(view.name):
            self._ledger.take_back_readings(view)
        if not view.keeps:
            return
        kept = self._tidy(known.live)  # first, so that the zone has any new lesson that is listed
        examples = [e for e in self._zones.recall(view.zone).examples if view.name in e.readings]
        if gone := kept - {_key(example) for example in examples}:
            self._tidy(known.live, tuple(gone))
        lessons: dict[int, list[Example]] = {}
        for example in examples:
            stale = not fits(example.readings[view.name], view) and example.id not in known.tried
            if stale and _key(example) in kept and rules.may_have(example.label, view):
                lessons.setdefault(_key(example), []).append(example)
        if lessons:
            self._renew(known, lessons.values())

    def _renew(self, known: _Known, lessons: Iterable[list[Example]]) -> None:
        """The zone gets them all at once, so that it never answers with only some classes."""
        view, readings, fault = known.live.info, dict[int, Reading | None](), None
        size = LONGEST_DESCRIPTOR if view.layout.kernel == "pyramid" else view.layout.length
        most = min(_ROOM // (size + _BESIDES), 64)
        for examples in lessons:
            try:
                for first in range(0, len(examples), most):
                    readings |= self._described(known.live, examples[first : first + most])
            except _Silent:
                raise
            except InputError as error:
                fault = error
        if found := {key: reading for key, reading in readings.items() if reading}:
            self._ledger.replace_readings(view, found)
            log.info("%s described %d examples again", view.name, len(found))
        known.tried |= readings.keys() - found.keys()
        if fault:
            raise fault

    def _described(self, live: _Live, examples: Sequence[Example]) -> dict[int, Reading | None]:
        view = live.info
        order = Describe(
            request=0,
            view=view.name,
            lesson=_key(examples[0]),
            fingerprint=view.fingerprint,
            times=tuple(min(max(round(1000 * (e.time - e.start)), 0), 60_000) for e in examples),
        )
        reply = self._ask(live, order, _DESCRIBE_WITHIN)
        if not isinstance(reply, Described) or len(reply.readings) != len(examples):
            raise InputError("its node did not answer for each example")
        return {
            example.id: parts
            and Reading(
                fingerprint=view.fingerprint, flags=parts[0], hints=parts[1], descriptor=parts[2]
            )
            for example, parts in zip(examples, reply.readings, strict=True)
        }

    def _tidy(self, live: _Live, discard: tuple[int, ...] = ()) -> set[int]:
        """Returns the lessons that the view still has."""
        order = Tidy(request=0, view=live.info.name, discard=discard)
        return set(getattr(self._ask(live, order, _ANSWER_WITHIN), "lessons", ()))

    def _ask(self, live: _Live, order: Message, seconds: float) -> Kept | Described:
        def is_there() -> bool:
            return live in self._service.call(self._live).values()

        reply = self._service.orders.ask({"": (live.boot, order)}, seconds, is_there).get("")
        if not isinstance(reply, Kept | Described):
            raise _Silent("its node did not answer")
        if reply.problem:
            raise InputError(reply.problem)
        return reply


class _Silent(InputError):
    pass


def _key(example: Example) -> int:
    """What a node knows its lesson by. Unlike its number, it is the same in every store."""
    return round(example.start * SECOND)
