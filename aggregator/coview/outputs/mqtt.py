"""Keeps a broker up to date, from a thread of its own."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from coview.outputs.home_assistant import Topics
from coview.types.results import Result, Visit
from coview.zone.summary import Summary
from coview_shared.names import EMPTY
from coview_shared.settings import MqttSettings

_REFRESH = 10.0  # seconds after which an unchanged state is sent again, for its age

log = logging.getLogger(__name__)


class Mqtt:
    """Nothing is queued while the broker is away: when it is back, it gets the present."""

    def __init__(
        self,
        settings: MqttSettings,
        name: str,
        summary: Callable[[str], Summary],
        totals: Callable[[str], Counter[str]],
    ) -> None:
        """`totals` gives a zone's visits so far, by label."""
        self._topics, self._summary, self._totals = Topics(settings, name), summary, totals
        self._visits: deque[Visit] = deque(maxlen=1000)
        self._broker = f"{settings.host}:{settings.port or 1883}"
        self.problem = f"not yet connected to the MQTT broker at {self._broker}"
        self._changes: deque[tuple[Result, Result | None]] = deque(maxlen=1000)
        self._latest: dict[str, tuple[Result, Result | None]] = {}
        self._queued: dict[str, Result] = {}
        self._announced: dict[str, dict[str, str]] = {}  # by zone, its discovery and counts
        self._wake, self._resend, self._stop = (
            threading.Event(),
            threading.Event(),
            threading.Event(),
        )
        client = self._client = paho.Client(CallbackAPIVersion.VERSION2)
        if settings.username:
            client.username_pw_set(settings.username, settings.password or None)
        if settings.tls:
            client.tls_set()
        client.will_set(self._topics.availability, "offline", qos=1, retain=True)
        client.max_queued_messages_set(1000)
        client.reconnect_delay_set(1, 4)
        client.on_connect, client.on_message = self._connected, self._heard
        client.on_disconnect = client.on_connect_fail = self._lost
        client.connect_async(settings.host, settings.port or 1883, keepalive=15)
        client.loop_start()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, result: Result) -> None:
        if result.ignored:  # as if nothing were there
            nothing = EMPTY if EMPTY in self._summary(result.zone).labels else None
            result = replace(result, label=nothing, things=0)
        if result.visits:  # they have a topic of their own
            result = replace(result, visits=())
        known = (
            result if result.label is not None else self._latest.get(result.zone, (None, None))[1]
        )
        self._latest[result.zone] = (result, known)
        last = self._queued.get(result.zone)
        if not last or last.outline != result.outline or abs(result.time - last.time) >= _REFRESH:
            self._queued[result.zone] = result
            self._changes.append((result, known))
            self._wake.set()

    def put_visits(self, visits: Iterable[Visit]) -> None:
        for visit in visits:
            self._visits.append(visit)
            self._wake.set()

    def close(self) -> None:
        self._stop.set()
        self._wake.set()
        self._thread.join()
        self._client.publish(self._topics.availability, "offline", retain=True)
        self._client.disconnect()
        closing = threading.Thread(target=self._client.loop_stop, daemon=True)
        closing.start()
        closing.join(2)  # it may be stuck in connecting

    def _connected(
        self, client: paho.Client, _: Any, flags: Any, reason: Any, properties: Any
    ) -> None:
        if reason.is_failure:
            self._complain(f"the MQTT broker at {self._broker} refused: {reason}")
            return
        self.problem = ""
        client.subscribe(self._topics.birth)
        self._resend.set()
        self._wake.set()

    def _lost(self, *_: Any) -> None:
        if not self._stop.is_set() and "refused" not in self.problem:
            self._complain(f"cannot reach the MQTT broker at {self._broker}")

    def _complain(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem

    def _heard(self, client: paho.Client, _: Any, message: paho.MQTTMessage) -> None:
        if message.payload == b"online":
            self._resend.set()
            self._wake.set()

    def _run(self) -> None:
        swept, stopping = 0.0, False
        while not stopping:
            self._wake.wait(1)
            self._wake.clear()
            stopping = self._stop.is_set()
            visits = [self._visits.popleft() for _ in range(len(self._visits))]
            changes = [self._changes.popleft() for _ in range(len(self._changes))]
            if not self._client.is_connected():
                continue
            everything = self._resend.is_set()
            self._resend.clear()
            latest = self._latest.copy()
            zones = {result.zone for result, _ in changes} | {visit.zone for visit in visits}
            if everything or time.monotonic() - swept >= 1:  # a quiet zone's classes may change
                zones, swept = set(latest), time.monotonic()
            summaries = {zone: self._summary(zone) for zone in zones}
            for zone in zones & latest.keys():
                self._announce(latest[zone][0], summaries[zone], everything)
            if everything:
                self._client.publish(self._topics.availability, "online", retain=True)
            for result, known in latest.values() if everything else changes:
                state = self._topics.state(result, known, summaries[result.zone].labels)
                self._client.publish(*state, retain=True)
            for visit in visits:
                self._client.publish(*self._topics.visit(visit))

    def _announce(self, result: Result, summary: Summary, again: bool) -> None:
        zone, totals = result.zone, self._totals(result.zone)
        old = self._announced.get(zone, {})
        new = self._topics.configs(zone, summary.labels, summary.counted, result.views)
        new |= self._topics.counts(zone, {label: totals[label] for label in summary.counted})
        for topic, config in (dict.fromkeys(old, "") | new).items():  # an empty one removes it
            if again or config != old.get(topic):
                self._client.publish(topic, config, retain=True)
        self._announced[zone] = new
