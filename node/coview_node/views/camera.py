"""A view of how things look."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from coview_node.descriptors import PictureDescriptor
from coview_node.focus.backgrounds import Backgrounds
from coview_node.focus.crowd import Crowd
from coview_node.focus.parts import Parts
from coview_node.focus.precipitation import Precipitation
from coview_node.media import Frame, Item, Picture
from coview_node.signal.optics import measure_optics
from coview_node.signal.pictures import (
    WORKING_PIXELS,
    changed_share,
    framed,
    from_frame,
    halved,
    to_frame,
    working_copy,
)
from coview_node.signal.region import Region
from coview_node.views.picture_view import PictureView
from coview_shared.hints import Hints
from coview_shared.messages import Content, Flag, Observation, Point, ViewInfo
from coview_shared.settings import ViewSettings
from coview_shared.things import HIDDEN, MOST_THINGS, Thing, pack_things

_NO_CROWD = Crowd()
_LASTING = 30.0  # seconds
_MOVED = (
    "most of the picture has differed from the empty scene for a while. "
    "If the camera or the scene has moved, clear it and run `coview teach empty`."
)


class CameraView(PictureView):
    def __init__(
        self,
        info: ViewInfo,
        boot: int,
        index: int,
        settings: ViewSettings,
        descriptor: PictureDescriptor,
        backgrounds: Backgrounds | None,
        parts: Parts | None = None,
    ) -> None:
        assert settings.rate
        super().__init__(info, boot, index, settings.rate)
        self._settings, self._descriptor, self._backgrounds = settings, descriptor, backgrounds
        self._parts, self._weather = parts, Precipitation() if backgrounds else None
        self._last: tuple[Picture, Observation] | None = None  # the last frame looked into
        self._stale = False
        self._flooded_since: float | None = None
        self._moved = False
        self._aim: Point | None = None
        self._tracks: object = None  # those of the last frame that was looked into

    @property
    def info(self) -> ViewInfo:
        info = super().info
        if not self._backgrounds:
            return info
        problem = info.problem or (_MOVED if self._moved else "")
        return info.model_copy(update={"background": self._backgrounds.origin, "problem": problem})

    def wants(self, item: Item) -> bool:
        return isinstance(item, Frame) and self._is_due(item.time)

    def describe_with(self, descriptor: PictureDescriptor) -> None:
        """Give the regions to this instead, as when a vocabulary is fitted to them."""
        self._descriptor = descriptor

    def aim(self, point: Point) -> None:
        self._aim = from_frame(point, self._settings)

    def in_frame(self, point: Point) -> Point:
        return to_frame(point, self._settings)

    def refresh(self) -> None:
        self._stale = True

    def learn_empty(self, start: float, end: float) -> str:
        if not self._backgrounds:
            return super().learn_empty(start, end)
        self.refresh()
        return self._backgrounds.learn(start, end)

    def caution(self) -> str:
        return self._backgrounds.caution() if self._backgrounds else ""

    def take_back(self, start: float) -> str:
        self.refresh()
        return self._backgrounds.take_back(start) if self._backgrounds else super().take_back(start)

    def observe(self, item: Item) -> Iterator[Observation]:
        assert isinstance(item, Frame)
        time, half = item.time, self._half_of(item)
        whole = item.read() if half is None else half
        if self._has_frozen(item, whole):
            self._stale = True
            yield self._observation(time, Content.NOTHING, flags=int(Flag.DARK))
            return
        picture = as_read = framed(whole, self._settings)
        small = working_copy(picture)
        if self._weather and (dry := self._weather.cleared(picture, small, time)) is not picture:
            picture, small = dry, working_copy(dry)
        focus = self._backgrounds.focus_for(small, time) if self._backgrounds else None
        self._moved = self._flooded_since is not None and time - self._flooded_since > _LASTING
        tiny = halved(small)
        change = changed_share(tiny, self._last[0]) if self._last else 0.0
        unchanged = self._last[1] if self._last and not change and not self._stale else None
        if unchanged and not (focus and focus.is_due(time)):
            if focus:
                focus.skip(small, time)
            yield self._repeat(time, unchanged)
            return
        if focus:
            focus.aim(self._aim)
        if focus and self._stale:
            focus.refresh()
        self._stale = False
        if self._parts:
            dark = self._parts.is_dark(small)
            region = None if dark else self._parts.find(picture)
        else:
            dark = bool(focus and focus.is_dark(small))
            region = None if dark else focus.find(small, time) if focus else Region.whole(small)
        if not (focus and region and region.box[2] * region.box[3] > 0.75):
            self._flooded_since = None
        elif self._flooded_since is None:
            self._flooded_since = time
        crowd = focus.crowd if focus and not dark else Crowd()
        tracks = [thing.track for thing in region.things] if region else [], crowd.hidden
        same_things, self._tracks = tracks == self._tracks and not crowd.owes, tracks
        if (
            unchanged
            and same_things
            and _is_same_place(region.box if region else None, self.focus_box)
        ):
            yield self._repeat(time, unchanged)
            return
        self.focus_box = region.box if region else None
        if region:
            finer = item if half is not None and picture is as_read else None
            observation = self._describe(time, picture, small, region, change, crowd, finer)
        else:
            flags, more = int(dark and Flag.DARK), _hidden(crowd)
            observation = self._observation(time, Content.NOTHING, flags=flags, more=more)
        self._last = (tiny, observation)
        yield observation

    @property
    def _ample(self) -> float:
        """The pixels of a region, beyond which the descriptor sees no more."""
        return 4 * getattr(self._descriptor, "pixels", math.inf)

    def _half_of(self, frame: Frame) -> Picture | None:
        """If that has enough of the `roi`."""
        if self._ample == math.inf or self._parts or (half := frame.read_half()) is None:
            return None
        return half if _pixels(half, self._settings.roi) >= 4 * WORKING_PIXELS else None

    def _repeat(self, time: float, last: Observation) -> Observation:
        if last.content is Content.NOTHING:
            return self._observation(time, Content.NOTHING, flags=last.flags, more=last.more)
        age = (self._sequence + 1 - last.sequence) % 2**32
        return self._observation(time, Content.SAME, flags=last.flags, age=age)

    def _describe(
        self,
        time: float,
        picture: Picture,
        small: Picture,
        region: Region,
        change: float,
        crowd: Crowd = _NO_CROWD,
        finer: Frame | None = None,
    ) -> Observation:
        """If `picture` is at half its size, a region that is small there is cut from `finer`."""
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        level, ripples = cv2.mean(grey)[0], cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S))

        def described(region: Region) -> tuple[bytes, bytes]:
            ripple, own = (cv2.mean(plane, region.mask)[0] for plane in (ripples, grey))
            detail, border = np.sqrt(ripple / (own + 16)), region.border if self._backgrounds else 0
            hints = Hints(level / 255, detail, region.fill, border, change, region.strength)
            is_small = _pixels(picture, region.box) < self._ample
            own_picture = framed(finer.read(), self._settings) if finer and is_small else picture
            return hints.pack(), self._descriptor.describe(own_picture, region)

        hints, descriptor = described(region)
        finds = self._backgrounds or self._parts
        things, other = region.things if finds else (), crowd.another()
        return self._observation(
            time,
            Content.NEW,
            flags=int((level > 245 and Flag.CLIPPED) | (crowd.too_many and Flag.CROWDED)),
            hints=hints if finds else hints + measure_optics(grey).pack(),
            descriptor=descriptor,
            things=pack_things(things[:MOST_THINGS]),
            more=pack_things(things[MOST_THINGS:]) + _hidden(crowd),
            others=((other.things[0].track, *described(other)),) if other else (),
        )


def _pixels(picture: Picture, box: Sequence[float]) -> float:
    return box[2] * box[3] * math.prod(picture.shape[:2])


def _hidden(crowd: Crowd) -> bytes:
    return pack_things(Thing(track, HIDDEN) for track in crowd.hidden)


def _is_same_place(box: Sequence[float] | None, other: Sequence[float] | None) -> bool:
    """Noise moves a mask's edge by a pixel or two."""
    if box is None or other is None:
        return box is other
    return max(abs(a - b) for a, b in zip(box, other, strict=True)) < 0.05
