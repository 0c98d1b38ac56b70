"""Lists what zones know."""

from collections import Counter

from coview.teaching.transfer import pack_examples
from coview.teaching.zones import Zones
from coview.types.entries import Restored
from coview.types.reports import ClassReport, DoubtReport, ExampleReport
from coview.types.requests import pick_zone


class Listing:
    """Without a zone, a list covers all of them."""

    def __init__(self, zones: Zones) -> None:
        self._zones = zones

    def examples(self, zone: str | None = None) -> list[ExampleReport]:
        return [
            ExampleReport(
                zone=known.zone,
                id=e.id,
                lesson=e.lesson,
                label=e.label,
                time=e.time,
                views=list(e.readings),
                blocked=e.blocked,
            )
            for known in self._each(zone)
            for e in known.examples
        ]

    def classes(self, zone: str | None = None) -> list[ClassReport]:
        zones = {known.zone: known for known in self._each(zone)}
        rows = [(name, e.label, e.lesson) for name, known in zones.items() for e in known.examples]
        sizes, lessons = (Counter(row[:2] for row in each) for each in (rows, set(rows)))
        return [
            ClassReport(
                zone=name,
                label=label,
                lessons=lessons[name, label],
                examples=size,
                ignored=label in zones[name].ignored,
            )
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
            for known in self._each(zone, examples=False)
            for d in known.memories
            if d.is_doubt
        ]
        return sorted(reports, key=lambda doubt: (-doubt.sightings, -doubt.time))

    def export_examples(self, zone: str | None = None) -> bytes:
        return pack_examples(self._zones.recall(pick_zone(zone, self._zones.names())))

    def _each(self, zone: str | None, examples: bool = True) -> list[Restored]:
        names = [pick_zone(zone, self._zones.names())] if zone else sorted(self._zones.names())
        return [self._zones.recall(name, examples) for name in names]
