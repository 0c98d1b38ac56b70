"""The loop that feeds the core with messages and the time, and hands on its results."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterable, Mapping

from coview.ingest.sessions import Session
from coview.live.gateway import Gateway
from coview.live.ports import Arrival
from coview.recording.lead_in import LeadIn
from coview.recording.writer import RecordingWriter
from coview.types.entries import Clock, Entry, Started
from coview.types.moments import Step
from coview.zone.core import Core
from coview_shared.errors import ProtocolError
from coview_shared.messages import (
    EDITION,
    PROTOCOL,
    SECOND,
    Learnt,
    Message,
    Preview,
    Welcome,
)
from coview_shared.recording import Recorder

_CLOCK_EVERY = SECOND // 4
_WELCOME_EVERY = SECOND // 2
_LONGEST_WAIT = SECOND // 20

log = logging.getLogger(__name__)


class Service:
    """Other threads may use `core` and the public methods while they hold `lock`.

    Listeners are called with the lock held, and must not wait for anything.
    """

    def __init__(
        self, gateway: Gateway, start: Started, known: Iterable[Entry], recorder: Recorder | None
    ) -> None:
        self.gateway, self.writer = gateway, RecordingWriter()
        self.lock = threading.Condition()
        self.on_step: list[Callable[[Step], None]] = []
        self.on_tend: list[Callable[[], None]] = []
        self.stopped = False
        self.refused, self.refusal = 0, ""
        # The core's clock is monotonic, and starts out as Unix time.
        self.epoch = (time.time_ns() - time.monotonic_ns()) // 1000
        self._clocked = self._clock()
        self._welcomed: dict[int, int] = {}
        self._lead_in = LeadIn()
        self._requests = itertools.count(1)
        self._replies: dict[int, Learnt | Preview] = {}
        self._asked: dict[int, int] = {}  # by request, the boot id that may reply
        self.core = Core(start, self._clocked)
        if recorder:
            self.writer.start(recorder, self._clocked, [start])
        for entry in known:
            self.feed(entry)

    @property
    def healthy(self) -> bool:
        """Needs no lock, which a stuck loop may be holding."""
        return not self.stopped and self._clock() - self._clocked < 5 * SECOND

    def now(self) -> int:
        """Also tells the core, now and then, so that a recording shows time passing."""
        now = self._clock()
        if now - self._clocked >= _CLOCK_EVERY:
            self._clocked, offset = now, time.time_ns() // 1000 - now
            stepped = abs(offset - self.core.offset) > SECOND // 2
            self._feed(Clock(offset=offset if stepped else self.core.offset), now)
            self._lead_in.keep_only(self.core.sessions)
        return now

    def feed(self, entry: Entry) -> None:
        self._feed(entry, self.now())

    def ask(
        self, orders: Mapping[str, tuple[int, Message]], seconds: float
    ) -> dict[str, Learnt | Preview]:
        """Number each order, send it to its node's boot id, and wait for the replies."""
        numbers = {name: next(self._requests) % 2**32 for name in orders}
        for name, (boot, order) in orders.items():
            self._asked[numbers[name]] = boot
            self.gateway.post(boot, order.model_copy(update={"request": numbers[name]}))
        self.lock.wait_for(
            lambda: self.stopped or all(map(self._replies.get, numbers.values())), seconds
        )
        for number in numbers.values():
            del self._asked[number]
        return {name: self._replies.pop(n) for name, n in numbers.items() if n in self._replies}

    def start_recording(self, recorder: Recorder) -> None:
        """The running core restarts from the same state as a replay will."""
        self.feed(Clock(offset=self.core.offset))
        now, zones = self.core.now, self.core.zones
        start = self.core.start.model_copy(
            update={"zones": {name: zone.settings for name, zone in zones.items()}}
        )
        self.writer.start(
            recorder, now, [start, self._lead_in.entry(), Clock(offset=self.core.offset)]
        )
        for zone in list(zones.values()):
            self._feed(zone.recall(), now)

    def stop_recording(self, recorder: Recorder) -> None:
        self.feed(Clock(offset=self.core.offset))
        self.writer.stop(recorder)

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                for arrival in self.gateway.ports.receive(self._tend() / SECOND):
                    with self.lock:
                        self._receive(arrival)
        finally:
            with self.lock:
                self.stopped = True
                self.lock.notify_all()
                for recorder in list(self.writer.recorders):
                    self.stop_recording(recorder)

    def _clock(self) -> int:
        return time.monotonic_ns() // 1000 + self.epoch

    def _feed(self, entry: Entry, now: int) -> None:
        self.writer.entry(now, entry)
        self.core.feed(entry, now)
        self._hand_on()

    def _tend(self) -> int:
        """Do what is due, and return how long there is until more is."""
        with self.lock:
            self.core.advance(now := self.now())
            self._hand_on()
            self._welcome(now)
            for listener in self.on_tend:
                listener()
            self.gateway.send_posted()
            self.writer.flush()
            self.gateway.probe(now := self._clock(), self.core.sessions, self.core.is_strained)
            times = (self.core.next_due(), self.gateway.next_probe(), now + _LONGEST_WAIT)
            return max(0, min(time for time in times if time is not None) - now + 999)

    def _receive(self, arrival: Arrival) -> None:
        now = self.now()
        try:
            if admitted := self.gateway.admit(arrival, now):
                self._take(*admitted, arrival, now)
        except ProtocolError as error:
            self.refused, self.refusal = self.refused + 1, str(error)
            if self.refused.bit_count() == 1:  # the 1st, 2nd, 4th...
                log.warning("refused a message (%d so far): %s", self.refused, error)
        self._hand_on()

    def _take(self, message: Message, data: bytes, arrival: Arrival, now: int) -> None:
        if isinstance(message, Learnt | Preview):  # never recorded: it may be a picture
            if self._asked.get(message.request) == message.boot:
                self._replies[message.request] = message
                self.lock.notify_all()
            return
        self.writer.entry(now, data)
        try:
            self.core.receive(message, len(data), now)
        except ProtocolError as error:
            if arrival.route:
                self.gateway.turn_away(arrival.route, error)
            raise
        self._lead_in.note(now, data, message)

    def _welcome(self, now: int) -> None:
        """Only once a node's clock is fitted, so that its first observation can be used."""
        self._welcomed = {b: t for b, t in self._welcomed.items() if now - t < _WELCOME_EVERY}
        for boot, session in self.core.sessions.items():
            if session.needs_welcome and session.clock.ready and boot not in self._welcomed:
                session.needs_welcome, self._welcomed[boot] = False, now
                self.gateway.post(boot, self._welcome_for(session))

    def _welcome_for(self, session: Session) -> Welcome:
        views = [view for view in session.hello.views if view.zone in self.core.zones]
        zones = {view.zone: self.core.zones[view.zone] for view in views}
        return Welcome(
            protocol=PROTOCOL,
            port=self.gateway.ports.observation_port,
            kinds={name: zone.settings.kind for name, zone in zones.items()},
            trip=session.clock.trip,
            edition=EDITION,
            taught={
                view.name: zones[view.zone].fingerprints().get(view.name, ()) for view in views
            },
        )

    def _hand_on(self) -> None:
        for step in self.core.take_steps():
            self.writer.result(self.core.now, step.result)
            for listener in self.on_step:
                listener(step)
