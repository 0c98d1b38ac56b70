"""Previews, thumbnails and drawn regions, for views whose nodes allow them."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from coview.live.kept_lessons import KeptLessons
from coview.live.mailbox import Stopping
from coview.live.service import Service
from coview.teaching.store import Store
from coview.types.moments import Step
from coview.types.reports import RoiReport
from coview.types.requests import DrawRoi, pick_zone
from coview.zone.zone import Zone
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Learnt, Look, Preview, SetRoi, ViewInfo

_ANSWER_WITHIN = 3.0  # seconds

Moments = Iterable[tuple[float, Iterable[str]]]  # each with the views that saw it

log = logging.getLogger(__name__)


class Cameras:
    def __init__(self, service: Service, store: Store, megabytes: float, kept: KeptLessons) -> None:
        self._kept = kept
        self._service, self._store, self._cap = service, store, round(megabytes * 2**20)
        self._worker = ThreadPoolExecutor(1, "thumbnails")
        self._newest: dict[str, float] = {}

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def preview(self, view: str, zone: str | None = None) -> Preview:
        boot, _ = self._service.call(lambda: self._find(view, zone))
        order = (boot, Look(request=0, view=view))
        reply = self._service.orders.ask({view: order}, _ANSWER_WITHIN).get(view)
        if not isinstance(reply, Preview) or not reply.jpeg:
            raise InputError(f"{view} sent no picture")
        return reply

    def draw(self, request: DrawRoi) -> RoiReport:
        """Unless it is confirmed, only say how many examples it would retire."""
        name = request.view
        boot, view = self._service.call(lambda: self._find(name, request.zone))
        retires = 0 if request.roi == view.roi else self._kept.without_footage(boot, view)
        if request.confirm:
            order = (boot, SetRoi(request=0, view=name, roi=request.roi))
            reply = self._service.orders.ask({name: order}, 5 * _ANSWER_WITHIN).get(name)
            problem = reply.problem if isinstance(reply, Learnt) else "its node did not confirm"
            if problem:
                raise InputError(f"{name} kept its region: {problem}")
        return RoiReport(zone=view.zone, view=name, retires=retires, applied=request.confirm)

    def picture(self, zone: str, moments: Moments) -> None:
        """Keep a thumbnail of each moment, from the first of its views that will give one."""
        try:
            orders = self._service.call(lambda: self._looks(zone, moments)) if self._cap else {}
            replies = self._service.orders.ask(orders, _ANSWER_WITHIN)
            pictures = {
                float(t): r.jpeg for t, r in replies.items() if isinstance(r, Preview) and r.jpeg
            }
            if pictures:
                self._store.add_thumbnails(zone, pictures, self._cap)
        except Stopping:
            pass
        except InputError as error:
            log.warning("thumbnails were not kept: %s", error)
        except Exception:
            log.exception("thumbnails were not kept")

    def notice_doubts(self, zone: Zone, step: Step) -> None:
        """On the zone's thread."""
        newest = self._newest.setdefault(zone.name, step.result.time - 1)
        doubts = zone.experience.doubts.values()
        if new := [(d.time, list(d.readings)) for d in doubts if d.time > newest]:
            self._newest[zone.name] = max(new)[0]
            self._worker.submit(self.picture, zone.name, new)

    def _looks(self, zone: str, moments: Moments) -> dict[str, tuple[int, Look]]:
        ingest, orders = self._service.ingest, dict[str, tuple[int, Look]]()
        for time, views in moments:
            for view in views:
                claim = ingest.claims.of(zone, view)
                if claim and ingest.places[zone].views[view].previews and ingest.now < claim.until:
                    stamp = claim.session.clock.to_node(round(time * SECOND) - ingest.offset)
                    look = Look(request=0, view=view, stamp=max(1, stamp))
                    orders.setdefault(repr(time), (claim.session.hello.boot, look))
        return orders

    def _find(self, view: str, asked: str | None) -> tuple[int, ViewInfo]:
        """With its node's boot id."""
        ingest = self._service.ingest
        zone = ingest.places[pick_zone(asked, ingest.places)]
        if view not in zone.views:
            raise InputError(f"no view is named {view!r}. {nearest(view, zone.views)}")
        if not (claim := ingest.claims.of(zone.name, view)):
            raise InputError(f"{view}'s node is not connected")
        if not zone.views[view].previews:
            raise InputError(
                f"{view} sends no pictures. For a camera, set node.previews=true on its node."
            )
        return claim.session.hello.boot, zone.views[view]
