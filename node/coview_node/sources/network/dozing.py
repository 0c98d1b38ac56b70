"""Guesses which frames of a still scene show nothing new, without decoding them.

An encoder spends bytes on what changes, so a packet that is larger than those of the still scene
is a sign. A small thing may give no such sign, and is then not seen before the next key frame.
"""

from collections import deque
from typing import Any

import av

from coview_node.media import Frame, Picture
from coview_node.signal.pictures import changed_share, glimpse

_GROWTH = 1.3  # a still scene's packets seldom pass their earlier largest by more
_MOST_FRAMES = 150  # from one key frame to the next; with more, too much could go unseen
_REMEMBERED = 8  # runs of packets, each from one key frame to the next


class Dozing:
    def __init__(self) -> None:
        self._frame: Frame | None = None  # the last that was looked at, since the key frame
        self._scene: Picture | None = None  # a small copy, from when it last changed
        self._sizes: list[int] | None = None  # since the key frame, if the scene has been still
        self._usual: deque[list[int]] = deque(maxlen=_REMEMBERED)  # the same, for those before
        self._woken = False

    def see(self, frame: Frame) -> None:
        self._frame, small = frame, glimpse(frame.read_roughly())
        if self._scene is None or changed_share(small, self._scene):
            self._scene = small
            self._start_over()

    def stand_in(self, packet: "av.Packet[Any]") -> Frame | None:
        """Is given every packet. Returns a frame, if that will do for the packet's own."""
        if packet.is_keyframe:
            if self._sizes:
                self._usual.append(self._sizes)
            self._sizes, self._frame, self._woken = [], None, False
        elif self._sizes is None or len(self._sizes) >= _MOST_FRAMES:
            self._start_over()
        else:
            self._woken |= packet.size > _GROWTH * self._largest(len(self._sizes))
            self._sizes.append(packet.size)
        return self._frame if self._usual and not self._woken else None

    def _largest(self, place: int) -> int:
        """Those that follow a key frame closely are larger, as they make up for its coarseness."""
        return max((max(run[min(place, len(run) // 2) :]) for run in self._usual), default=0)

    def _start_over(self) -> None:
        self._sizes = None
        self._usual.clear()
