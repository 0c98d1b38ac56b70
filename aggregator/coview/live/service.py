"""The loop that feeds the core with messages and the time, and hands on its results."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterable

from coview.live.gateway import Gateway
from coview.stream.core import Core, Step
from coview.stream.entries import Clock, Entry, Started, to_record
from coview_shared.errors import ProtocolError
from coview_shared.messages import (
    PROTOCOL,
    SECOND,
    Echo,
    Hello,
    Learnt,
    Message,
    Observation,
    Welcome,
    decode,
)
from coview_shared.recording import Recorder

_CLOCK_EVERY = SECOND // 4
_WELCOME_EVERY = SECOND // 2
_LONGEST_WAIT = SECOND // 20

log = logging.getLogger(__name__)


class Service:
    """Other threads may use `core`, `now` and `feed` while they hold `lock`.

    Listeners are called with the lock held, and must not wait for anything.
    """

    def __init__(
        self, gateway: Gateway, start: Started, known: Iterable[Entry], recorder: Recorder | None
    ) -> None:
        self.gateway = gateway
        self.lock = threading.Condition()
        self.on_step: list[Callable[[Step], None]] = []
        self.on_reply: list[Callable[[Message], None]] = []
        self.stopped = False
        self.refused, self.refusal = 0, ""
        # The core's clock is monotonic, and starts out as Unix time.
        self.epoch = (time.time_ns() - time.monotonic_ns()) // 1000
        self._recorder = recorder
        self._clocked = self._clock()
        self._welcomed: dict[int, int] = {}
        self.core = Core(start, self._clocked)
        self._record(self._clocked, start)
        for entry in known:
            self.feed(entry)

    def now(self) -> int:
        """Also tells the core, now and then, so that a recording shows time passing."""
        now = self._clock()
        if now - self._clocked >= _CLOCK_EVERY:
            self._clocked, offset = now, time.time_ns() // 1000 - now
            stepped = abs(offset - self.core.offset) > SECOND // 2
            self._feed(Clock(offset=offset if stepped else self.core.offset), now)
        return now

    def feed(self, entry: Entry) -> None:
        self._feed(entry, self.now())

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                for route, data in self.gateway.receive(self._tend() / SECOND):
                    with self.lock:
                        self._receive(route, data)
        finally:
            with self.lock:
                self.feed(Clock(offset=self.core.offset))
                self._stop_recording()
                self.stopped = True
                self.lock.notify_all()

    def _clock(self) -> int:
        return time.monotonic_ns() // 1000 + self.epoch

    def _feed(self, entry: Entry, now: int) -> None:
        self._record(now, entry)
        self.core.feed(entry, now)
        self._hand_on()

    def _tend(self) -> int:
        """Do what is due, and return how long there is until more is."""
        with self.lock:
            self.core.advance(now := self.now())
            self._hand_on()
            self._welcome(now)
            self.gateway.send_posted()
            self._record(now, None)
            self.gateway.probe(now := self._clock(), self.core.sessions)
            times = (self.core.next_due(), self.gateway.next_probe(), now + _LONGEST_WAIT)
            return max(0, min(time for time in times if time is not None) - now + 999)

    def _receive(self, route: bytes | None, data: bytes) -> None:
        now = self.now()
        try:
            message = decode(data)
            if not isinstance(message, Hello | Echo | Learnt if route else Observation):
                raise ProtocolError(f"{type(message).__name__} does not belong on this socket")
            self._record(now, data)
            if route and isinstance(message, Hello):
                self.gateway.meet(message.boot, route)
            self.core.receive(message, len(data), now)
            if isinstance(message, Learnt):
                for listener in self.on_reply:
                    listener(message)
        except ProtocolError as error:
            self.refused, self.refusal = self.refused + 1, str(error)
            if self.refused.bit_count() == 1:  # the 1st, 2nd, 4th...
                log.warning("refused a message (%d so far): %s", self.refused, error)
        self._hand_on()

    def _welcome(self, now: int) -> None:
        """Only once a node's clock is fitted, so that its first observation can be used."""
        self._welcomed = {b: t for b, t in self._welcomed.items() if now - t < _WELCOME_EVERY}
        for boot, session in self.core.sessions.items():
            if session.needs_welcome and session.clock.ready and boot not in self._welcomed:
                session.needs_welcome, self._welcomed[boot] = False, now
                zones = self.core.zones.keys() & {view.zone for view in session.hello.views}
                kinds = {zone: self.core.zones[zone].settings.kind for zone in zones}
                port = self.gateway.observation_port
                self.gateway.post(boot, Welcome(protocol=PROTOCOL, port=port, kinds=kinds))

    def _hand_on(self) -> None:
        for step in self.core.take_steps():
            for listener in self.on_step:
                listener(step)

    def _record(self, now: int, entry: Entry | None) -> None:
        """Write an entry, or else flush. A full disk ends the recording and nothing more."""
        try:
            if self._recorder and entry is not None:
                self._recorder.write(to_record(now, entry))
            elif self._recorder:
                self._recorder.flush()
        except OSError as error:
            log.error("recording stopped: %s", error.strerror)
            self._stop_recording()

    def _stop_recording(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder:
            with contextlib.suppress(OSError):
                recorder.close()
