"""Gives each frame's patches to the things that are being followed, and begins new tracks."""

import copy
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import numpy as np

from coview_node.focus.boxes import (
    Edges,
    are_near,
    around,
    gap,
    grouped,
    inside,
    middle,
    overlap,
    pixels_within,
)
from coview_node.focus.difference import Difference, Patch, Travel
from coview_node.focus.impostors import is_veil
from coview_node.focus.matching import (
    APART,
    BEHIND,
    KNOWN_APART,
    SHOWN,
    UNSEEN,
    Found,
    apartness,
    come_back,
    encloses,
    is_behind,
    may_return,
    owner_of,
    share_among,
    shed,
    with_fragments,
)
from coview_node.focus.template import Template
from coview_node.focus.tracks import Track
from coview_node.focus.usual_shape import UsualShapes
from coview_node.media import Picture

_REACH = 0.12  # of a patch's length; a patch so near may be a limb of it
_SPEEDS = 15  # frames with movement, of which a belt's stopping and starting take only a few
_CLAIM = 0.25  # of a thing's area, which a patch must have where it was expected
_SPECK = 0.1  # of a patch; a thing so small cannot be found within it
_NUMBERS = 2**16 - 1


def track_numbers() -> Iterator[int]:
    return itertools.cycle(range(1, _NUMBERS + 1))


class Tracker:
    def __init__(self, numbers: Iterator[int]) -> None:
        self._tracks: list[Track] = []
        self._usual: Picture = np.zeros(2)  # things that come in a row share their velocity
        self._speeds: deque[Picture] = deque(maxlen=_SPEEDS)
        self._shape = UsualShapes()
        self._numbers = numbers

    @property
    def travel(self) -> Travel:
        """How things usually pass, once any has."""
        x, y = abs(self._usual)
        return None if x == y == 0 else "horizontal" if x > y else "vertical"

    @property
    def hidden(self) -> list[Track]:
        """Those that are out of sight, and are expected back."""
        return [t for t in self._tracks if not t.patches and (t.time > t.seen or t.is_on_its_way)]

    def follow(
        self,
        patches: list[Patch],
        time: float,
        changes: Difference,
        moved: Callable[[Patch], float],
    ) -> list[Track]:
        """Returns those that are in view, the oldest first. `moved` says when a patch last did."""
        patches = patches + self._expected_among(changes.faint_patches, time)
        frame, boxes = changes.seen, [around([patch]) for patch in patches]
        size = np.array(frame.shape[1::-1])
        self._tracks = [track for track in self._tracks if may_return(track, time, size)]
        places = {t: t.likeliest(boxes, time, size, self._usual) for t in self._tracks}
        behind = [t for t in self._tracks if is_behind(t, places, patches, frame)]
        claims = self._claims({t: places[t] for t in places if t not in behind}, patches, time)
        found, left = with_fragments(claims, places, patches)
        met = [tracks for tracks in claims.values() if len(tracks) > 1]
        busy = set(itertools.chain(behind, *met))
        for track in [track for track in found if track not in busy]:
            left += shed(track, found, places[track])
        new = self._placed(left, found, busy, behind, time, frame)
        twins = self._twins({t: own for t, own in found.items() if t not in busy}, changes)
        found |= {track: own for track, own, _ in twins}
        done = {
            track for tracks in met for track in share_among(tracks, found, places, time, frame)
        }
        for track in behind:
            track.see_among_others(found.pop(track, []), track.edges, track.edges, time, frame)
        self._update(found, done | set(behind), places, time, frame)
        for group in new:
            self._begin(group, places, time, frame)
        for track, _, group in twins:
            self._part(track, group, frame)
        self._mend(changes)
        self._take_stock(size)
        for track in (track for track in self._tracks if track.patches):
            track.weigh(partial(is_veil, changes), moved)
        return [track for track in self._tracks if track.patches and track.is_solid]

    def skip(self, time: float) -> None:
        """In place of `follow`, for a frame in which nothing has moved."""
        for track in self._tracks:
            if track.patches:
                track.rest(time)

    def vouches_for(self, patch: Patch, time: float) -> bool:
        """Whether it is where a thing has come to, which a pale or blurred frame does not undo."""
        box = around([patch])
        return any(
            max(overlap(box, track.edges), overlap(box, track.expected(time))) > SHOWN
            for track in self._tracks
            if track.has_travelled and track.solidity >= KNOWN_APART
        )

    def _expected_among(self, faint: Callable[[], list[Patch]], time: float) -> list[Patch]:
        """What is too faint to begin a track is enough to go on with one, as in ByteTrack."""
        going = [t for t in self._tracks if t.is_on_its_way and time - t.clear <= BEHIND]
        return [
            patch
            for patch in (faint() if going else ())
            if any(
                pixels_within(patch, t.expected(time)) > max(patch.area / 2, _CLAIM * t.area)
                for t in going
            )
        ]

    def _claims(
        self, places: dict[Track, Edges], patches: list[Patch], time: float
    ) -> dict[Patch, list[Track]]:
        """Each thing claims the patch that has most of it. Pieces of one thing join up again."""
        claims: dict[Patch, list[Track]] = {}
        for track in sorted(places, key=lambda track: (not track.patches, -track.area)):
            if not (track.patches or track.covered or time - track.time <= UNSEEN):
                continue
            counts = {patch: pixels_within(patch, places[track]) for patch in patches}
            best = max(counts, key=counts.__getitem__, default=None)
            if not best or counts[best] <= min(_CLAIM * track.area, best.area / 2):
                continue
            rivals = claims.setdefault(best, [])
            if rivals and not (
                track.patches or track.covered or (track.inside and track in rivals[0].others)
            ):
                continue
            if rivals and track.is_leaving and track.area < best.area / 2:
                continue  # or it would stay for as long as others pass that place
            speck = track.area < _SPECK * best.area and not track.is_parked
            if not rivals or (not speck and all(track in rival.others for rival in rivals)):
                rivals.append(track)
            else:
                self._join(track, min(rivals, key=lambda rival: track in rival.others))
        return claims

    def _join(self, piece: Track, larger: Track) -> None:
        """The older of the two goes on, unless it is known to be another thing."""
        if piece.began < larger.began and piece not in larger.others:
            larger.number, larger.began, larger.parent = piece.number, piece.began, piece.parent
        self._tracks.remove(piece)

    def _mend(self, changes: Difference) -> None:
        """Where a thing is as grey as the ground, it falls into pieces that go on together."""
        for a, b in itertools.combinations(
            [t for t in self._tracks if t.patches and t.is_moving], 2
        ):
            if b in a.others or not {a, b} <= set(self._tracks):
                continue
            near = gap(a.edges, b.edges) < APART * max(a.length, b.length)
            if near and changes.are_linked(a.patches, b.patches):
                piece, larger = sorted((a, b), key=lambda track: track.area)
                larger.patches = larger.patches + piece.patches
                larger.take_as_whole(changes.seen)
                self._join(piece, larger)

    def _twins(
        self, found: Found, changes: Difference
    ) -> list[tuple[Track, list[Patch], list[Patch]]]:
        """The tracks that have the shape of two things, each with its two parts."""
        size = np.array(changes.changed.shape[::-1])
        return [
            (track, parts[0], parts[1])
            for track, own in found.items()
            if track.has_travelled and inside(around(own), size).all()
            if len(parts := self._shape.parts(track.number, own, changes)) > 1
        ]

    def _placed(
        self,
        left: list[Patch],
        found: Found,
        busy: set[Track],
        parked: list[Track],
        time: float,
        frame: Picture,
    ) -> list[list[Patch]]:
        """Gives what is left to limbs and to things that come back. Returns the rest."""
        new, size = [], np.array(frame.shape[1::-1])
        for group in grouped(left, _REACH):
            coming = not inside(around(group), size).all()
            hosts = (
                t for t, own in found.items() if t not in busy and are_near(own, group, _REACH)
            )
            lost = [track for track in self._tracks if track not in found and track not in busy]
            if shown := next((t for t in parked if encloses(t.edges, around(group))), None):
                found.setdefault(shown, []).extend(group)
            elif not coming and (host := next(hosts, None)):
                found[host] += group
            elif back := come_back(lost, group, time, frame):
                found[back] = group
            else:
                new.append(group)
        return new

    def _update(
        self,
        found: Found,
        done: set[Track],
        places: dict[Track, Edges],
        time: float,
        frame: Picture,
    ) -> None:
        for piece in list(found):  # as a thing leaves, only a limb of it may still be in view
            if (parent := piece.parent) in self._tracks and parent not in {*found, *done}:
                assert parent
                found[parent] = found.pop(piece)
                self._tracks.remove(piece)
        for track in self._tracks:
            if track in found:
                track.see(found[track], places[track], time, frame)
            elif track not in done:
                track.miss()
        if any(t.patches and t.has_travelled and t.is_moving for t in self._tracks):
            self._speeds.append(self._present())
            self._usual = np.array([*map(median, np.transpose(self._speeds).tolist())])

    def _present(self) -> Picture:
        speeds = [t.velocity for t in self._tracks if t.patches and t.has_travelled]
        return np.array([*map(median, zip(*speeds, strict=True))] or (0.0, 0.0))

    def _begin(
        self, group: list[Patch], places: dict[Track, Edges], time: float, frame: Picture
    ) -> None:
        edges = around(group)
        parent = owner_of({t: place for t, place in places.items() if t.patches}, edges)
        velocity = parent.velocity if parent else self._present()
        track = Track(next(self._numbers), group, edges, time, velocity, parent)
        track.template = Template(group, frame)
        if not inside(edges, np.array(frame.shape[1::-1])).all():  # so it is new to the picture
            for other in self._tracks:
                if other.inside and other.sightings > KNOWN_APART and other is not parent:
                    track.part_from(other)
        self._tracks.append(track)

    def _part(self, track: Track, group: list[Patch], frame: Picture) -> None:
        """It was two things all along, which have come the same way."""
        twin = copy.copy(track)
        twin.number, twin.patches = next(self._numbers), group
        twin.apart = {}
        twin.others = set()
        for other in (*track.others, track):
            twin.part_from(other)
        for each in (track, twin):
            each.take_as_whole(frame)
        self._tracks.append(twin)

    def _take_stock(self, size: Picture) -> None:
        """Notes which things are known to be two, and the shapes of those that pass."""
        alive, shown = set(self._tracks), [track for track in self._tracks if track.patches]
        for track in self._tracks:
            track.others &= alive
            track.apart = {other: count for other, count in track.apart.items() if other in alive}
            track.inside = bool(inside(track.edges, size).all())
            outward = track.way @ (middle(track.edges) - size / 2) > 0
            track.is_leaving = bool(outward and track.has_travelled and not track.inside)
            if (
                track.patches
                and track.whole
                and track.has_travelled
                and track.inside
                and track.is_solid
            ):
                self._shape.note(track.number, track.patches)
        for a, b in itertools.combinations(shown, 2):
            if b not in a.others:
                a.apart[b] = a.apart.get(b, 0) + apartness(a, b)
                if a.apart[b] >= KNOWN_APART:
                    a.part_from(b)
