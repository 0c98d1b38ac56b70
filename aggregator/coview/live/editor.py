"""Changes a running aggregator's knowledge, and can take the changes back."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import groupby

from coview.live.service import Service
from coview.teaching.catalogue import Catalogue
from coview.teaching.store import Store
from coview.types.entries import Restored, Revised
from coview.types.examples import Example, Memory
from coview.types.reports import ChangeReport
from coview.types.requests import Resolve, SetKind, pick_zone
from coview_shared.errors import InputError, ProtocolError
from coview_shared.messages import ViewInfo
from coview_shared.settings import Settings

_UNDO_DEPTH = 20


class Editor(Catalogue):
    """Every change reaches the store first, and the core only once it is safe there."""

    def __init__(self, service: Service, store: Store, settings: Settings) -> None:
        super().__init__(store)
        self._service, self._settings = service, settings
        self._changing = threading.RLock()  # keeps store and core in the same order
        self._undo: deque[tuple[str, str, Callable[[], object]]] = deque(maxlen=_UNDO_DEPTH)
        self._renumbered: dict[int, int] = {}  # examples that an undo brought back

    @property
    def undoable(self) -> str:
        return next((what for what, *_ in reversed(self._undo.copy())), "")

    def undo(self) -> ChangeReport:
        """Take back the last teaching, renaming or forgetting of this run."""
        with self._changing:
            if not self._undo:
                raise InputError("there is nothing to undo")
            before, (_, zone, take_back) = self._undo.copy(), self._undo[-1]
            take_back()
            before.pop()
            self._undo = before
        return ChangeReport(zone=zone, examples=[])

    def resolve(self, request: Resolve) -> ChangeReport:
        """Undoing a label also puts its doubt back."""
        with self._changing:
            memories = self._known(pick_zone(request.zone, self._zones())).memories
            report = super().resolve(request)
            if report.examples:
                what, zone, remove = self._undo.pop()
                doubts = tuple(memory for memory in memories if memory.id == request.doubt)
                self._undo.append((what, zone, partial(self._reopen, zone, doubts, remove)))
        return report

    def set_kind(self, request: SetKind) -> ChangeReport:
        """Examples of the other kind are kept, and left out."""
        configured = self._settings.zone(request.zone)
        if "kind" in configured.model_fields_set and configured.kind != request.kind:
            raise InputError(
                f"the aggregator's settings make {request.zone} a zone of {configured.kind}"
            )
        self._known(request.zone)
        self._apply(Revised(zone=request.zone, kind=request.kind))
        return ChangeReport(zone=request.zone, examples=[])

    def _zones(self) -> Collection[str]:
        with self._service.lock:
            return list(self._service.core.zones)

    def _known(self, zone: str) -> Restored:
        with self._service.lock:
            try:
                return self._service.core.zone(zone).recall()
            except ProtocolError as error:
                raise InputError(str(error)) from None

    def _add(
        self, zone: str, lessons: Sequence[Sequence[Example]], views: Sequence[ViewInfo]
    ) -> tuple[Example, ...]:
        with self._changing:
            added = super()._add(zone, lessons, views)
            with self._service.lock:
                self._service.feed(Revised(zone=zone, added=added))
            if added:
                self._undo.append(
                    (f"teaching {_classes(added)}", zone, partial(self._remove, zone, added))
                )
        return added

    def _apply(self, change: Revised) -> None:
        with self._changing:
            zone, keys = change.zone, {*change.removed, *change.renamed}
            old = [example for example in self._known(zone).examples if example.id in keys]
            pictures = self._pictures(zone, old) if change.removed else {}
            super()._apply(change)
            with self._service.lock:
                self._service.feed(change)
            if change.removed:
                self._undo.append(
                    (
                        f"forgetting {_classes(old)}",
                        zone,
                        partial(self._bring_back, zone, old, pictures),
                    )
                )
            elif change.renamed:
                self._undo.append(
                    (f"renaming {_classes(old)}", zone, partial(self._name_back, zone, old))
                )

    def _remove(self, zone: str, examples: Sequence[Example]) -> None:
        self._apply(Revised(zone=zone, removed=tuple(map(self._number, examples))))

    def _bring_back(
        self, zone: str, examples: Sequence[Example], pictures: dict[float, bytes]
    ) -> None:
        lessons = [list(group) for _, group in groupby(examples, lambda example: example.lesson)]
        added = self._add(zone, lessons, ())
        self._renumbered |= {old.id: new.id for old, new in zip(examples, added, strict=True)}
        self._put_back(zone, pictures)

    def _reopen(self, zone: str, doubts: tuple[Memory, ...], remove: Callable[[], object]) -> None:
        pictures = self._pictures(zone, doubts)
        remove()
        self._apply(Revised(zone=zone, reopened=doubts))
        self._put_back(zone, pictures)

    def _pictures(self, zone: str, moments: Sequence[Example | Memory]) -> dict[float, bytes]:
        return {m.time: jpeg for m in moments if (jpeg := self._store.thumbnail(zone, m.time))}

    def _put_back(self, zone: str, pictures: dict[float, bytes]) -> None:
        self._store.add_thumbnails(
            zone, pictures, round(self._settings.aggregator.thumbnails_mb * 2**20)
        )

    def _name_back(self, zone: str, examples: Sequence[Example]) -> None:
        for label in {example.label for example in examples}:
            keys = tuple(self._number(example) for example in examples if example.label == label)
            self._apply(Revised(zone=zone, renamed=keys, to=label))

    def _number(self, example: Example) -> int:
        number = example.id
        while number in self._renumbered:
            number = self._renumbered[number]
        return number


def _classes(examples: Sequence[Example]) -> str:
    labels = {example.label for example in examples}
    return min(labels) if len(labels) == 1 else f"{len(labels)} classes"
