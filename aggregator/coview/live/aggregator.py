"""Puts a live aggregator together, and takes it apart again."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from coview.home import HomeLock
from coview.live.gateway import Gateway
from coview.live.service import Service
from coview.live.teacher import Teacher
from coview.live.upkeep import Upkeep
from coview.results import Result
from coview.store import FILE_NAME, Store
from coview.stream.core import Step
from coview.stream.entries import Started
from coview.web.api import make_api
from coview.web.server import listen, serving
from coview_shared.recording import Recorder
from coview_shared.settings import Settings

_BACKLOG = 10_000  # results that wait for a slow reader; beyond it, new ones are dropped


@dataclass(frozen=True)
class Aggregator:
    service: Service
    teacher: Teacher
    url: str
    _results: queue.Queue[Result]
    _loop: Future[None]

    def results(self, seconds: float) -> list[Result]:
        """Wait this long for a result, and return all that there are."""
        results = []
        with suppress(queue.Empty):
            results.append(self._results.get(timeout=seconds))
            while True:
                results.append(self._results.get_nowait())
        if self._loop.done():
            self._loop.result()  # raises what stopped it
        return results


@contextmanager
def running(settings: Settings, record: Path | None = None) -> Iterator[Aggregator]:
    with ExitStack() as stack:
        lock = stack.enter_context(HomeLock(settings.home))
        store = stack.enter_context(closing(Store(settings.home / FILE_NAME)))
        known = [store.restore(zone) for zone in store.zones()]
        gateway = stack.enter_context(closing(Gateway(settings.aggregator)))
        listener = stack.enter_context(listen(settings.aggregator.http_port))
        start = Started(every_zone=settings.every_zone, zones=settings.zones)
        service = Service(gateway, start, known, Recorder(record) if record else None)
        teacher = Teacher(service, store)
        results: queue.Queue[Result] = queue.Queue(_BACKLOG)

        def keep(step: Step) -> None:
            with suppress(queue.Full):
                results.put_nowait(step.result)

        service.on_step.append(keep)
        stack.enter_context(closing(Upkeep(service, store)))
        stop = threading.Event()
        loop = stack.enter_context(ThreadPoolExecutor(1)).submit(service.run, stop)
        stack.callback(stop.set)
        stack.enter_context(serving(make_api(service, teacher), listener))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        lock.announce(url)
        yield Aggregator(service, teacher, url, results, loop)
