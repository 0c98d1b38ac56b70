"""The little that a recording needs from before its start, to replay exactly.

That is each node's hello and clock probes, the last few seconds of observations, and before
those each view's last whole descriptor, to which "unchanged" may still refer.
"""

from collections import deque
from collections.abc import Collection

from coview.types.entries import Resumed
from coview_shared.messages import SECOND, Content, Echo, Hello, Message, Observation

LEAD_IN = 20 * SECOND  # longer than any deadline, and than the period of the slowest camera
_ECHOES = 80  # all that the clock was fitted to in that time

Timed = tuple[int, bytes]


class LeadIn:
    def __init__(self) -> None:
        self._hellos: dict[int, Timed] = {}
        self._echoes: dict[int, deque[Timed]] = {}
        self._wholes: dict[tuple[int, int], Timed] = {}
        self._recent: deque[tuple[Timed, Observation]] = deque()

    def note(self, time: int, data: bytes, message: Message) -> None:
        if isinstance(message, Hello):
            self._hellos[message.boot] = (self._hellos.get(message.boot, (time,))[0], data)
            self._echoes.setdefault(message.boot, deque(maxlen=_ECHOES))
        elif isinstance(message, Echo) and message.boot in self._hellos:
            self._echoes[message.boot].append((time, data))
        elif isinstance(message, Observation) and message.boot in self._hellos:
            self._recent.append(((time, data), message))
            while self._recent[0][0][0] < time - LEAD_IN:
                timed, old = self._recent.popleft()
                if old.content is Content.NEW:
                    self._wholes[old.boot, old.view] = timed

    def keep_only(self, boots: Collection[int]) -> None:
        for boot in self._hellos.keys() - boots:
            del self._hellos[boot], self._echoes[boot]
        self._wholes = {key: timed for key, timed in self._wholes.items() if key[0] in boots}

    def entry(self) -> Resumed:
        messages = [
            *self._hellos.values(),
            *(echo for echoes in self._echoes.values() for echo in echoes),
        ]
        for (boot, _), (time, data) in self._wholes.items():
            if self._echoes.get(boot):  # an observation counts only once the clock is fitted
                messages.append((max(time, self._echoes[boot][0][0]), data))
        messages += [timed for timed, _ in self._recent]
        return Resumed(messages=tuple(sorted(messages, key=lambda timed: timed[0])))
