"""Edits a store as the commands do when no aggregator runs."""

from coview.teaching.editor import Editor
from coview.teaching.importer import Importer
from coview.teaching.ledger import Ledger
from coview.teaching.zones import StoredZones
from coview.types.examples import Example, Reading


class Editing(Editor):
    """An editor that can also import."""

    def __init__(self, zones, ledger):
        super().__init__(zones, ledger)
        importer = Importer(zones, ledger)
        self.import_examples, self.plan = importer.import_examples, importer.plan


def editor_of(store):
    zones = StoredZones(store)
    return Editing(zones, Ledger(store, zones))


def example(label, **fields):
    reading = Reading(fingerprint="a" * 16, descriptor=bytes(range(32)), hints=b"\1\2", flags=4)
    usual = {"id": 0, "lesson": 0, "time": 1.5, "start": 1, "end": 2, "readings": {"cam": reading}}
    return Example(label=label, **usual | fields)
