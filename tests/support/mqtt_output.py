"""The MQTT output by itself, for tests that choose its results."""

import json
from collections import Counter

from coview.outputs.mqtt import Mqtt
from coview.types.results import Result, ViewResult
from coview.zone.summary import Summary
from coview_shared.settings import MqttSettings
from tests.support.processes import until


class Run:
    """An aggregator's output, with zones that the test sets."""

    def __init__(self, broker, views, classes=("mug",), name="shed", prefix="coview"):
        self.views, self.classes = views, frozenset(classes)
        settings = MqttSettings(host="127.0.0.1", port=broker.port, prefix=prefix)
        self._broker, self._base = broker, f"{prefix}/{name}"
        self.mqtt = Mqtt(settings, name, lambda: self.views, self._summary, lambda _: Counter())
        since = len(broker.messages)
        self.mqtt.start()
        until(lambda: (f"{self._base}/status", "online") in broker.messages[since:])

    def answer(self, label, time=1.0, confidence=0.9, zone="default"):
        views = dict.fromkeys(self.views[zone], ViewResult("clean"))
        self.mqtt.put(Result(time, zone, label, confidence, views))
        topic = f"{self._base}/zones/{zone}"
        until(lambda: json.loads(self._broker.heard.get(topic) or "{}").get("time") == time)

    def stop(self):
        self.mqtt.close()
        until(lambda: self._broker.heard[f"{self._base}/status"] == "offline")

    def _summary(self, zone):
        return Summary(self.classes, self.classes)
