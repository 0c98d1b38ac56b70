"""Asks nodes for previews and thumbnails, and has them keep what doubts and visits showed."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from coview.fleet.lesson_orders import ConnectedView
from coview.runtime.call_queue import Stopping
from coview.runtime.service import Service
from coview.runtime.zone_handle import ZoneHandle
from coview.teaching.store import Store
from coview.types.examples import Example
from coview.types.moments import SampledVisit, Step
from coview.types.requests import pick_zone
from coview.types.results import Visit
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Hold, Look, Preview, Snap, ViewInfo
from coview_shared.things import Thing

_ANSWER_WITHIN = 3.0  # seconds

Moments = Iterable[tuple[float, Iterable[str]]]  # each with the views that saw it

log = logging.getLogger(__name__)


class Pictures:
    def __init__(self, service: Service, store: Store, megabytes: float) -> None:
        self._service, self._store, self._cap = service, store, round(megabytes * 2**20)
        self._worker = ThreadPoolExecutor(1, "thumbnails")
        self._newest: dict[str, float] = {}

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def camera(self, view: str, zone: str | None) -> ConnectedView:
        """Raises unless its node allows previews."""
        return self._service.call(lambda: self._find(view, zone))

    def preview(self, view: str, zone: str | None = None) -> Preview:
        order = (self.camera(view, zone).boot, Look(request=0, view=view))
        reply = self._service.orders.ask({view: order}, _ANSWER_WITHIN).get(view)
        if not isinstance(reply, Preview) or not reply.jpeg:
            raise InputError(f"{view} sent no picture")
        return reply

    def keep(self, zone: str, moments: Moments) -> None:
        """Keep a thumbnail of each moment, from the first of its views that will give one."""

        def fetch() -> dict[float, bytes]:
            orders = self._service.call(lambda: self._looks(zone, moments))
            replies = self._service.orders.ask(orders, _ANSWER_WITHIN)
            return {float(time): getattr(reply, "jpeg", b"") for time, reply in replies.items()}

        self._store_thumbnails(zone, fetch)

    def notice_doubts(self, zone: ZoneHandle, step: Step, _: Sequence[SampledVisit]) -> None:
        newest = self._newest.setdefault(zone.name, step.result.time - 1)
        if new := [(time, views) for time, views in zone.digest.doubts if time > newest]:
            self._newest[zone.name] = max(new)[0]
            self._service.send_soon(partial(self._holds, zone.name, new, {}, doubt=True))
            self._worker.submit(self.keep, zone.name, new)

    def snap(self, sightings: Sequence[SampledVisit]) -> None:
        """Have every camera's node keep its picture of these visits. It waits for nothing."""
        for sighting in sightings:
            self._service.send_soon(partial(self._snaps, sighting))

    def of_visit(self, visit: Visit, view: str) -> bytes:
        """Nothing if its node is away, or has none."""
        reached = self._service.call(lambda: self._reach(visit.zone, view, visit.end))
        if not (reached and reached[1].album):
            return b""
        order = (reached[0], Look(request=0, view=view, key=_key(visit)))
        return getattr(
            self._service.orders.ask({view: order}, _ANSWER_WITHIN).get(view), "jpeg", b""
        )

    def at(self, zone: str, view: str, time: float) -> bytes:
        """A thumbnail from the last minute. Nothing if its node is away, or has none."""
        orders = self._service.call(lambda: self._looks(zone, [(time, [view])]))
        replies = self._service.orders.ask(orders, _ANSWER_WITHIN)
        return getattr(replies.get(repr(time)), "jpeg", b"")

    def when_snapped(self, visit: Visit, cameras: Sequence[str]) -> bytes:
        """The picture of a visit that has just ended, from a camera that saw it if there is one."""
        views = sorted(cameras, key=lambda view: view not in visit.views)
        return next(filter(None, (self.of_visit(visit, view) for view in views)), b"")

    def from_visit(self, visit: Visit, example: Example) -> None:
        """Give its example its picture."""

        def fetch() -> dict[float, bytes]:
            jpeg = next(filter(None, (self.of_visit(visit, view) for view in visit.views)), b"")
            return {example.time: jpeg}

        self._store_thumbnails(visit.zone, fetch)

    def _store_thumbnails(self, zone: str, fetch: Callable[[], Mapping[float, bytes]]) -> None:
        try:
            if self._cap and (pictures := {time: jpeg for time, jpeg in fetch().items() if jpeg}):
                self._store.add_thumbnails(zone, pictures, self._cap)
        except Stopping:
            pass
        except InputError as error:
            log.warning("thumbnails were not kept: %s", error)
        except Exception:
            log.exception("thumbnails were not kept")

    def _snaps(self, sighting: SampledVisit) -> Iterator[tuple[int, Snap | Hold]]:
        visit, sample, things = sighting.visit, sighting.sample, dict(sighting.among_others)
        time = sample.time if sample else visit.end
        for name in self._service.ingest.feeds[visit.zone].views:
            if (reached := self._reach(visit.zone, name, time)) and reached[1].album:
                (boot, _, stamp), box = reached, things[name].box if name in things else None
                yield boot, Snap(request=0, view=name, stamp=stamp, key=_key(visit), box=box)
        if sample:
            yield from self._holds(visit.zone, [(time, sample.readings)], things)

    def _holds(
        self, zone: str, moments: Moments, things: Mapping[str, Thing], doubt: bool = False
    ) -> Iterator[tuple[int, Hold]]:
        """Their frames stay on the nodes, whether or not those allow previews."""
        for time, views in moments:
            for boot, view, stamp in filter(None, (self._reach(zone, v, time) for v in views)):
                if view.holds:
                    name, key = view.name, round(time * SECOND)
                    aim = things[name].centre if name in things else None
                    order = Hold(request=0, view=name, stamp=stamp, key=key, doubt=doubt, aim=aim)
                    yield boot, order

    def _looks(self, zone: str, moments: Moments) -> dict[str, tuple[int, Look]]:
        orders: dict[str, tuple[int, Look]] = {}
        for time, views in moments:
            for boot, view, stamp in filter(None, (self._reach(zone, v, time) for v in views)):
                if view.previews:
                    look = Look(request=0, view=view.name, stamp=stamp)
                    orders.setdefault(repr(time), (boot, look))
        return orders

    def _reach(self, zone: str, name: str, time: float) -> tuple[int, ViewInfo, int] | None:
        """If its node is there: its boot id, and that time on its clock."""
        ingest = self._service.ingest
        claim = ingest.claims.of(zone, name)
        if not (claim and claim.session.clock.ready and claim.session.is_there(ingest.now)):
            return None
        view = ingest.feeds[zone].views[name]
        stamp = max(1, claim.session.clock.to_node(round(time * SECOND) - ingest.offset))
        return claim.session.hello.boot, view, stamp

    def _find(self, view: str, asked: str | None) -> ConnectedView:
        ingest = self._service.ingest
        zone = ingest.feeds[pick_zone(asked, self._service.zone_names())]
        if view not in zone.views:
            raise InputError(f"no view is named {view!r}. {nearest(view, zone.views)}")
        if not (claim := ingest.claims.of(zone.name, view)):
            raise InputError(f"{view}'s node is not connected")
        if not zone.views[view].previews:
            raise InputError(f"{view} sends no pictures. Set node.previews=true on its node.")
        return ConnectedView(claim.session.hello.boot, zone.views[view])


def _key(visit: Visit) -> int:
    """Its start in microseconds, with the last digits of its id, since two may start together."""
    return int(visit.start * 1000) * 1000 + visit.id % 1000
