"""Puts a live aggregator together, and takes it apart again."""

import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from coview.live.archive import Archive
from coview.live.cameras import Cameras
from coview.live.gateway import Gateway
from coview.live.keyring import Keyring
from coview.live.ports import Ports
from coview.live.service import Service
from coview.live.teacher import Teacher
from coview.live.upkeep import Upkeep
from coview.outputs import history
from coview.outputs.broadcast import Broadcast
from coview.outputs.mqtt import Mqtt
from coview.teaching.home import HomeLock
from coview.teaching.store import FILE_NAME, Store
from coview.types.entries import Started
from coview.types.moments import Step
from coview.types.results import Result
from coview.web.access import Access
from coview.web.api import make_api
from coview.web.live_routes import add_live_routes
from coview.web.server import listen, serving
from coview_shared.names import EMPTY
from coview_shared.recording import Recorder
from coview_shared.settings import Settings

_BACKLOG = 10_000  # results that wait for a slow reader; beyond it, new ones are dropped


@dataclass(frozen=True)
class Aggregator:
    service: Service
    teacher: Teacher
    access: Access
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
    home, own = settings.home, settings.aggregator
    with ExitStack() as stack:
        lock = stack.enter_context(HomeLock(home))
        store = stack.enter_context(closing(Store(home / FILE_NAME)))
        known = [store.restore(zone) for zone in store.zones()]
        keyring = Keyring(home) if own.needs_keys else None
        ports = stack.enter_context(closing(Ports(own, keyring)))
        listener = stack.enter_context(listen(own.http_host, own.http_port))
        access = Access.of(own, listener.getsockname()[1], home)
        service = Service(
            Gateway(ports, keyring),
            _start(settings, store),
            known,
            Recorder(record) if record else None,
        )
        upkeep = stack.enter_context(closing(Upkeep(service, store)))
        cameras = stack.enter_context(closing(Cameras(service, store, own.thumbnails_mb)))
        archive = Archive(service, home / "recordings", own.recordings_mb)
        teacher = Teacher(service, store, settings, cameras, archive)
        if own.record:
            archive.start()

        results: queue.Queue[Result] = queue.Queue(_BACKLOG)
        broadcast, changes = (
            Broadcast(),
            stack.enter_context(closing(history.History(home / history.FILE_NAME))),
        )
        outputs: list[Callable[[Result], None]] = [ports.publish, broadcast.put, changes.put]
        troubled: list[Any] = [service.writer, upkeep, changes]
        if settings.mqtt.host:
            mqtt = stack.enter_context(
                closing(Mqtt(settings.mqtt, own.name, partial(_labels, service)))
            )
            outputs.append(mqtt.put)
            troubled.append(mqtt)

        def hand_on(step: Step) -> None:
            for output in outputs:
                output(step.result)
            with suppress(queue.Full):
                results.put_nowait(step.result)

        def facts() -> dict[str, Any]:
            return {
                "refused": service.refused,
                "refusal": service.refusal,
                "problems": [part.problem for part in troubled if part.problem],
                "node_port": ports.node_port,
                "needs_keys": own.needs_keys,
                "recording": archive.wanted,
                "undo": teacher.undoable,
            }

        service.on_step.append(hand_on)
        api = make_api(service, teacher, broadcast, facts, access.token, access.names)
        add_live_routes(api, teacher, cameras, archive, store, home / history.FILE_NAME)
        stack.enter_context(serving(api, listener, broadcast))
        stop = threading.Event()
        loop = stack.enter_context(ThreadPoolExecutor(1)).submit(service.run, stop)
        stack.callback(stop.set)
        lock.announce(access.url)
        yield Aggregator(service, teacher, access, results, loop)


def _start(settings: Settings, store: Store) -> Started:
    """A kind that was chosen in the console holds unless the settings give one."""
    zones = dict(settings.zones)
    for name, kind in store.kinds().items():
        if "kind" not in settings.zone(name).model_fields_set:
            zones[name] = settings.zone(name).model_copy(update={"kind": kind})
    return Started(every_zone=settings.every_zone, zones=zones, staggered=True)


def _labels(service: Service, name: str) -> set[str]:
    with service.lock:
        zone = service.core.zones[name]
        taught = {example.label for example in zone.examples.values() if not example.blocked}
        return taught | ({EMPTY} if zone.settings.kind == "objects" else set())
