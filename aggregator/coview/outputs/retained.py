"""Makes the messages that a broker retains for this aggregator match its zones.

The broker itself says what earlier runs left there, so no file has to.
"""

import time
from collections.abc import Callable, Collection, Mapping, Sequence

from coview.outputs.home_assistant import Topics, slug, widened

REFRESH = 10.0  # seconds after which an unchanged state is sent again, for its age
_SILENCE = 3 * REFRESH  # a zone that was not sent for this long has no running aggregator


class Retained:
    def __init__(self, topics: Topics, publish: Callable[[str, str], None]) -> None:
        self._topics, self._publish = topics, publish
        self._held: dict[str, dict[str, str]] = {}  # payloads, by a zone's slug and topic
        self._own: set[str] = set()  # the zones that this run has sent
        self._spared_until = 0.0

    def spare_others(self) -> None:
        """Another aggregator may be running under this name. Give it time to show its zones."""
        self._spared_until = time.monotonic() + _SILENCE

    def notice(self, topic: str, payload: str, retained: bool) -> None:
        """Take any message from the broker."""
        if (zone := self._topics.zone_of(topic, payload)) is None:
            return
        if retained:
            self._held.setdefault(zone, {}).setdefault(topic, payload)
        elif zone not in self._own:
            self._held.pop(zone, None)

    def update(
        self,
        zone: str,
        configs: Mapping[str, str],
        states: Sequence[tuple[str, str]],
        again: bool,
    ) -> None:
        """Send what differs, or `again` everything.

        Home Assistant ignores a state outside a sensor's options, and raises an error if new
        options leave out the present state. So options grow before the states, and shrink after.
        """
        self._own.add(slug(zone))
        held = self._held.setdefault(slug(zone), {})

        def send(topic: str, payload: str, always: bool) -> None:
            if always or payload != held.get(topic):
                self._publish(topic, payload)
            held[topic] = payload

        self._clear(held, held.keys() - configs.keys() - dict(states).keys())
        for topic, config in configs.items():
            send(topic, widened(config, held.get(topic, config)), again)
        for topic, state in states:
            send(topic, state, again)
        for topic, config in configs.items():
            send(topic, config, False)

    def keep_only(self, zones: Collection[str]) -> None:
        for zone in self._held.keys() - set(map(slug, zones)):
            if zone in self._own or time.monotonic() >= self._spared_until:
                held = self._held.pop(zone)
                self._clear(held, held)

    def _clear(self, held: dict[str, str], topics: Collection[str]) -> None:
        """Entities go first, so that none is left to read an empty state."""
        for topic in sorted(topics, key=lambda topic: not self._topics.is_config(topic)):
            self._publish(topic, "")
            del held[topic]
