"""Hands results to readers that may be slow. A reader that falls behind loses the oldest."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from coview.types.results import Result

_RECENT = 300.0  # seconds
_MOST_CHANGES = 2_000
_BACKLOG = 1_000
MOST_READERS = 64


class Broadcast:
    def __init__(self) -> None:
        self._changes: defaultdict[str, deque[Result]] = defaultdict(
            lambda: deque(maxlen=_MOST_CHANGES)
        )
        self._readers: dict[int, deque[Result]] = {}
        self.closed = False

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

    @contextmanager
    def reader(self) -> Iterator[deque[Result] | None]:
        """A queue that gets every result, or None if there is no room. Only one thread may ask."""
        if len(self._readers) >= MOST_READERS:
            yield None
            return
        backlog: deque[Result] = deque(maxlen=_BACKLOG)
        self._readers[id(backlog)] = backlog
        try:
            yield backlog
        finally:
            del self._readers[id(backlog)]
