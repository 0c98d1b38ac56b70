"""The slow work that must not hold up results: tuning, and saving what the stream taught."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from coview.live.zones import LiveZones
from coview.teaching.ledger import Ledger
from coview.types.entries import Tuned
from coview.types.examples import Tuning
from coview.types.moments import Step
from coview.zone.zone import Zone
from coview_shared.errors import InputError
from coview_shared.messages import SECOND

_SAVE_EVERY = 10 * SECOND

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, zones: LiveZones, ledger: Ledger) -> None:
        self._zones, self._ledger = zones, ledger
        self._worker = ThreadPoolExecutor(1, "upkeep")
        self._saved: dict[str, tuple[int, int]] = {}  # the zone's revision, and when
        self._busy: set[str] = set()
        self.problem = ""

    def consider(self, zone: Zone, step: Step) -> None:
        """On the zone's thread."""
        name, now = zone.name, step.moment.tick
        if name in self._busy:
            return
        job = zone.tuning_job() if zone.is_due_for_tuning(now) else None
        revision, then = self._saved.setdefault(name, (zone.revision, now))
        if job or (revision != zone.revision and now - then >= _SAVE_EVERY):
            self._busy.add(name)
            self._saved[name] = (zone.revision, now)
            self._worker.submit(self._run, name, job)

    def close(self) -> None:
        """Call it once the service has stopped, and its zones have caught up."""
        self._worker.shutdown(cancel_futures=True)
        for name in self._zones.names():
            if name in self._saved and self._zones.ask(name, self._is_unsaved):
                self._run(name, None)

    def _is_unsaved(self, zone: Zone) -> bool:
        return zone.name in self._busy or zone.revision != self._saved[zone.name][0]

    def _run(self, name: str, job: Callable[[], Tuning] | None) -> None:
        try:
            if job:
                self._zones.revise(Tuned(zone=name, tuning=job()))
            self._ledger.remember(name)
            self.problem = ""
        except InputError as error:
            if not self.problem:
                log.error("cannot save what the stream taught: %s", error)
            self.problem = f"what the stream taught is not being saved: {error}"
            self._saved[name] = (-1, self._saved[name][1])
        except Exception:
            log.exception("zone %s could not be tuned", name)
        finally:
            self._busy.discard(name)
