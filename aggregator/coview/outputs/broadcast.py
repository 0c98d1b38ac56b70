"""Hands results to readers that may be slow. A reader that falls behind loses the oldest."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator

from coview.types.results import Result

_RECENT = 300.0  # seconds
_MOST_CHANGES = 2_000
_BACKLOG = 1_000
_KEEP_ALIVE = 10.0  # seconds; readers and proxies give up on a stream that stays silent
MOST_READERS = 64


class Broadcast:
    def __init__(self) -> None:
        self._changes: defaultdict[str, deque[Result]] = defaultdict(
            lambda: deque(maxlen=_MOST_CHANGES)
        )
        self._readers: dict[int, deque[Result]] = {}
        self.closed = False

    @property
    def full(self) -> bool:
        return len(self._readers) >= MOST_READERS

    def put(self, result: Result) -> None:
        changes = self._changes[result.zone]
        if not changes or changes[-1].outline != result.outline:
            changes.append(result)
        while len(changes) > 1 and changes[1].time < result.time - _RECENT:
            changes.popleft()
        for backlog in self._readers.copy().values():
            backlog.append(result)

    def recent(self, zone: str | None = None) -> list[Result]:
        """The last five minutes' results, wherever a label or a view's state changed."""
        zones = self._changes.copy().items()
        return [
            result for name, changes in zones if zone in (None, name) for result in changes.copy()
        ]

    async def events(self, zone: str | None) -> AsyncIterator[str]:
        """Server-sent events. It looks for news, so that `put` need not wake anything."""
        backlog: deque[Result] = deque(maxlen=_BACKLOG)
        self._readers[id(backlog)] = backlog
        try:
            yield "retry: 1000\n\n"
            sent = time.monotonic()
            while not self.closed:
                results = [backlog.popleft() for _ in range(len(backlog))]
                text = "".join(
                    f"data: {r.to_json()}\n\n" for r in results if zone in (None, r.zone)
                )
                if text or time.monotonic() - sent >= _KEEP_ALIVE:
                    sent = time.monotonic()
                    yield text or ":\n\n"
                await asyncio.sleep(0.03)
        finally:
            del self._readers[id(backlog)]
