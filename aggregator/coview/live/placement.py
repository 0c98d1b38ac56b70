"""Decides in which process each zone runs."""

from coview.live.hall import Hall
from coview.live.worker import Worker
from coview_shared.worker_process import cores

_FEW = 3  # zones; a worker's memory would buy so few nothing


class Placement:
    def __init__(self, workers: int | None, expected: int) -> None:
        """`workers` is the most, or None to follow the cores. `expected` zones are known of."""
        self._hall = Hall()
        self._most = (cores() if cores() > 1 else 0) if workers is None else workers
        self._kept_here = _FEW if workers is None and expected <= _FEW else 0
        self._workers: list[Worker] = []
        self._placed = 0

    def next(self) -> Hall | Worker:
        """A zone stays where it is put. The workers take turns, and each starts with its first."""
        turn, self._placed = self._placed - self._kept_here, self._placed + 1
        if turn < 0 or not self._most:
            return self._hall
        if turn < self._most:
            self._workers.append(Worker())
        return self._workers[turn % self._most]

    def close(self) -> None:
        self._hall.close()
        for worker in self._workers:
            worker.close()
