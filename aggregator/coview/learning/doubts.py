"""The few doubtful moments that are most worth a person's label."""

from collections.abc import Mapping

from coview.hbct.variety import distance
from coview.recognise.points import to_points
from coview.types.examples import Memory
from coview.types.verdicts import Verdict
from coview_shared.messages import ViewInfo

MOST_DOUBTS = 24
SURE = 0.7  # confidence under which a moment is doubtful


def is_doubtful(verdict: Verdict) -> bool:
    return verdict.chances is not None and (not verdict.accepted or verdict.confidence < SURE)


def with_doubt(
    doubts: Mapping[int, Memory], new: Memory, views: Mapping[str, ViewInfo]
) -> dict[int, Memory]:
    """One like an earlier doubt adds to its sightings. The rarest, then the oldest, makes room."""
    kept, points = dict(doubts), to_points(new.readings, views)
    same_thing = max(views[view].layout.alike for view in points)
    for doubt in doubts.values():
        known = to_points(doubt.readings, views)
        shared = known.keys() & points.keys()
        if shared and distance(*({v: p[v] for v in shared} for p in (known, points))) < same_thing:
            return kept | {doubt.id: doubt.model_copy(update={"sightings": doubt.sightings + 1})}
    if len(kept) >= MOST_DOUBTS:
        del kept[min(kept.values(), key=lambda doubt: (doubt.sightings, doubt.time)).id]
    return kept | {new.id: new}
