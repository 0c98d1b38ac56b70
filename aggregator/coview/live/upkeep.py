"""The slow work that must not hold up results: tuning, and saving what the stream taught."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from coview.live.service import Service
from coview.recognise.schedule import TuningSchedule
from coview.teaching.store import Store
from coview.types.entries import Tuned
from coview.types.examples import Tuning
from coview.types.moments import Step
from coview_shared.errors import InputError
from coview_shared.messages import SECOND

_SAVE_EVERY = 10 * SECOND

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, service: Service, store: Store) -> None:
        self._service, self._store = service, store
        self._worker = ThreadPoolExecutor(1, "upkeep")
        self._schedules: dict[str, TuningSchedule] = {}
        self._saved: dict[str, tuple[int, int]] = {}  # the count of recollections, and when
        self._busy: set[str] = set()
        self.problem = ""
        service.on_step.append(self._consider)

    def close(self) -> None:
        """Call it once the service has stopped."""
        self._worker.shutdown(cancel_futures=True)
        for name, zone in self._service.core.zones.items():
            if zone.knowledge.recollections:
                self._run(name, None)

    def _consider(self, step: Step) -> None:
        name, now = step.result.zone, step.moment.tick
        if name in self._busy or self._service.stopped:
            return
        known = self._service.core.zones[name].knowledge
        if name not in self._schedules:
            self._schedules[name], self._saved[name] = TuningSchedule(known), (0, now)
        job = known.tuning_job() if self._schedules[name].is_due(now) else None
        count, then = self._saved[name]
        if job or (count != known.recollections and now - then >= _SAVE_EVERY):
            self._busy.add(name)
            self._saved[name] = (known.recollections, now)
            self._worker.submit(self._run, name, job)

    def _run(self, name: str, job: Callable[[], Tuning] | None) -> None:
        try:
            tuning = job() if job else None
            with self._service.lock:
                if tuning and not self._service.stopped:
                    self._service.feed(Tuned(zone=name, tuning=tuning))
                known = self._service.core.zones[name].recall()
            self._store.remember(known)
            self.problem = ""
        except InputError as error:
            if not self.problem:
                log.error("cannot save what the stream taught: %s", error)
            self.problem = f"what the stream taught is not being saved: {error}"
        except Exception:
            log.exception("zone %s could not be tuned", name)
        finally:
            self._busy.discard(name)
