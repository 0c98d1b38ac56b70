"""The zones of one process. Each does its jobs in order, and a slow one holds up no other.

Python runs one thread at a time, and changing between threads costs more than a quiet tick does. So
one thread serves all the zones, and another joins in only while a job is taking long.
"""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from coview.runtime.zone_runner import ZoneRunner

_LONG, _LONGEST = 0.1, 2.0  # seconds; the first is far more than a tick takes
_SPARE = 2  # idle threads: one to work, and one to mind the time


class ZoneJob(NamedTuple):
    zone: str
    work: Callable[..., Any]  # a method of `ZoneRunner`
    arguments: tuple[Any, ...] = ()
    aside: bool = False  # it gives a slow function, which is run without holding up the zone


class Fault(NamedTuple):
    """What a job gives if it raises. An exception may not survive pickling."""

    cause: str
    trace: str


Then = Callable[[Any], None]


class ZoneExecutor:
    def __init__(self) -> None:
        self._runners: dict[str, ZoneRunner] = {}
        self._jobs: dict[str, deque[tuple[ZoneJob, Then]]] = {}  # of zones that have any to finish
        self._ready: deque[str] = deque()  # those of them that no thread is serving
        self._began: dict[str, float] = {}  # when, for the others
        self._news, self._closed = threading.Condition(), False
        self._idle = self._watching = 0  # threads that wait; of them, those that mind the time
        self._aside = ThreadPoolExecutor(1, "tuning")
        self.all_done = threading.Event()  # but for what is run aside
        self.all_done.set()

    def run(self, job: ZoneJob, then: Then) -> None:
        """`then` is given its answer or a `Fault`, before the zone's next job starts."""
        with self._news:
            if job.zone not in self._jobs:
                self.all_done.clear()
                self._jobs[job.zone] = deque()
                self._ready.append(job.zone)
                if len(self._ready) == 1:
                    self._call_a_thread()
            self._jobs[job.zone].append((job, then))

    def close(self) -> None:
        """Jobs that have not begun are dropped."""
        with self._news:
            self._closed = True
            self._news.notify_all()
        self._aside.shutdown()

    def _call_a_thread(self) -> None:
        """To do what is ready, or to see that it is not kept waiting."""
        if self._began and self._watching:
            return
        if self._idle:
            self._news.notify()
        else:
            threading.Thread(target=self._serve, name="zones", daemon=True).start()

    def _serve(self) -> None:
        zone = None
        while turn := self._next(zone):
            job, then = turn
            runner = self._runners.setdefault(zone := job.zone, ZoneRunner())
            answer = _outcome(partial(job.work, runner, *job.arguments))
            if job.aside and not isinstance(answer, Fault):
                self._aside.submit(_pass_on, answer, then)
            else:
                then(answer)

    def _next(self, served: str | None) -> tuple[ZoneJob, Then] | None:
        with self._news:
            if served:
                del self._began[served]
                if self._jobs[served]:
                    self._ready.append(served)
                else:
                    del self._jobs[served]
                    if not self._jobs:
                        self.all_done.set()
            while not self._closed:
                left = self._patience()
                if self._ready and left <= 0:
                    self._began[zone := self._ready.popleft()] = time.monotonic()
                    if self._ready:
                        self._call_a_thread()
                    return self._jobs[zone].popleft()
                if self._ready and not self._watching:
                    self._wait(left)
                elif self._idle < _SPARE:
                    self._wait(None)
                else:
                    break
        return None

    def _patience(self) -> float:
        """Seconds until another job may begin. It grows, as each slows the others down."""
        if not self._began:
            return 0
        longest = min(_LONG * 3.0 ** (len(self._began) - 1), _LONGEST)
        return max(self._began.values()) + longest - time.monotonic()

    def _wait(self, seconds: float | None) -> None:
        self._idle, self._watching = self._idle + 1, self._watching + bool(seconds)
        self._news.wait(seconds)
        self._idle, self._watching = self._idle - 1, self._watching - bool(seconds)


def _pass_on(work: Callable[[], Any], then: Then) -> None:
    then(_outcome(work))


def _outcome(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except Exception as error:
        return Fault(f"{error!r:.200}", traceback.format_exc())
