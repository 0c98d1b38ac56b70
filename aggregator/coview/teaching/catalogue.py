"""Changes what was taught, whether or not an aggregator is running."""

from collections.abc import Collection, Sequence

from coview.teaching.listing import Listing
from coview.teaching.store import Store
from coview.teaching.transfer import unpack_examples
from coview.types.entries import Restored, Revised
from coview.types.examples import Example
from coview.types.reports import ChangeReport
from coview.types.requests import ForgetView, Rename, Resolve, Selection, pick_zone
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import ViewInfo
from coview_shared.names import EMPTY, check_name

MOST_CLASSES, MOST_EXAMPLES = 200, 20_000


def _identity(example: Example) -> object:
    return example.time, tuple(
        (view, reading.descriptor) for view, reading in sorted(example.readings.items())
    )


def _check_has_examples(label: str, known: Restored) -> None:
    if label == EMPTY and any(view.kind == "objects" for view in known.views):
        raise InputError("in an objects zone, `empty` has no examples. Run `coview teach empty`.")


class Catalogue(Listing):
    def __init__(self, store: Store) -> None:
        self._store = store

    def rename(self, request: Rename) -> ChangeReport:
        """Renaming to a class that exists merges the two."""
        zone, chosen = self._select(request)
        _check_has_examples(request.to, self._known(zone))
        self._apply(Revised(zone=zone, renamed=tuple(chosen), to=request.to))
        return ChangeReport(zone=zone, examples=chosen)

    def forget(self, request: Selection) -> ChangeReport:
        zone, chosen = self._select(request)
        self._apply(Revised(zone=zone, removed=tuple(chosen)))
        return ChangeReport(zone=zone, examples=chosen)

    def forget_view(self, request: ForgetView) -> ChangeReport:
        """Stop listing a view. Its part of each example is kept, in case it comes back."""
        zone = pick_zone(request.zone, self._zones())
        if request.view not in (views := [view.name for view in self._known(zone).views]):
            raise InputError(f"no view is named {request.view!r}. {nearest(request.view, views)}")
        self._apply(Revised(zone=zone, dropped_views=(request.view,)))
        return ChangeReport(zone=zone, examples=[])

    def import_examples(self, data: bytes, zone: str | None = None) -> ChangeReport:
        """Add an exported file's examples, except those that the zone already has."""
        given = unpack_examples(data)
        known = self._known(check_name(zone or given.zone))
        had = {_identity(example) for example in known.examples}
        lessons: dict[int, list[Example]] = {}
        for example in given.examples:
            if example.readings and _identity(example) not in had:
                lessons.setdefault(example.lesson, []).append(example)
        names = {view.name for view in known.views}
        views = [
            view.model_copy(update={"zone": known.zone})
            for view in given.views
            if view.name not in names
        ]
        added = self._add(known.zone, list(lessons.values()), views)
        return ChangeReport(zone=known.zone, examples=[example.id for example in added])

    def resolve(self, request: Resolve) -> ChangeReport:
        known = self._known(pick_zone(request.zone, self._zones()))
        doubt = next((m for m in known.memories if m.id == request.doubt and m.is_doubt), None)
        if not doubt:
            raise InputError(f"there is no doubt {request.doubt}. See `coview doubts`.")
        added: tuple[Example, ...] = ()
        if request.label:
            _check_has_examples(request.label, known)
            span = dict.fromkeys(("time", "start", "end"), doubt.time)
            example = Example.model_validate(
                {"id": 0, "lesson": 0, "label": request.label, "readings": doubt.readings} | span
            )
            added = self._add(known.zone, [[example]], known.views)
        self._apply(Revised(zone=known.zone, dismissed=(doubt.id,)))
        return ChangeReport(zone=known.zone, examples=[example.id for example in added])

    def _zones(self) -> Collection[str]:
        return self._store.zones()

    def _known(self, zone: str) -> Restored:
        return self._store.restore(zone)

    def _add(
        self, zone: str, lessons: Sequence[Sequence[Example]], views: Sequence[ViewInfo]
    ) -> tuple[Example, ...]:
        examples = [
            *self._known(zone).examples,
            *(example for lesson in lessons for example in lesson),
        ]
        if (
            len(examples) > MOST_EXAMPLES
            or len({example.label for example in examples}) > MOST_CLASSES
        ):
            raise InputError(
                f"a zone has at most {MOST_CLASSES} classes and {MOST_EXAMPLES} examples"
            )
        return self._store.add(zone, lessons, views)

    def _apply(self, change: Revised) -> None:
        self._store.revise(change)

    def _select(self, asked: Selection) -> tuple[str, list[int]]:
        everything = self.examples(asked.zone)
        if unknown := set(asked.examples) - {example.id for example in everything}:
            raise InputError(f"there is no example {min(unknown)}. See `coview examples`.")
        numbers = set(asked.examples)
        chosen = [
            e
            for e in everything
            if e.label == asked.label or e.lesson == asked.lesson or e.id in numbers
        ]
        if not chosen and asked.label:
            labels = {example.label for example in everything}
            raise InputError(f"no class is named {asked.label!r}. {nearest(asked.label, labels)}")
        if not chosen:
            raise InputError(f"there is no lesson {asked.lesson}. See `coview examples`.")
        return pick_zone(asked.zone, {e.zone for e in chosen}), [e.id for e in chosen]
