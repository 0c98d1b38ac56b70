"""The one thread that owns a zone. Others tell it things, or ask it for them."""

import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from coview.types.entries import Restored
from coview.types.inputs import Input, Joined, Opened, Tick
from coview.types.moments import Step
from coview.types.results import Result
from coview.zone.lessons import Lesson
from coview.zone.summary import Summary
from coview.zone.zone import Zone
from coview_shared.errors import InputError

PATIENCE = 60.0  # seconds, after which a zone counts as stuck
_LONGEST_REST = 30.0  # seconds between restarts, for a fault that keeps coming back
_REPORTED_FOR = 600.0  # seconds

Answer = TypeVar("Answer")
Listener = Callable[[Zone, Step], None]

log = logging.getLogger(__name__)


class ZoneThread:
    """`summary` and `result` may be read from any thread. Listeners run on this one."""

    def __init__(
        self, opened: Opened, stored: Callable[[str], Restored], listeners: Sequence[Listener]
    ) -> None:
        self.name, self._stored, self._listeners = opened.zone, stored, listeners
        self._zone = Zone(*opened)
        self._thread = ThreadPoolExecutor(1, f"zone-{opened.zone}")
        self._told: deque[float] = deque()  # when each input that still waits came
        self._lessons: dict[Lesson, Future[None]] = {}
        self._summarised = self._zone.revision
        self._fault, self._faulted, self._rest = "", -_REPORTED_FOR, 0.0
        self.summary = Summary.of(self._zone)
        self.result: Result | None = None

    @property
    def behind(self) -> float:
        """Seconds for which the oldest input has waited."""
        return time.monotonic() - next(iter(self._told.copy()), time.monotonic())

    @property
    def problem(self) -> str:
        return self._fault if time.monotonic() - self._faulted < _REPORTED_FOR else ""

    def tell(self, given: Input) -> None:
        self._told.append(time.monotonic())
        self._thread.submit(self._take, given)

    def submit(self, question: Callable[[Zone], Answer]) -> Future[Answer]:
        """It is asked after all that the zone has been told so far."""
        return self._thread.submit(lambda: question(self._zone))

    def ask(self, question: Callable[[Zone], Answer]) -> Answer:
        try:
            return self.submit(question).result(PATIENCE)
        except TimeoutError:
            raise InputError(f"zone {self.name} has not answered for {PATIENCE:g} s") from None

    def catch_up(self) -> None:
        """Wait until it has taken all that it was told, unless it is stuck."""
        wait([self.submit(lambda _: None)], PATIENCE)

    def collect(self, lesson: Lesson, seconds: float) -> None:
        """Offer it the zone's moments until it is complete, or for this long."""
        done: Future[None] = Future()

        def begin(zone: Zone) -> None:
            self._lessons[lesson] = done
            zone.lessons.begin(lesson)
            self._hand_back(lesson.completed or 0)

        def end(zone: Zone) -> None:
            self._lessons.pop(lesson, None)
            zone.lessons.end(lesson)

        self.ask(begin)
        try:
            done.result(seconds)
        except TimeoutError:
            self.ask(end)

    def abandon_lessons(self, cause: str) -> None:
        self.submit(lambda _: self._abandon(cause))

    def close(self) -> None:
        self._thread.shutdown()

    def _take(self, given: Input) -> None:
        try:
            if isinstance(given, Tick) and time.monotonic() < self._faulted + self._rest:
                return
            step = self._zone.take(given)
            self._publish()
            if step:
                self._hand_back(step.moment.tick)
                for listener in self._listeners:
                    listener(self._zone, step)
        except Exception as error:
            log.exception("zone %s failed, and restarts from its store", self.name)
            self._restart(error)
        finally:
            self._told.popleft()

    def _publish(self) -> None:
        if self._summarised != self._zone.revision:
            self._summarised, self.summary = self._zone.revision, Summary.of(self._zone)
        self.result = self._zone.result

    def _hand_back(self, tick: int) -> None:
        for lesson in self._zone.lessons.take_completed(tick):
            self._lessons.pop(lesson).set_result(None)

    def _abandon(self, cause: str) -> None:
        while self._lessons:
            lesson, done = self._lessons.popitem()
            self._zone.lessons.end(lesson)
            done.set_exception(InputError(f"nothing was taught: {cause}"))

    def _restart(self, error: Exception) -> None:
        """It goes on at once, unless it has only just restarted."""
        again = time.monotonic() - self._faulted < 2 * _LONGEST_REST
        self._rest = min(2 * self._rest + 1, _LONGEST_REST) if again else 0
        self._fault = f"zone {self.name} restarted after a fault ({error!r:.200}). See the log."
        self._abandon("the zone restarted after a fault. Try again.")
        try:
            zone = Zone(self.name, self._zone.settings, self._zone.last_visit)
            for view in self._zone.views.values():
                zone.take(Joined(self.name, view, afresh=True))
            zone.take(self._stored(self.name))
            self._zone, self._summarised = zone, -1
            self._publish()
        except Exception:
            log.exception("zone %s could not be read from its store", self.name)
        self._faulted = time.monotonic()
