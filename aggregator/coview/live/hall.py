"""The zones of one process. Each does its jobs in order, and a slow one holds up no other.

Python runs one thread at a time, and threads that compete for it waste much of it. So the zones'
threads take turns, unless one has had its turn for long.
"""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from coview.live.desk import Desk

_LONGEST_TURN = 0.05  # seconds; far more than a tick takes


class Job(NamedTuple):
    zone: str
    work: Callable[..., Any]  # a method of `Desk`
    arguments: tuple[Any, ...] = ()
    aside: bool = False  # it gives a slow function, which is run without holding up the zone


class Fault(NamedTuple):
    """What a job gives if it raises. An exception may not survive pickling."""

    cause: str
    trace: str


Then = Callable[[Any], None]


class Hall:
    def __init__(self) -> None:
        self._desks: dict[str, tuple[Desk, ThreadPoolExecutor]] = {}
        self._aside = ThreadPoolExecutor(1, "tuning")
        self._turn, self._turn_began = threading.Lock(), 0.0

    def run(self, job: Job, then: Then) -> None:
        """`then` is given its answer or a `Fault`, before the zone's next job starts."""
        if job.zone not in self._desks:
            self._desks[job.zone] = Desk(), ThreadPoolExecutor(1, f"zone-{job.zone}")
        desk, thread = self._desks[job.zone]
        thread.submit(self._do, desk, job, then)

    def close(self) -> None:
        for _, thread in self._desks.values():
            thread.shutdown()
        self._aside.shutdown()

    def _do(self, desk: Desk, job: Job, then: Then) -> None:
        turn = self._wait_for_turn()
        answer = _outcome(partial(job.work, desk, *job.arguments))
        turn.release()
        if job.aside and not isinstance(answer, Fault):
            self._aside.submit(lambda: then(_outcome(answer)))
        else:
            then(answer)

    def _wait_for_turn(self) -> threading.Lock:
        """One that has had it for too long is left with its lock, and the others get a new one."""
        while not (turn := self._turn).acquire(timeout=_LONGEST_TURN):
            if turn is self._turn and time.monotonic() - self._turn_began > _LONGEST_TURN:
                self._turn = threading.Lock()
        self._turn_began = time.monotonic()
        return turn


def _outcome(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except Exception as error:
        return Fault(f"{error!r:.200}", traceback.format_exc())
