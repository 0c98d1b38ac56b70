"""Previews, thumbnails and drawn regions, for views whose nodes allow them."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from coview.live.service import Service
from coview.teaching.store import Store
from coview.types.moments import Step
from coview.types.reports import RoiReport
from coview.types.requests import DrawRoi, pick_zone
from coview.zone.core import Claim
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Learnt, Look, Preview, SetRoi

_ANSWER_WITHIN = 3.0  # seconds

log = logging.getLogger(__name__)


class Cameras:
    def __init__(self, service: Service, store: Store, megabytes: float) -> None:
        self._service, self._store, self._cap = service, store, round(megabytes * 2**20)
        self._worker = ThreadPoolExecutor(1, "thumbnails")
        self._newest: dict[str, float] = {}
        service.on_step.append(self._notice_doubts)

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def preview(self, view: str, zone: str | None = None) -> Preview:
        with self._service.lock:
            _, claim = self._claim(view, zone)
            order = (claim.session.hello.boot, Look(request=0, view=view))
            reply = self._service.ask({view: order}, _ANSWER_WITHIN).get(view)
        if not isinstance(reply, Preview) or not reply.jpeg:
            raise InputError(f"{view} sent no picture")
        return reply

    def draw(self, request: DrawRoi) -> RoiReport:
        """Unless it is confirmed, only say how many examples it would retire."""
        with self._service.lock:
            name, claim = self._claim(request.view, request.zone)
            zone = self._service.core.zones[name]
            made = sum(request.view in example.readings for example in zone.examples.values())
            same = request.roi == zone.views[request.view].roi
            retired = 0 if same else made - zone.knowledge.retired(request.view)
            if request.confirm:
                order = (
                    claim.session.hello.boot,
                    SetRoi(request=0, view=request.view, roi=request.roi),
                )
                reply = self._service.ask({request.view: order}, 5 * _ANSWER_WITHIN).get(
                    request.view
                )
                if (
                    problem := reply.problem
                    if isinstance(reply, Learnt)
                    else "its node did not confirm"
                ):
                    raise InputError(f"{request.view} kept its region: {problem}")
        return RoiReport(zone=name, view=request.view, retires=retired, applied=request.confirm)

    def picture(self, zone: str, moments: Iterable[tuple[float, Iterable[str]]]) -> None:
        """Keep a thumbnail of each moment, from the first of its views that will give one."""
        with self._service.lock:
            core = self._service.core
            orders: dict[str, tuple[int, Look]] = {}
            for time, views in moments if self._cap else ():
                for view in views:
                    claim = core.claims.get((zone, view))
                    if claim and core.zones[zone].views[view].previews and core.now < claim.until:
                        stamp = claim.session.clock.to_node(round(time * SECOND) - core.offset)
                        look = Look(request=0, view=view, stamp=max(1, stamp))
                        orders.setdefault(repr(time), (claim.session.hello.boot, look))
            replies = self._service.ask(orders, _ANSWER_WITHIN)
        pictures = {
            float(time): r.jpeg for time, r in replies.items() if isinstance(r, Preview) and r.jpeg
        }
        try:
            self._store.add_thumbnails(zone, pictures, self._cap)
        except InputError as error:
            log.warning("thumbnails were not kept: %s", error)

    def _notice_doubts(self, step: Step) -> None:
        zone = step.result.zone
        newest = self._newest.setdefault(zone, step.result.time - 1)
        doubts = self._service.core.zones[zone].knowledge.doubts.values()
        if (
            new := [(d.time, list(d.readings)) for d in doubts if d.time > newest]
        ) and not self._service.stopped:
            self._newest[zone] = max(new)[0]
            self._worker.submit(self.picture, zone, new)

    def _claim(self, view: str, asked: str | None) -> tuple[str, Claim]:
        zone = self._service.core.zones[pick_zone(asked, self._service.core.zones)]
        if view not in zone.views:
            raise InputError(f"no view is named {view!r}. {nearest(view, zone.views)}")
        if not (claim := self._service.core.claims.get((zone.name, view))):
            raise InputError(f"{view}'s node is not connected")
        if not zone.views[view].previews:
            raise InputError(
                f"{view} sends no pictures. For a camera, set node.previews=true on its node."
            )
        return zone.name, claim
