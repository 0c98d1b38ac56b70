"""Plays a tape through a core, teaching each labelled span as it ends."""

import contextlib
import logging
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from coview.recognise.schedule import TuningSchedule
from coview.recording.records import to_record
from coview.recording.tape import Tape
from coview.replay.spans import Span
from coview.types.entries import Entry, Restored, Revised, Started, Tuned
from coview.types.moments import Step
from coview.zone.core import Core
from coview.zone.lessons import Lesson
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import SECOND
from coview_shared.names import EMPTY
from coview_shared.recording import Recorder
from coview_shared.settings import Settings, ZoneSettings

_FIRST_ID = 2**40  # clear of the examples that a tape brings with it

log = logging.getLogger(__name__)


@dataclass
class Player:
    tape: Tape
    labels: Sequence[Span] = ()
    known: Sequence[Restored] = ()
    changes: Settings | None = None  # zone settings that were given override a recording's
    only: Collection[str] = ()  # if any are named, the other views are left out
    recorder: Recorder | None = None
    taught: list[Span] = field(default_factory=list)  # in the time of results

    def play(self) -> Iterator[Step]:
        self._waiting = deque(self.labels)
        self._open: list[tuple[Span, Lesson]] = []
        self._next_id = _FIRST_ID
        self._learnt: list[Revised] = []
        tunes = bool(self.labels or self.known)  # a recorded tuning was for other examples
        for time, entry in self.tape.entries:
            if isinstance(entry, Started):
                entry = self._adjusted(entry)
                self.core = Core(entry, time, self.only)
                schedules: dict[str, TuningSchedule] = {}
            elif isinstance(entry, Tuned) and tunes:
                continue
            self._feed(self._restored(entry) if isinstance(entry, Restored) else entry, time)
            if isinstance(entry, Started):
                for zone in sorted({k.zone for k in self.known} | {c.zone for c in self._learnt}):
                    self._feed(self._restored(Restored(zone=zone)), time)
            for step in self.core.take_steps():
                yield step
                if tunes:
                    self._tune(step, schedules)
                self._teach(step)
        for span, lesson in self._open:
            self._learn(span, lesson)
        for span in self._waiting:
            log.warning("%s: not taught, as it starts after the end", span.origin)

    def _adjusted(self, start: Started) -> Started:
        if not (changes := self.changes):
            return start

        def merged(recorded: ZoneSettings, given: ZoneSettings) -> ZoneSettings:
            if "kind" in given.model_fields_set and given.kind != recorded.kind:
                raise InputError(
                    f"--kind {given.kind}: it was recorded as {recorded.kind}, "
                    "and its descriptors cannot be made again"
                )
            return recorded.model_copy(update=given.model_dump(exclude_unset=True))

        zones = {
            name: merged(start.zones.get(name, start.every_zone), changes.zone(name))
            for name in start.zones | changes.zones
        }
        every_zone = merged(start.every_zone, changes.every_zone)
        return start.model_copy(update={"every_zone": every_zone, "zones": zones})

    def _restored(self, entry: Restored) -> Restored:
        """Given examples replace a recording's own, and labels carry over into the next."""
        given = next((known for known in self.known if known.zone == entry.zone), entry)
        learnt = (e for change in self._learnt if change.zone == entry.zone for e in change.added)
        return given.model_copy(
            update={"views": entry.views, "examples": (*given.examples, *learnt)}
        )

    def _feed(self, entry: Entry, time: int) -> None:
        if self.recorder:
            self.recorder.write(to_record(time, entry))
        with contextlib.suppress(ProtocolError):  # it was refused live too
            self.core.feed(entry, time)
        if isinstance(entry, Revised) and entry.added:
            lessons = {example.lesson: example for example in entry.added}
            self.taught += [Span(e.start, e.end, e.label, entry.zone, "") for e in lessons.values()]

    def _tune(self, step: Step, schedules: dict[str, TuningSchedule]) -> None:
        """Unlike live tuning, it takes no media time."""
        zone = self.core.zones[step.result.zone]
        if zone.name not in schedules:
            schedules[zone.name] = TuningSchedule(zone.knowledge)
        if schedules[zone.name].is_due(step.moment.tick):
            self._feed(Tuned(zone=zone.name, tuning=zone.knowledge.tuning_job()()), self.core.now)

    def _teach(self, step: Step) -> None:
        while self._waiting and self._time(self._waiting[0].start) <= step.moment.tick:
            span = self._waiting.popleft()
            self._open.append(
                (span, Lesson(span.label, self._time(span.start), self._time(span.end)))
            )
        for span, lesson in self._open:
            if span.zone == step.result.zone:
                lesson.offer(step.moment)
                if lesson.complete:
                    self._learn(span, lesson)
        self._open = [(span, lesson) for span, lesson in self._open if not lesson.complete]

    def _learn(self, span: Span, lesson: Lesson) -> None:
        zone = self.core.zone(span.zone)
        if span.label == EMPTY and zone.settings.kind == "objects":
            start, end = ((time + self.core.offset) / SECOND for time in (lesson.start, lesson.end))
            self.taught.append(span._replace(start=start, end=end))  # the nodes have done the rest
            return
        if not (examples := lesson.examples(zone.views, self.core.offset)):
            log.warning("%s: not taught, as no view saw or heard anything then", span.origin)
            return
        first, self._next_id = self._next_id, self._next_id + len(examples)
        added = (
            e.model_copy(update={"id": i, "lesson": first}) for i, e in enumerate(examples, first)
        )
        self._learnt.append(Revised(zone=zone.name, added=tuple(added)))
        self._feed(self._learnt[-1], self.core.now)

    def _time(self, seconds: float) -> int:
        return self.tape.origin + round(seconds * SECOND)
