"""Lets other threads have something done on the one that waits for the sockets."""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from coview_shared.errors import InputError

Answer = TypeVar("Answer")


class Stopping(InputError):
    def __init__(self) -> None:
        super().__init__("the aggregator is stopping")


class CallQueue:
    def __init__(self) -> None:
        self.bell, self._ringer = socket.socketpair()  # `bell` is readable while it has rung
        self.bell.setblocking(False)
        self._ringer.setblocking(False)
        self._lock = threading.Lock()
        self._jobs: list[tuple[Callable[[], Any], Future[Any]]] = []
        self.closed = self._rung = False

    def post(self, job: Callable[[], Answer], urgent: bool = True) -> Future[Answer]:
        """A job that is not urgent waits until the thread wakes for something else."""
        answer: Future[Answer] = Future()
        with self._lock:
            if self.closed:
                raise Stopping
            self._jobs.append((job, answer))
            if urgent and not self._rung:
                self._ringer.send(b"!")
                self._rung = True
        return answer

    def serve(self) -> None:
        if not self._jobs:
            return
        with self._lock:
            jobs, self._jobs = self._jobs, []
            if self._rung:
                self.bell.recv(1)
                self._rung = False
        for job, answer in jobs:
            try:
                answer.set_result(job())
            except Exception as error:
                answer.set_exception(error)

    def close(self) -> None:
        with self._lock, self.bell, self._ringer:
            self.closed = True
            while self._jobs:
                self._jobs.pop()[1].set_exception(Stopping())
