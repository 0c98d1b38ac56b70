"""Edits a store as the commands do when no aggregator runs."""

from coview.teaching.editor import Editor
from coview.teaching.ledger import Ledger
from coview.teaching.zones import StoredZones


def editor_of(store):
    zones = StoredZones(store)
    return Editor(zones, Ledger(store, zones))
