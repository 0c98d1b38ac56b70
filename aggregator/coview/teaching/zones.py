"""Where listings and edits find the zones: in the store, in a live aggregator or in a replay."""

from collections.abc import Collection
from typing import Protocol

from coview.teaching.store import Store
from coview.types.entries import Restored, Revised


class Zones(Protocol):
    def names(self) -> Collection[str]: ...

    def recall(self, zone: str, examples: bool = True) -> Restored:
        """What a zone knows; nothing, if there is none of that name."""


class EditableZones(Zones, Protocol):
    def revise(self, change: Revised | Restored) -> None:
        """Take in a change that is already in the store."""


class StoredZones:
    """For a home in which no aggregator is running."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def names(self) -> Collection[str]:
        return self._store.zones()

    def recall(self, zone: str, examples: bool = True) -> Restored:
        return self._store.restore(zone, examples)

    def revise(self, change: Revised | Restored) -> None:
        """The store is all that there is."""
