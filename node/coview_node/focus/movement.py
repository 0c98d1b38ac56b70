"""When each part of the picture last moved."""

import math

import cv2
import numpy as np

from coview_node.focus.changes import Changes, Patch
from coview_node.media import Picture

_FADE = 2.0  # seconds of rest in which a patch loses most of its claim to one that moves
_AT_REST = 0.05  # the claim that it keeps, so that a moth takes no attention from a parcel
_RIVAL = 0.5  # of the best claim, for a patch to be kept wherever it is
_REACH = 0.12  # of the best patch's length; a patch so near may be a limb of it


class Movement:
    """It compares departures from the empty scene, which neither light nor shake changes."""

    def __init__(self) -> None:
        self._departure: Picture | None = None
        self._moved_at: Picture = np.zeros((0, 0))

    def note(self, changes: Changes, time: float) -> Picture:
        """Returns where it has moved since the last frame."""
        before, self._departure = self._departure, changes.departure
        if before is None:
            before, self._moved_at = changes.departure, np.full(changes.departure.shape, time)
        moved = cv2.absdiff(changes.departure, before) > changes.tolerance
        self._moved_at[moved] = time
        return np.asarray(moved)

    def last(self, patch: Patch) -> float:
        """The time since which four fifths of it have been still."""
        times = self._moved_at[patch.box][patch.mask > 0]
        rank = len(times) * 4 // 5
        return float(np.partition(times, rank)[rank])

    def foremost(self, things: list[Patch]) -> list[Patch]:
        """The clearest and latest thing, and those that go with it."""
        if len(things) < 2:
            return things
        times = [self.last(thing) for thing in things]
        claims = [
            thing.salience * (_AT_REST + math.exp((time - max(times)) / _FADE))
            for thing, time in zip(things, times, strict=True)
        ]
        best = things[int(np.argmax(claims))]
        near: Picture = np.zeros(self._moved_at.shape, np.uint8)
        near[best.box] = best.mask
        near = cv2.dilate(
            near, np.ones((2 * round(_REACH * max(best.mask.shape)) + 1,) * 2, np.uint8)
        )
        return [
            thing
            for thing, claim in zip(things, claims, strict=True)
            if claim >= _RIVAL * max(claims) or (near[thing.box] & thing.mask).any()
        ]
