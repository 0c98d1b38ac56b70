"""A view's latest frames, sound or readings, since a lesson is asked for after it has ended."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from coview_node.media import Frame, Item, Numbers, Picture, Relayed, Sound
from coview_node.signal.pictures import changed_share, glimpse
from coview_node.storage.clip import (
    EMPTY_FRAMES,
    LEAD,
    Clip,
    Medium,
    Stored,
    to_jpeg,
    to_packed,
    to_pcm,
)
from coview_shared.messages import SECOND, Content, Flag, Observation

_REMEMBER = 80.0  # seconds: the longest lesson, with what is around it
_MOST_BYTES = 48 * 2**20
_UNCHANGED_EVERY = 0.5  # seconds; what is outside the `roi` may change unnoticed
_ENCODE_EVERY = 5.0  # seconds, for a change that is too small or faint for a glimpse
_SETTLING = 1.0  # seconds before a lesson, in which a still view finds what is moving
# Seconds, from which an event is told from what is usual.
_BEFORE = {"sound": 3.0, "movement": 1.0, "numbers": LEAD}
_SLOW_LEAD, _SLOW_BYTES = 60.0, 2**17  # what a slow sensor's window may need besides, and its room
_AFTER_EVENT = 1.0  # seconds; more than the longest pause that ends one
_CLOCK_ERROR = 0.02  # seconds
_MOST_EVENTS = 400  # more than fit in what is remembered


class _Encoded(NamedTuple):
    time: float
    is_empty: bool
    glimpse: Picture


class MediaBuffer:
    """One thread adds to it, and any may cut from it."""

    def __init__(self, medium: Medium) -> None:
        self.medium = medium
        self._items: deque[Stored] = deque()
        self._size = 0
        self._last: _Encoded | None = None
        self._events: deque[tuple[float, float]] = deque(maxlen=_MOST_EVENTS)
        self._empty: deque[bytes] = deque(maxlen=EMPTY_FRAMES)

    @property
    def empty(self) -> tuple[bytes, ...]:
        """The latest frames in which the view saw nothing."""
        return tuple(self._empty.copy())

    def add(self, item: Item, observations: Sequence[Observation]) -> None:
        """With what the view made of it."""
        assert not isinstance(item, Relayed)
        for event in (o for o in observations if o.content is Content.EVENT):
            stamp = event.stamp / SECOND
            self._events.append((stamp - event.began / 1000, stamp - event.ended / 1000))
        if isinstance(item, Sound):
            self._append(item.time, to_pcm(item.samples))
        elif isinstance(item, Numbers):
            if observations or len(item.values):
                self._append(item.time, to_packed(item))
        elif self.medium == "movement":
            self._append(item.time, to_jpeg(item.read_roughly(), self.medium))
        elif self._is_due(item.time) or any(o.content is Content.NEW for o in observations):
            self._append(item.time, jpeg := self._encoded(item, observations))
            if any(o.content is Content.NOTHING and not o.flags & Flag.DARK for o in observations):
                self._empty.append(jpeg)

    def learn_empty(self, start: float, end: float) -> None:
        frames = [
            data for time, data in self._items.copy() if start - _UNCHANGED_EVERY <= time <= end
        ]
        self._empty = deque(frames, EMPTY_FRAMES)

    def cut(self, start: float, end: float) -> Clip | None:
        before, after = (_SETTLING, 0) if self.medium == "stills" else (LEAD, LEAD)
        kept = self._items.copy()
        before += self._further_back(kept, start - before)
        items = [
            (time - start, data) for time, data in kept if start - before <= time <= end + after
        ]
        return Clip(medium=self.medium, items=tuple(items), empty=self.empty) if items else None

    def moment(self, time: float) -> Clip | None:
        """As little as will describe it again: one frame, a window of sound, or the last event."""
        kept, events = self._items.copy(), [each for each in self._events.copy() if each[0] <= time]
        if self.medium == "stills":
            items = [(0.0, data) for at, data in kept if at <= time + _CLOCK_ERROR][-1:]
        else:
            began, ended = events[-1] if events else (time, time)
            start, end = began - _BEFORE[self.medium], ended + _AFTER_EVENT
            start -= self._further_back(kept, start)
            items = [(at - (began + ended) / 2, data) for at, data in kept if start <= at <= end]
        empty = self.empty[-1:]
        return Clip(medium=self.medium, items=tuple(items), empty=empty) if items else None

    def _encoded(self, frame: Frame, observations: Sequence[Observation]) -> bytes:
        """The last JPEG will do for a while, if neither the view nor a glimpse finds a change."""
        picture, contents = frame.read_roughly(), {o.content for o in observations}
        last, now = self._last, _Encoded(frame.time, Content.NOTHING in contents, glimpse(picture))
        if (
            not last
            or Content.NEW in contents
            or now.is_empty != last.is_empty
            or now.time - last.time >= _ENCODE_EVERY
            or changed_share(now.glimpse, last.glimpse)
        ):
            self._last = now
            return to_jpeg(picture, self.medium)
        return self._items[-1][1]

    def _further_back(self, kept: deque[Stored], start: float) -> float:
        earlier = [len(data) for time, data in kept if start - _SLOW_LEAD <= time < start]
        return _SLOW_LEAD * min(1, _SLOW_BYTES / (sum(earlier) + 1)) * (self.medium == "numbers")

    def _is_due(self, time: float) -> bool:
        return not self._items or time - self._items[-1][0] >= _UNCHANGED_EVERY

    def _append(self, time: float, data: bytes) -> None:
        self._items.append((time, data))
        self._size += len(data)
        oldest = time - _REMEMBER - _SLOW_LEAD * (self.medium == "numbers")
        while self._size > _MOST_BYTES or self._items[0][0] < oldest:
            self._size -= len(self._items.popleft()[1])
