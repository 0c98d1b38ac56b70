"""A zone that has seen no stream, on which held-out samples can be tested."""

from collections.abc import Iterable

from coview.types.entries import Restored, Tuned
from coview.types.examples import Example
from coview.types.inputs import Joined
from coview.zone.zone import Zone
from coview_shared.messages import ViewInfo
from coview_shared.settings import ZoneSettings


def taught_zone(
    examples: Iterable[Example], views: Iterable[ViewInfo], settings: ZoneSettings
) -> Zone:
    """It is tuned as a live one is."""
    zone = Zone("trial", settings)
    for view in views:
        zone.take(Joined(zone.name, view, afresh=True))
    zone.take(Restored(zone=zone.name, examples=tuple(examples)))
    if zone.taught.lessons():
        zone.take(Tuned(zone=zone.name, tuning=zone.tuning_job()()))
    return zone
