"""The most varied of one class's examples, at a cost that does not grow with their number."""

from bisect import bisect_left, insort
from collections.abc import Callable

from coview.hbct.samples import Points
from coview.hbct.variety import farthest_first


class Shortlist:
    """Examples are taken a block at a time, oldest first, and those that add least drop out.

    The outcome depends only on which examples there are. A new lesson redoes only the last block.
    """

    def __init__(self, room: int, points: Callable[[int], Points]) -> None:
        self._room, self._points = room, points
        self.keys: list[int] = []
        self._survivors: list[list[int]] = []  # after each whole block
        self._ranked: list[int] | None = None

    def add(self, key: int) -> None:
        self._redo_from(bisect_left(self.keys, key))
        insort(self.keys, key)

    def remove(self, key: int) -> None:
        self._redo_from(index := bisect_left(self.keys, key))
        del self.keys[index]

    def ranked(self) -> list[int]:
        """The newest, and then always the one least like those before it."""
        if self._ranked is None:
            room, pool = self._room, self._survivors[-1] if self._survivors else []
            while len(self.keys) >= (end := room * (len(self._survivors) + 1)):
                pool = pool + self.keys[end - room : end]
                pool = sorted(self._rank(pool)) if len(pool) > room else pool
                self._survivors.append(pool)
            self._ranked = self._rank(pool + self.keys[end - room :])
        return self._ranked

    def _rank(self, keys: list[int]) -> list[int]:
        return [keys[i] for i in farthest_first([self._points(key) for key in keys], self._room)]

    def _redo_from(self, index: int) -> None:
        del self._survivors[index // self._room :]
        self._ranked = None
