"""Keeps a broker up to date, from a thread of its own."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from coview.outputs.home_assistant import Topics
from coview.types.results import Result
from coview_shared.settings import MqttSettings

_REFRESH = 10.0  # seconds after which an unchanged state is sent again, for its age

log = logging.getLogger(__name__)


class Mqtt:
    """Nothing is queued while the broker is away: when it is back, it gets the present."""

    def __init__(
        self, settings: MqttSettings, name: str, labels: Callable[[str], Collection[str]]
    ) -> None:
        """`labels` gives those that a zone can answer."""
        self._topics, self._labels = Topics(settings, name), labels
        self._broker = f"{settings.host}:{settings.port}"
        self.problem = f"not yet connected to the MQTT broker at {self._broker}"
        self._changes: deque[tuple[Result, Result | None]] = deque(maxlen=1000)
        self._latest: dict[str, tuple[Result, Result | None]] = {}
        self._queued: dict[str, Result] = {}
        self._configs: dict[str, dict[str, str]] = {}  # by zone, as last sent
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
        client.connect_async(settings.host, settings.port, keepalive=15)
        client.loop_start()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, result: Result) -> None:
        known = (
            result if result.label is not None else self._latest.get(result.zone, (None, None))[1]
        )
        self._latest[result.zone] = (result, known)
        last = self._queued.get(result.zone)
        if not last or last.outline != result.outline or abs(result.time - last.time) >= _REFRESH:
            self._queued[result.zone] = result
            self._changes.append((result, known))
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
        swept = 0.0
        while not self._stop.is_set():
            self._wake.wait(1)
            self._wake.clear()
            changes = [self._changes.popleft() for _ in range(len(self._changes))]
            if not self._client.is_connected():
                continue
            everything = self._resend.is_set()
            self._resend.clear()
            latest = self._latest.copy()
            zones = {result.zone for result, _ in changes}
            if everything or time.monotonic() - swept >= 1:  # a quiet zone's classes may change
                zones, swept = set(latest), time.monotonic()
            labels = {zone: self._labels(zone) for zone in zones}
            for zone in zones:
                self._announce(latest[zone][0], labels[zone], everything)
            if everything:
                self._client.publish(self._topics.availability, "online", retain=True)
            for result, known in latest.values() if everything else changes:
                state = self._topics.state(result, known, labels[result.zone])
                self._client.publish(*state, retain=True)

    def _announce(self, result: Result, labels: Collection[str], again: bool) -> None:
        zone = result.zone
        old, new = self._configs.get(zone, {}), self._topics.configs(zone, labels, result.views)
        for topic, config in (dict.fromkeys(old, "") | new).items():  # an empty one removes it
            if again or config != old.get(topic):
                self._client.publish(topic, config, retain=True)
        self._configs[zone] = new
