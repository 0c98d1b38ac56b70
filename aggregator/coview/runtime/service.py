"""The loop that puts all that happens in one order, and deals it out to the zones."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from coview.ingest.ingest import Ingest
from coview.recording.lead_in import LeadIn
from coview.recording.writer import RecordingWriter
from coview.runtime.call_queue import CallQueue, Stopping
from coview.runtime.placement import Placement
from coview.runtime.welcomes import Welcomes
from coview.runtime.zone_handle import PATIENCE, Listener, ZoneHandle
from coview.transport.gateway import Gateway
from coview.transport.orders import Orders
from coview.transport.receiver import Received, Receiver
from coview.types.entries import Clock, Entry, Restored, Revised, Skipped, Started
from coview.types.inputs import Opened
from coview.types.moments import SampledVisit, Step
from coview.zone.zone import Zone
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import SECOND, Message, Reply
from coview_shared.recording import Recorder

_CLOCK_EVERY = SECOND // 4
_LONGEST_WAIT = SECOND // 20
_FURTHEST_BEHIND = 5.0  # seconds; a zone that is further gets no new moments
_REST_A_ZONE, _LONGEST_REST = SECOND // 500, SECOND // 20
_FROZEN = 5 * SECOND

Answer = TypeVar("Answer")

log = logging.getLogger(__name__)


class Service:
    """Its thread owns `ingest` and the gateway, and waits for no zone and no disk.

    Other threads go through `call`, and may read `zones`. Listeners run on other threads.
    """

    def __init__(
        self,
        gateway: Gateway,
        placement: Placement,
        start: Started,
        stored: Callable[[str], Restored],
        recorder: Recorder | None,
    ) -> None:
        self.gateway, self._placement, self._stored = gateway, placement, stored
        # The ingest's clock is monotonic, and starts out as Unix time.
        self.epoch = (time.time_ns() - time.monotonic_ns()) // 1000
        self._clocked = self.clock()
        self.ingest = Ingest(start, self._clocked)
        self.receiver = Receiver(gateway, self.ingest.sessions, self.clock)
        self.orders = Orders(self._order)
        self.zones: dict[str, ZoneHandle] = {}
        # Zones that a person has left. They are not listed while they have nothing in them.
        self.vacated = {zone for zone, _ in start.forgotten} - start.zones.keys()
        self.on_step: list[Listener] = [self._record_result]
        self.writers = [RecordingWriter(recorder, self._clocked, [start])] if recorder else []
        self._calls, self._lead_in = CallQueue(), LeadIn()
        self._welcomes = Welcomes(gateway, self.ingest, self.zones)
        gateway.ports.wake_on(self._calls.bell)
        self._deal()

    @property
    def healthy(self) -> bool:
        stuck = any(zone.behind > PATIENCE for zone in self.zones.copy().values())
        return not (self.stopped or stuck) and self.clock() - self._clocked < _FROZEN

    @property
    def stopped(self) -> bool:
        return self._calls.closed

    @property
    def rest(self) -> int:
        """For how long work may gather, so that many zones share one waking. One waits for none."""
        return min(_REST_A_ZONE * max(len(self.zones) - 1, 0), _LONGEST_REST)

    def zone_names(self) -> list[str]:
        return [n for n in list(self.zones) if not (n in self.vacated and self.zones[n].is_vacant)]

    def clock(self) -> int:
        return time.monotonic_ns() // 1000 + self.epoch

    def restore(self, zones: Sequence[str]) -> None:
        """Before it runs, since a node's welcome must say what its views were taught with."""
        for name in zones:
            try:
                self.ingest.feed_of(name)
            except ProtocolError as error:
                log.error("%s, so it is left out", error)
        self._deal()  # so that all workers start at once
        for name in filter(self.zones.__contains__, zones):
            self.feed(self._stored(name))
            self.zones[name].catch_up()  # or all zones' examples would be in memory here together

    def call(self, job: Callable[[], Answer], seconds: float | None = None) -> Answer:
        """Do it on the service's thread."""
        try:
            return self._calls.post(job).result(seconds)
        except TimeoutError:
            raise InputError(f"the aggregator has not answered for {seconds:g} s") from None

    def send_soon(self, orders: Callable[[], Iterable[tuple[int, Message]]]) -> None:
        """Orders that have no reply, by boot id. They are made on the service's thread.

        They go out when it next wakes, and before whatever is asked of it later.
        """

        def send() -> None:
            for boot, order in orders():
                self.gateway.send(boot, order)

        with suppress(Stopping):
            self._calls.post(send, urgent=False)

    def feed(self, entry: Entry, now: int | None = None) -> None:
        now = self.ingest.now if now is None else now
        self._record(now, entry)
        try:
            self.ingest.feed(entry, now)
        finally:
            self._deal()

    def start_recording(self, recorder: Recorder) -> RecordingWriter:
        """It opens with all that a replay needs to go on from here. No zone is changed."""
        ingest = self.ingest
        self.feed(clock := Clock(offset=ingest.offset))
        settings = {name: place.settings for name, place in ingest.feeds.items()}
        opening: list[Entry | Future[Restored]] = [
            ingest.start.model_copy(update={"zones": settings, "forgotten": ()}),
            self._lead_in.entry(),
            clock,
            *(Revised(zone=zone, dropped_views=(view,)) for zone, view in ingest.claims.forgotten),
            *(zone.submit(Zone.snapshot) for zone in self.zones.values()),
        ]
        writer = RecordingWriter(recorder, ingest.now, opening)
        self.writers = [*(other for other in self.writers if other.active), writer]
        return writer

    def stop_recording(self, writer: RecordingWriter) -> None:
        self.feed(Clock(offset=self.ingest.offset))
        writer.finish()

    def run(self, stop: threading.Event) -> None:
        try:
            self.receiver.read_until = self.clock()
            while not stop.is_set():
                for received in self.receiver.read(self._next_due(), self.rest):
                    self._receive(received)
                self._keep_time(self.receiver.read_until)
                self.ingest.advance(self.receiver.read_until)
                self._deal()
                self._calls.serve()
                self._welcomes.send()
                self.gateway.drop_revoked()
                self.gateway.probe(self.clock(), self.ingest.sessions, self.ingest.is_strained)
        finally:
            self._calls.close()
            self.orders.give_up()
            for zone in self.zones.values():
                zone.abandon_lessons("the aggregator is stopping")
            for zone in self.zones.values():  # so that no listener is called any more
                zone.catch_up()

    def close(self) -> None:
        """Once `run` has returned, or if it was never called."""
        self._calls.close()
        self._record(self.ingest.now, Clock(offset=self.ingest.offset))
        for zone in self.zones.values():
            zone.close()
        for writer in self.writers:
            writer.finish()
            writer.wait()

    def _next_due(self) -> int:
        times = (self.ingest.next_due(), self.gateway.next_probe(), self.clock() + _LONGEST_WAIT)
        return min(time for time in times if time is not None) + 999  # waits are in whole ms

    def _keep_time(self, now: int) -> None:
        """Tell the ingest now and then, so that a recording shows time passing."""
        if now - self._clocked < _CLOCK_EVERY:
            return
        self._clocked, offset = now, time.time_ns() // 1000 - self.clock()
        stepped = abs(offset - self.ingest.offset) > SECOND // 2
        self.feed(Clock(offset=offset if stepped else self.ingest.offset), now)
        self._lead_in.keep_only(self.ingest.sessions)
        for name, zone in self.zones.items():
            if zone.behind > _FURTHEST_BEHIND:
                self.feed(Skipped(zone=name, until=now + 2 * _CLOCK_EVERY))

    def _receive(self, received: Received) -> None:
        now, message, data, route = received
        if isinstance(message, Reply):  # never recorded: it may be a picture
            self.orders.take(message)
            return
        self._keep_time(now)
        self._record(now, data)
        try:
            self.ingest.receive(message, len(data), now)
            self._lead_in.note(now, data, message)
        except ProtocolError as error:
            self.receiver.refuse(error)
            if route:
                self.gateway.turn_away(route, error)

    def _deal(self) -> None:
        for given in self.ingest.take_inputs():
            if isinstance(given, Opened):
                feed, place = self.ingest.feeds[given.zone], self._placement.next()
                self.zones[given.zone] = ZoneHandle(given, feed, place, self._stored, self.on_step)
            else:
                self.zones[given.zone].tell(given)

    def _order(self, boot: int, order: Message) -> None:
        self._calls.post(lambda: self.gateway.send(boot, order))

    def _record(self, now: int, entry: Entry) -> None:
        for writer in self.writers:
            writer.put_entry(now, entry)

    def _record_result(self, zone: ZoneHandle, step: Step, _: Sequence[SampledVisit]) -> None:
        for writer in self.writers:
            writer.put_result(step.result)
