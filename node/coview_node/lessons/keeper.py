"""Carries out the aggregator's orders about lessons, on a thread of its own, as they are slow."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from coview_node.lessons.again import describe_again
from coview_node.lessons.footage import Footage
from coview_node.lessons.shelf import Shelf
from coview_node.views.view import View
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Describe, Described, Keep, Kept, Tidy, ViewInfo

_NO_EMPTY_SCENE = "it needs the empty scene. Clear it, and run `coview teach empty`."

log = logging.getLogger(__name__)


class Keeper:
    """Its methods belong to one thread."""

    def __init__(self, shelf: Shelf, make_view: Callable[[str], View]) -> None:
        """`make_view` gives a view like the running one of that name, with nothing saved."""
        self._shelf, self._make_view = shelf, make_view
        self._worker = ThreadPoolExecutor(1, "lessons")
        self._replies: list[Future[Kept | Described]] = []
        self._unused: View | None = None  # kept from order to order, as its model is slow to load
        self._worker.submit(shelf.make_room)  # its limit may have been lowered, even to nothing

    @property
    def busy(self) -> bool:
        return bool(self._replies)

    def take(
        self, order: Keep | Tidy | Describe, boot: int, view: ViewInfo, footage: Footage
    ) -> None:
        self._replies.append(self._worker.submit(self._carry_out, order, boot, view, footage))

    def replies(self) -> list[Kept | Described]:
        done = [reply for reply in self._replies if reply.done()]
        self._replies = [reply for reply in self._replies if reply not in done]
        return [reply.result() for reply in done]

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _carry_out(
        self, order: Keep | Tidy | Describe, boot: int, view: ViewInfo, footage: Footage
    ) -> Kept | Described:
        reply = (Described if isinstance(order, Describe) else Kept)(
            boot=boot, request=order.request
        )
        try:
            match order:
                case Keep():
                    self._keep(order, view, footage)
                    return reply
                case Tidy():
                    return reply.model_copy(update={"lessons": self._tidy(order, view)})
                case Describe():
                    return reply.model_copy(
                        update={"readings": self._describe(order, view, footage)}
                    )
        except Exception as error:  # a descriptor may raise anything, and the node must go on
            if not isinstance(error, InputError | OSError):
                log.exception("view %s failed on a kept lesson", view.name)
            cause = getattr(error, "strerror", None) or str(error)
            return reply.model_copy(update={"problem": cause[:500]})

    def _keep(self, order: Keep, view: ViewInfo, footage: Footage) -> None:
        if not (clip := footage.cut(order.start / SECOND, order.end / SECOND)):
            raise InputError("it has nothing from that time")
        self._shelf.put(view.zone, view.name, order.lesson, clip)

    def _tidy(self, order: Tidy, view: ViewInfo) -> tuple[int, ...]:
        self._unused = None
        self._shelf.discard(view.zone, view.name, order.discard)
        return tuple(clip.lesson for clip in self._shelf.listed(view.zone, view.name))

    def _describe(
        self, order: Describe, view: ViewInfo, footage: Footage
    ) -> tuple[tuple[int, bytes, bytes] | None, ...]:
        clip = self._shelf.get(view.zone, view.name, order.lesson)
        if view.background != "none" and not clip.empty:  # it was taught with the whole frame
            if view.background == "guess" or not footage.empty:
                raise InputError(_NO_EMPTY_SCENE)
            clip = clip.model_copy(update={"empty": footage.empty})
        made = self._unused and (self._unused.info.name, self._unused.info.fingerprint)
        if not self._unused or made != (view.name, view.fingerprint):
            self._unused = self._make_view(view.name)
        if self._unused.info.fingerprint != order.fingerprint:
            raise InputError("its settings have changed again")
        found = describe_again(self._unused, clip, [time / 1000 for time in order.times])
        return tuple((o.flags, o.hints, o.descriptor) if o else None for o in found)
