"""Fills the holes in one run of an aggregator from what nodes recorded themselves.

An observation is known by its boot, view and sequence number, and reaches the core once. The
aggregator's copy is used if it came promptly, so a run that missed nothing replays as it would
alone. Otherwise the node's copy takes its place, as if it had come over a sound link.
"""

import heapq
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from coview.recording.records import REMIND, heard
from coview.types.entries import Entry
from coview_shared.messages import SECOND, Echo, Hello, Message, Observation, encode

_UNPROBED = 5 * SECOND  # two of the aggregator's intervals between probes
_SLOW_TRIP = SECOND  # a made-up echo has this, so that it has no say beside real ones


class Offer(NamedTuple):
    """A message from a node's own recording."""

    time: int  # when it was made, on the aggregator's clock
    own_time: int  # and on the node's
    message: Hello | Observation
    hello: Hello  # the one that then held


@dataclass
class _Known:
    """What the core has been given of one boot, and when."""

    hello: Hello | None = None
    greeted: int = -1
    echoed: int | None = None
    heard: int = 0
    sequences: dict[int, int] = field(default_factory=dict)  # by view

    def is_new(self, seen: Observation) -> bool:
        return seen.view not in self.sequences or _is_after(seen, self.sequences[seen.view])


class Filling:
    def __init__(self, boots: Collection[int], grace: int) -> None:
        """The aggregator's copy of a message from these boots is awaited for `grace`."""
        self._known, self._grace = {boot: _Known() for boot in boots}, grace
        self._waiting: deque[Offer] = deque()
        self.supplied: Counter[int] = Counter()  # observations, by boot

    def fill(
        self, entries: Iterable[tuple[int, Entry]], offers: Iterable[Offer]
    ) -> Iterator[tuple[int, Entry]]:
        """Both are in order of time. It may be called again with what comes later."""
        timed = ((offer.time, offer) for offer in offers)
        both: Iterable[tuple[int, Offer | Entry]] = heapq.merge(timed, entries, key=lambda e: e[0])
        for now, item in both:
            while self._waiting and self._waiting[0].time + self._grace < now:
                yield from self._supply_first()
            if isinstance(item, Offer):
                self._waiting.append(item)
            elif isinstance(item, bytes):
                yield from self._receive(now, item)
            else:
                yield now, item
        while self._waiting:
            yield from self._supply_first()

    def _receive(self, now: int, data: bytes) -> Iterator[tuple[int, bytes]]:
        seen = heard(data)
        if isinstance(seen, Hello | Echo | Observation) and seen.boot in self._known:
            known = self._recall(seen.boot, now)
            if isinstance(seen, Hello):
                known.hello, known.greeted = seen, now
            elif isinstance(seen, Echo):
                known.echoed = now if known.hello else None
            elif known.echoed is not None:  # until then the core ignores it, so it is still missed
                if not known.is_new(seen):
                    return
                # The core takes a view's observations only in order.
                for offer in [o for o in self._waiting if _precedes(o.message, seen)]:
                    yield from self._supply(now, offer)
                known.sequences[seen.view] = seen.sequence
            known.heard = now
        yield now, data

    def _supply_first(self) -> Iterator[tuple[int, bytes]]:
        offer = self._waiting.popleft()
        return self._supply(offer.time + self._grace, offer)

    def _supply(self, now: int, offer: Offer) -> Iterator[tuple[int, bytes]]:
        seen, known = offer.message, self._recall(offer.hello.boot, now)
        if isinstance(seen, Hello):
            if known.hello not in (None, seen) and known.greeted < offer.time:
                known.hello = seen
                yield now, encode(seen)
            return
        if not known.is_new(seen):
            return
        if not known.hello:
            known.hello = offer.hello
            yield now, encode(offer.hello)
        if known.echoed is None or now - known.echoed > _UNPROBED:
            known.echoed, stamp = now, offer.own_time + now - offer.time
            half = min(_SLOW_TRIP // 2, now // 2, stamp)
            yield now, encode(Echo(boot=seen.boot, sent=now - 2 * half, stamp=stamp - half))
        known.sequences[seen.view], known.heard = seen.sequence, now
        self.supplied[seen.boot] += 1
        yield now, encode(seen)

    def _recall(self, boot: int, now: int) -> _Known:
        known = self._known[boot]
        if now - known.heard > REMIND:
            known.hello = known.echoed = None
        return known


def _is_after(seen: Observation, sequence: int) -> bool:
    return 0 < (seen.sequence - sequence) % 2**32 < 2**31


def _precedes(message: Message, seen: Observation) -> bool:
    return (
        isinstance(message, Observation)
        and (message.boot, message.view) == (seen.boot, seen.view)
        and _is_after(seen, message.sequence)
    )
