"""All zones behind one ingest, on the caller's thread. A live aggregator gives each its own."""

from collections.abc import Collection

from coview.ingest.ingest import Ingest
from coview.types.entries import Entry, Started
from coview.types.inputs import Opened
from coview.types.moments import Step
from coview.zone.zone import Zone


class Core:
    def __init__(self, start: Started, now: int, only: Collection[str] = ()) -> None:
        """If `only` names any views, the others are left out."""
        self.ingest = Ingest(start, now, only)
        self.zones: dict[str, Zone] = {}
        self._steps: list[Step] = []
        self._pass_on()

    def zone(self, name: str) -> Zone:
        self.ingest.place(name)
        self._pass_on()
        return self.zones[name]

    def feed(self, entry: Entry, now: int) -> None:
        """Raises ProtocolError for a node's message that is not valid."""
        try:
            self.ingest.feed(entry, now)
        finally:
            self._pass_on()

    def take_steps(self) -> list[Step]:
        steps, self._steps = self._steps, []
        return steps

    def _pass_on(self) -> None:
        for given in self.ingest.take_inputs():
            if isinstance(given, Opened):
                self.zones[given.zone] = Zone(*given)
            elif step := self.zones[given.zone].take(given):
                self._steps.append(step)
