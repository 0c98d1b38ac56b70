"""Lists, renames and forgets what was taught, whether or not an aggregator is running."""

from collections import Counter
from collections.abc import Collection, Sequence

from coview.examples import Example
from coview.reports import ChangeReport, ClassReport, DoubtReport, ExampleReport
from coview.requests import ForgetView, Rename, Resolve, Selection
from coview.store import Store
from coview.stream.entries import Restored, Revised
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.messages import ViewInfo
from coview_shared.names import EMPTY


def pick_zone(asked: str | None, zones: Collection[str]) -> str:
    if not zones:
        raise InputError(
            "there is no zone yet. Start a node, for example with `coview up cam=camera:0`."
        )
    if asked is None and len(zones) > 1:
        raise InputError(
            f"there are several zones; give --zone. Choose from: {', '.join(sorted(zones))}."
        )
    if asked is not None and asked not in zones:
        raise InputError(f"no zone is named {asked!r}. {nearest(asked, zones)}")
    return asked or next(iter(zones))


def _check_has_examples(label: str, known: Restored) -> None:
    if label == EMPTY and any(view.kind == "objects" for view in known.views):
        raise InputError("in an objects zone, `empty` has no examples. Run `coview teach empty`.")


class Catalogue:
    def __init__(self, store: Store) -> None:
        self._store = store

    def examples(self, zone: str | None = None) -> list[ExampleReport]:
        return [
            ExampleReport(
                zone=name,
                id=e.id,
                lesson=e.lesson,
                label=e.label,
                time=e.time,
                views=list(e.readings),
            )
            for name in ([pick_zone(zone, self._zones())] if zone else self._store.zones())
            for e in self._store.examples(name)
        ]

    def classes(self, zone: str | None = None) -> list[ClassReport]:
        examples = self.examples(zone)
        sizes = Counter((e.zone, e.label) for e in examples)
        lessons = Counter(key[:2] for key in {(e.zone, e.label, e.lesson) for e in examples})
        return [
            ClassReport(zone=name, label=label, lessons=lessons[name, label], examples=size)
            for (name, label), size in sorted(sizes.items())
        ]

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

    def doubts(self, zone: str | None = None) -> list[DoubtReport]:
        """Those seen most often come first."""
        reports = [
            DoubtReport(
                zone=name,
                views=list(d.readings),
                **d.model_dump(include={"id", "time", "guess", "sightings"}),
            )
            for name in ([pick_zone(zone, self._zones())] if zone else self._zones())
            for d in self._known(name).memories
            if d.anchor is None
        ]
        return sorted(reports, key=lambda doubt: (-doubt.sightings, -doubt.time))

    def resolve(self, request: Resolve) -> ChangeReport:
        known = self._known(pick_zone(request.zone, self._zones()))
        doubt = next(
            (m for m in known.memories if m.id == request.doubt and m.anchor is None), None
        )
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
