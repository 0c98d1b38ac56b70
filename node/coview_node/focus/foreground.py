"""What differs from the empty scene, other than by light.

Light is explained away in two steps. One gain a channel covers exposure, dimming and white
balance. Then a patch that keeps its hue and its texture, and only grows smoothly darker or
brighter, is a shadow or a lamp. What is left is a thing.
"""

import math

import cv2
import numpy as np

from coview_node.focus.region import Region
from coview_node.media import Picture
from coview_node.pictures import strongest_channel

_BLACK = 8.0  # added before taking ratios, so that noise in the dark does not count as light
_SATURATED = 248
_LEAST_CHANGE = 11.0  # grey levels
_SMALLEST = 0.003  # share of the picture
_FOLLOW = 20.0  # seconds in which the background takes up a slow change
_SQUARE = np.ones((3, 3), np.uint8)
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


class Foreground:
    def __init__(self, background: Picture) -> None:
        self.background: Picture = background.astype(np.float32)
        self._followed: float | None = None
        self._voters = np.ones(background[2::4, 2::4].shape[:2])
        self._voters[2:-2, 2:-2] = 0.25  # the border is the likeliest to be free
        self._prepare()

    def is_dark(self, picture: Picture) -> bool:
        """Black is no fault where the empty scene is black too."""
        level = sum(cv2.mean(picture)[:3]) / 3
        return level < 16 and level + 2 < 0.25 * (self._level + 2)

    def find(self, picture: Picture, time: float) -> Region | None:
        seen = picture.astype(np.float32) + _BLACK
        gain = self._gain(seen)
        expected = cv2.min(cv2.transform(self._lifted, np.diag(gain)), (255 + _BLACK,) * 3)
        if self._saturated is not None:  # there, the truth may be any amount brighter
            cv2.copyTo(cv2.max(expected, seen), self._saturated, expected)
        tolerance = _LEAST_CHANGE + self._slack * float(gain.mean())
        changed = cv2.compare(strongest_channel(cv2.absdiff(seen, expected)), tolerance, cv2.CMP_GT)
        region = None
        if cv2.countNonZero(changed) > _SMALLEST * changed.size:
            light, shadow = _only_light(seen, expected)
            mask = _things(changed * ~shadow, changed * ~light)
            region = (
                None
                if mask is None
                else Region(mask, (gain * _light_around(mask, seen, expected)).tolist())
            )
        self._follow(seen, gain, changed, region, time)
        return region

    def _prepare(self) -> None:
        grey = cv2.cvtColor(self.background, cv2.COLOR_BGR2GRAY)
        self._level = float(grey.mean())
        self._lifted = self.background + _BLACK
        # Bright pixels are noisier, and edges move when the mount shakes.
        self._slack = 0.04 * grey + 0.35 * cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _SQUARE)
        saturated = self.background >= _SATURATED
        self._saturated = saturated.view(np.uint8) if saturated.any() else None

    def _gain(self, seen: Picture) -> Picture:
        """The commonest ratio to the background, which holds even when a thing fills most of it."""
        now, then = (np.ascontiguousarray(p[2::4, 2::4]) for p in (seen, self._lifted))
        usable = strongest_channel(cv2.max(now, then)) < _SATURATED + _BLACK
        ratios = np.log(now / then)
        overall = ratios @ np.full(3, 1 / 3, np.float32)
        usable &= (strongest_channel(np.abs(ratios - overall[..., None])) < 0.25) & (
            abs(overall) < 2
        )
        if usable.mean() < 0.1:
            return np.ones(3)
        bins = np.rint(overall[usable] * 50).astype(int) + 100
        votes = np.convolve(np.bincount(bins, self._voters[usable], 201), (1, 2, 3, 2, 1), "same")
        agreeing = ratios[usable][abs(bins - votes.argmax()) <= 4]
        return np.asarray(np.exp(np.median(agreeing, axis=0)), float)

    def _follow(
        self, seen: Picture, gain: Picture, changed: Picture, region: Region | None, time: float
    ) -> None:
        """Take up slow change, but never in or near a thing, so none is swallowed at rest."""
        if self._followed is None:
            self._followed = time
        if time - self._followed < _FOLLOW / 10 or (region and region.border > 0.2):
            return
        share, self._followed = min(0.25, 1 - math.exp((self._followed - time) / _FOLLOW)), time
        if not 0.5 < gain.mean() < 2:
            return
        keep = cv2.max(changed, cv2.inRange(strongest_channel(seen), 255, 999))
        if region:
            x, y, width, height = cv2.boundingRect(region.mask)
            cv2.rectangle(keep, (x - 6, y - 6), (x + width + 6, y + height + 6), 255, -1)
        relit = cv2.transform(seen, np.diag(1 / gain)) - _BLACK
        cv2.accumulateWeighted(np.maximum(relit, 0), self.background, share, cv2.bitwise_not(keep))
        self._prepare()


def _only_light(seen: Picture, expected: Picture) -> tuple[Picture, Picture]:
    """Where the change may be nothing but light, and where of that it is a shadow."""
    blue, green, red = cv2.split(cv2.log(cv2.divide(seen, expected)))
    overall = (blue + green + red) / 3
    tint = cv2.max(cv2.max(blue, green), red) - cv2.min(cv2.min(blue, green), red)
    rough = cv2.morphologyEx(overall, cv2.MORPH_GRADIENT, _SQUARE)
    same_hue = (tint < 0.08 + 0.25 * abs(overall)) | (
        strongest_channel(seen) > _SATURATED + _BLACK
    ) & (tint < 0.2)
    light = (abs(overall) < 0.7) & same_hue & (rough < 0.12)
    return light, light & (overall < 0)


def _light_around(mask: Picture, seen: Picture, expected: Picture) -> Picture:
    """A lamp lights one corner more than another, so see what it does just beside the thing."""
    coarse = np.ascontiguousarray(mask[2::4, 2::4])
    near = cv2.dilate(coarse, _SQUARE)
    beside = cv2.dilate(near, _SQUARE, iterations=2) > near
    if np.count_nonzero(beside) < 20:
        return np.ones(3)
    ratios = np.sort(seen[2::4, 2::4][beside] / expected[2::4, 2::4][beside], axis=0)
    return np.asarray(ratios[len(ratios) * 2 // 3].clip(0.5, 2))  # clear of the thing's own shadow


def _things(changed: Picture, certain: Picture) -> Picture | None:
    """Join the certain pixels into solid shapes, with the changed pixels that they span."""
    joined = cv2.morphologyEx(certain, cv2.MORPH_CLOSE, _DISC)
    solid = np.zeros_like(changed)
    cv2.drawContours(solid, _outlines(joined), -1, 255, cv2.FILLED)
    outlines = _outlines(cv2.morphologyEx(solid, cv2.MORPH_OPEN, _SQUARE))
    areas = [cv2.contourArea(outline) for outline in outlines]
    if max(areas, default=0) < _SMALLEST * changed.size:
        return None
    mask, span = np.zeros_like(changed), np.zeros_like(changed)
    kept = [o for o, area in zip(outlines, areas, strict=True) if area >= 0.08 * max(areas)]
    cv2.drawContours(mask, kept, -1, 255, cv2.FILLED)
    cv2.fillConvexPoly(span, cv2.convexHull(np.concatenate(kept)), 255)
    return np.asarray(mask | (span & changed))


def _outlines(mask: Picture) -> list[Picture]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
