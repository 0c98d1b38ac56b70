"""Which of a frame's patches belong to which track, where things meet, part, hide and return."""

import math

import numpy as np

from coview_node.focus.boxes import (
    Edges,
    area,
    around,
    box_area,
    gap,
    grouped,
    middle,
    overlap,
    pixels_within,
    shared_area,
    sides,
)
from coview_node.focus.difference import Patch
from coview_node.focus.sharing import shared_out
from coview_node.focus.template import Template
from coview_node.focus.tracks import PARTLY, Track
from coview_node.media import Picture

UNSEEN = 0.5  # seconds for which any thing may be lost and still come back as itself
BEHIND = 3.0  # seconds for which one that was on its way may be behind a part of the scene
_COVERED = 60.0  # seconds for which one at rest may be behind another thing
APART = 0.3  # of a thing's length; pieces of it that are further apart have become two things
_STRIDE = 1.5  # of its length; how far a thing may be from where it was expected
SHOWN = 0.5  # of a parked thing, which must look as it did for nothing to be in front of it
KNOWN_APART = 4  # frames in which two things lay side by side, or half as many well apart
_PEER = 0.25  # of the other's area; what is smaller and close by may be a foot of it
_ALIKE = 0.6  # the likeness of colours, under which it is another thing

Found = dict[Track, list[Patch]]


def apartness(a: Track, b: Track) -> int:
    space = gap(a.edges, b.edges)
    if a.is_parked != b.is_parked and space > APART * (a if a.is_parked else b).length:
        return KNOWN_APART
    if space > APART * max(a.length, b.length):
        return 2
    return int(space > 0 and a.inside and b.inside and _PEER < a.area / b.area < 1 / _PEER)


def may_return(track: Track, time: float, size: Picture) -> bool:
    unseen = time - track.seen
    if track.patches or unseen <= UNSEEN:
        return True
    if track.is_parked:
        return unseen <= _COVERED and (track.covered or time - track.time <= UNSEEN)
    centre = middle(track.expected(time))
    has_left = not ((centre > 0) & (centre < size)).all()
    return (track.covered or track.is_on_its_way) and unseen <= BEHIND and not has_left


def is_behind(
    track: Track, places: dict[Track, Edges], patches: list[Patch], frame: Picture
) -> bool:
    """Whether it is parked, and another thing has come in front of it."""
    if not (track.is_parked and track.template):
        return False
    others = (place for t, place in places.items() if t.patches and t.moved > track.moved)
    if not any(shared_area(place, track.edges) for place in others):
        return False
    hidden = sum(pixels_within(patch, track.edges) for patch in patches) > SHOWN * track.area
    free = np.ones(frame.shape[:2], np.uint8)
    spots = (track.edges, places[track])  # it may have set off with the others
    return hidden and all(track.template.matches(at, frame, free)[2] < SHOWN for at in spots)


def share_among(
    tracks: list[Track], found: Found, places: dict[Track, Edges], time: float, frame: Picture
) -> list[Track]:
    """Places things that have met. Returns those that are still there."""
    patches = [patch for track in tracks for patch in found.pop(track, ())]
    shares = shared_out(patches, {track: places[track] for track in tracks}, frame)
    there = [track for track, share in shares.items() if share.fit > 0 or share.patches]
    for track in there:
        own, edges, _ = shares[track]
        track.see_among_others(own, places[track], edges if own else places[track], time, frame)
    return there


def encloses(outer: Edges, box: Edges) -> bool:
    return shared_area(outer, box) > (1 - APART) * box_area(box)


def with_fragments(
    claims: dict[Patch, list[Track]], places: dict[Track, Edges], patches: list[Patch]
) -> tuple[Found, list[Patch]]:
    """Each track's patches, and those that are left. A shared patch is listed under the first."""
    found = {tracks[0]: [patch] for patch, tracks in claims.items()}
    claimants = {track: places[track] for tracks in claims.values() for track in tracks}
    left = []
    for patch in (patch for patch in patches if patch not in claims):
        if track := owner_of(claimants, around([patch])):
            found.setdefault(track, []).append(patch)
        else:
            left.append(patch)
    return found, left


def shed(track: Track, found: Found, place: Edges) -> list[Patch]:
    """Takes away the pieces that have become other things, unless the gap is hiding some of it."""
    pieces = found[track]
    if len(pieces) == 1 or (track.has_travelled and area(pieces) < PARTLY * track.area):
        return []
    groups = grouped(pieces, APART)
    found[track] = max(groups, key=lambda group: overlap(place, around(group)))
    return [patch for group in groups if group is not found[track] for patch in group]


def owner_of(places: dict[Track, Edges], box: Edges) -> Track | None:
    fitting = (
        track
        for track, place in places.items()
        if shared_area(place, box) > min(box_area(place), box_area(box)) / 2
    )
    return max(fitting, key=lambda track: overlap(places[track], box), default=None)


def come_back(lost: list[Track], group: list[Patch], time: float, frame: Picture) -> Track | None:
    """The nearest of those that may have come so far, had not left, and look the same."""
    edges, size = around(group), np.array(frame.shape[1::-1])
    recent = {track: track.edges for track in lost if time - track.seen <= UNSEEN}
    if lingering := owner_of(recent, edges):  # such as its shadow
        return lingering
    length, looks, strides = max(sides(edges)), Template(group, frame), {}
    for track in lost:
        start, end = middle(track.edges), middle(track.expected(time))
        if not track.template or track.template.likeness(looks) < _ALIKE:
            continue
        if track in recent:
            if (end > 0).all() and (end < size).all():
                strides[track] = math.dist(end, middle(edges)) / max(track.length, length)
        else:
            strides[track] = 2 * _from_path(middle(edges), start, end) / track.length
    nearest = min(strides, key=strides.__getitem__, default=None)
    return nearest if nearest and strides[nearest] < _STRIDE else None


def _from_path(point: Picture, start: Picture, end: Picture) -> float:
    """Out of sight, it may have stopped. It also seems to slow down as it goes behind a thing."""
    way = 2 * (end - start)
    return math.dist(point, start + way * np.clip((point - start) @ way / (way @ way + 1e-9), 0, 1))
