"""An executor of zones in a process of its own, which is started again if it dies.

Waking a thread costs about as much as a tick's share of the main process. So jobs and answers go
through the pipe in batches.
"""

import contextlib
import itertools
import logging
import pickle
import threading
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from coview.runtime.executor import Then, ZoneExecutor, ZoneJob
from coview_shared.worker_process import GONE, WorkerProcess

_LONGEST_REST = 30.0  # seconds between starts, for a worker that keeps dying
_SETTLED = 10.0  # seconds of life, after which it has not
_GATHER = 0.02  # seconds for which an answer may wait for those of other zones

Outbox = SimpleQueue[tuple[int, ZoneJob | bytes] | None]

log = logging.getLogger(__name__)


class Worker:
    """`run` waits for nothing, not even for a process that is stopped."""

    def __init__(self) -> None:
        self.on_loss: list[Callable[[str], None]] = []  # each is told that its jobs are gone
        self._outbox = Outbox()
        self._waiting: dict[int, Then] = {}
        self._numbers, self._closed = itertools.count(), threading.Event()
        self._child: WorkerProcess | None = None
        self._starting = threading.Lock()
        self._thread = threading.Thread(target=self._keep_alive, name="worker", daemon=True)
        self._thread.start()

    def run(self, job: ZoneJob, then: Then) -> None:
        self._waiting[number := next(self._numbers)] = then
        self._outbox.put((number, job))

    def close(self) -> None:
        with self._starting:
            self._closed.set()
            if self._child:
                self._child.process.kill()
        self._thread.join()

    def _keep_alive(self) -> None:
        rest, cause = 0.0, ""
        while not self._closed.wait(rest):
            began = time.monotonic()
            try:
                cause = f"the end of its worker process, with status {self._live(cause)}"
            except OSError as error:
                cause = f"its worker process could not start: {error.strerror}"
                log.error("a worker process could not start: %s", error.strerror)
            rest = 0 if time.monotonic() - began > _SETTLED else min(2 * rest + 0.5, _LONGEST_REST)

    def _live(self, cause: str) -> int:
        """One process, from its start to its end. `cause` is why the last one ended."""
        with self._starting:
            if self._closed.is_set():
                return 0
            child = self._child = WorkerProcess(serve)
        if cause:  # before zones give up their jobs, so that no later one can be missed
            self._outbox, self._waiting = Outbox(), {}
            log.error("%d zones restart, after %s", len(self.on_loss), cause)
        sender = threading.Thread(target=_send, args=(self._outbox, child.pipe), daemon=True)
        sender.start()
        for tell in self.on_loss if cause else ():
            tell(cause)
        with contextlib.suppress(*GONE):
            while True:
                for number, answer in child.pipe.recv():
                    if then := self._waiting.pop(number, None):
                        then(pickle.loads(answer))
        child.process.kill()
        self._outbox.put(None)
        sender.join()
        return child.close()


def _send(outbox: Outbox, pipe: Connection, gather: Callable[[], object] = lambda: None) -> None:
    """Until it is given None. Each batch has what has come by the time that `gather` returns."""
    with contextlib.suppress(*GONE):
        while first := outbox.get():
            gather()
            if not all(batch := [first, *(outbox.get() for _ in range(outbox.qsize()))]):
                return
            pipe.send(batch)


def serve(pipe: Connection) -> None:
    """The worker's side."""
    executor, outbox = ZoneExecutor(), Outbox()
    gather = partial(executor.all_done.wait, _GATHER)
    threading.Thread(target=_send, args=(outbox, pipe, gather), daemon=True).start()

    def answer(number: int, given: Any) -> None:
        outbox.put((number, pickle.dumps(given)))  # now, before its zone goes on

    while True:
        for number, job in pipe.recv():
            executor.run(job, partial(answer, number))
