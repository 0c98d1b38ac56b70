"""Leaves out the frames of a live stream that no wanted frame builds on.

A frame needs all those since the last key frame. So if the next key frame should come before the
next frame is wanted, those until then are set aside. Should one be wanted after all, it is decoded
then, so views get the very pictures that they would have got anyway.

A key frame may take the frames before it for granted, if only to number its own. So after a gap,
the decoder starts afresh.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import av
from av.video.frame import PictureType

from coview_node.media import BadFrame, Frame, Repeat, converted
from coview_node.sources.decoding import Decoder
from coview_node.sources.network.dozing import Dozing

_MOST_ASIDE = 500  # packets
_JITTER = 0.1  # seconds


class Skipping:
    def __init__(self, decoder: Decoder, dozes: bool = False) -> None:
        """If it `dozes`, frames that seem to show nothing new are left out too, though wanted."""
        self._decoder, self._dozing = decoder, Dozing() if dozes else None
        self.has_dozed = False  # since the last key frame
        self._aside: list[av.Packet[Any]] = []
        self._keys, self._reads = _Beat(), _Beat()
        self._latest: av.VideoFrame | None = None
        self._whole_keys = False  # they stand alone, and are not just where a refresh begins
        self._in_order = True  # each packet has given its own frame at once
        self._gap = False  # packets before the next key frame to be decoded were left out

    def miss(self) -> None:
        """A packet was dropped."""
        self._gap = True

    def take(self, packet: "av.Packet[Any]", time: float) -> Iterator[Frame]:
        """Each can be read until the next packet is taken."""
        if packet.is_keyframe:
            self._keys.note(time)
            self._gap |= bool(self._aside)
            self._aside, self.has_dozed = [], False
        may_wait = self._whole_keys and self._in_order and len(self._aside) < _MOST_ASIDE
        may_wait &= packet.size > 0  # an empty one marks the end, and holds no frame
        self._aside.append(packet)
        if self._dozing and (still := self._dozing.stand_in(packet)) is not None and may_wait:
            self.has_dozed = True
            yield self._when_read(Repeat, time, lambda: still)
        elif may_wait and self._should_wait(time):
            yield self._when_read(Frame, time, partial(self._converted, None, time))
        else:
            for frame in self._catch_up():
                yield self._when_read(Frame, time, partial(self._converted, frame, time))

    def _should_wait(self, time: float) -> bool:
        """A wrong guess delays a frame by all that were set aside, unless those are always few."""
        key, read = self._keys.next, self._reads.next
        return time - _JITTER < key and (key < read - _JITTER or self._keys.gap < _JITTER)

    def _when_read(self, kind: type[Frame], time: float, make: Callable[[], Frame]) -> Frame:
        @cache
        def made() -> Frame:
            self._reads.note(time)
            return make()

        return kind(time, lambda: made().read(), lambda: made().read_half())

    def _converted(self, frame: av.VideoFrame | None, time: float) -> Frame:
        if not frame:
            self._catch_up()
        if not (frame := frame or self._latest):
            raise BadFrame
        seen = converted(self._decoder.colours.of(frame, time))
        if self._dozing:
            self._dozing.see(seen)
        return seen

    def _catch_up(self) -> list[av.VideoFrame]:
        """Returns the frames that the last packet gave, after any from before a gap."""
        packets, self._aside, held, frames = self._aside, [], [], []
        for packet in packets:
            if packet.is_keyframe and self._gap:
                held, self._gap = self._decoder.start_afresh(packet.stream), False
            frames = self._decoder.video_frames(packet)
            self._latest = frames[-1] if frames else None
            if packet.is_keyframe:
                self._whole_keys = any(frame.pict_type == PictureType.I for frame in frames)
            self._in_order &= all(frame.pts == packet.pts for frame in frames)
        return held + frames


class _Beat:
    """When something should happen next. That is NaN until it has happened twice."""

    def __init__(self) -> None:
        self._last, self.gap = math.nan, math.nan

    @property
    def next(self) -> float:
        return self._last + self.gap

    def note(self, time: float) -> None:
        if time != self._last:
            self._last, self.gap = time, time - self._last
