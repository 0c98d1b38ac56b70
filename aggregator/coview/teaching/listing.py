"""Lists what zones know."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection

from coview.teaching.transfer import pack_examples
from coview.types.entries import Restored
from coview.types.reports import ClassReport, DoubtReport, ExampleReport
from coview.types.requests import pick_zone


class Listing(ABC):
    """Without a zone, a list covers all of them."""

    def examples(self, zone: str | None = None) -> list[ExampleReport]:
        return [
            ExampleReport(
                zone=known.zone,
                views=list(e.readings),
                **e.model_dump(include={"id", "lesson", "label", "time", "blocked"}),
            )
            for known in self._each(zone)
            for e in known.examples
        ]

    def classes(self, zone: str | None = None) -> list[ClassReport]:
        examples = self.examples(zone)
        sizes = Counter((e.zone, e.label) for e in examples)
        lessons = Counter(key[:2] for key in {(e.zone, e.label, e.lesson) for e in examples})
        return [
            ClassReport(zone=name, label=label, lessons=lessons[name, label], examples=size)
            for (name, label), size in sorted(sizes.items())
        ]

    def doubts(self, zone: str | None = None) -> list[DoubtReport]:
        """Those seen most often come first."""
        reports = [
            DoubtReport(
                zone=known.zone,
                views=list(d.readings),
                **d.model_dump(include={"id", "time", "guess", "sightings"}),
            )
            for known in self._each(zone)
            for d in known.memories
            if d.is_doubt
        ]
        return sorted(reports, key=lambda doubt: (-doubt.sightings, -doubt.time))

    def export_examples(self, zone: str | None = None) -> bytes:
        return pack_examples(self._known(pick_zone(zone, self._zones())))

    def _each(self, zone: str | None) -> list[Restored]:
        names = [pick_zone(zone, self._zones())] if zone else sorted(self._zones())
        return [self._known(name) for name in names]

    @abstractmethod
    def _zones(self) -> Collection[str]: ...

    @abstractmethod
    def _known(self, zone: str) -> Restored: ...
