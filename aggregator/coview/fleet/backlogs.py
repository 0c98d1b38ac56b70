"""Fetches what nodes kept during an outage, a page at a time, and lets them drop the rest."""

import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

from coview.runtime.service import Service
from coview.types.backlogs import Backlogged
from coview_shared.errors import InputError
from coview_shared.messages import LARGEST_PAGE, SECOND, Recall, Recalled, Release, ViewInfo

_ANSWER_WITHIN = 10.0  # seconds
_SMALLEST_PAGE = 300  # bytes; about one observation
_QUEUEING = 0.05  # seconds for which a page may hold up a live observation; a quarter of a deadline
_FASTEST = 500_000  # bytes a second; a third of what a node may send


class Keeper(NamedTuple):
    """A view whose node is there."""

    boot: int
    view: ViewInfo
    clock: tuple[int, int]  # one instant, on its node's clock and in Unix time
    trip: float  # seconds, of the quickest round trip


class Backlogs:
    def __init__(self, service: Service) -> None:
        self._service = service

    def keepers(self) -> dict[str, dict[str, Keeper | None]]:
        """By zone and view. None is one that keeps a backlog, and is away."""
        return self._service.call(self._keepers)

    def release(self, keeper: Keeper, start: float, end: float) -> None:
        name, span = keeper.view.name, _in_microseconds(start, end)
        order = Release(request=0, view=name, clock=keeper.clock, start=span[0], end=span[1])
        self._service.send_soon(lambda: [(keeper.boot, order)])

    def recall(
        self, keeper: Keeper, start: float, end: float, stop: threading.Event
    ) -> Iterator[Backlogged]:
        """Pages grow until they begin to queue on the link, which is left free half of the time."""
        (since, until), size = _in_microseconds(start, end), _SMALLEST_PAGE
        while True:
            began = time.monotonic()
            page = self._page(keeper, since, until, size, stop)
            if not (found := [each for each in page.observations if since <= each[0] <= until]):
                return
            queued = time.monotonic() - began - keeper.trip
            view = page.view or keeper.view
            view = view.model_copy(update=keeper.view.model_dump(include={"name", "zone", "lines"}))
            yield from (Backlogged(when, view, message) for when, message in found)
            stop.wait(began + max(keeper.trip + 2 * queued, size / _FASTEST) - time.monotonic())
            since, size = found[-1][0] + 1, size + size // 4 if queued < _QUEUEING else size // 2
            size = min(max(size, _SMALLEST_PAGE), LARGEST_PAGE)

    def _page(
        self, keeper: Keeper, start: int, end: int, size: int, stop: threading.Event
    ) -> Recalled:
        name = keeper.view.name
        order = Recall(
            request=0,
            view=name,
            clock=keeper.clock,
            start=start,
            end=end,
            size=size,
            fingerprint=keeper.view.fingerprint,
        )
        asked = {name: (keeper.boot, order)}
        reply = self._service.orders.ask(asked, _ANSWER_WITHIN, lambda: not stop.is_set()).get(name)
        if not isinstance(reply, Recalled):
            raise InputError(f"the node of {name} did not answer")
        if reply.problem:
            raise InputError(f"{name}: {reply.problem}")
        return reply

    def _keepers(self) -> dict[str, dict[str, Keeper | None]]:
        return {
            zone: {
                n: k for n, view in feed.views.items() if (k := self._keeper(view)) or view.backlog
            }
            for zone, feed in self._service.ingest.feeds.items()
        }

    def _keeper(self, view: ViewInfo) -> Keeper | None:
        ingest = self._service.ingest
        claim = ingest.claims.of(view.zone, view.name)
        if not (claim and claim.session.clock.ready and claim.session.is_there(ingest.now)):
            return None
        fit = claim.session.clock
        clock = max(0, fit.to_node(ingest.now)), ingest.now + ingest.offset
        return Keeper(claim.session.hello.boot, view, clock, fit.trip / SECOND)


def _in_microseconds(start: float, end: float) -> tuple[int, int]:
    return max(0, round(start * SECOND)), max(0, round(end * SECOND))
