"""Small pictures for a person to aim and label by. Made only if the node's settings allow it."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from coview_node.app.trace import Trace
from coview_node.media import Frame, Item, Numbers, Picture
from coview_node.signal.grids import as_picture
from coview_node.signal.pictures import THUMBNAIL, crop, small_jpeg, upright
from coview_node.storage.clip import from_jpeg
from coview_shared.messages import ViewInfo
from coview_shared.settings import ViewSettings

_PREVIEW = 400  # pixels along the longer side
_REMEMBER, _EVERY = 65.0, 0.15  # seconds of thumbnails kept, and their spacing
_FRESH = 3.0  # seconds


@dataclass
class Previews:
    settings: ViewSettings

    def __post_init__(self) -> None:
        self._latest: tuple[float, Picture] | None = None
        self._recent: deque[tuple[float, bytes]] = deque(maxlen=round(_REMEMBER / _EVERY))

    def keep(self, item: Item) -> None:
        assert isinstance(item, Frame | Numbers)
        picture = item.read_roughly() if isinstance(item, Frame) else as_picture(item.values)
        self._latest = (time := item.time, picture)
        if not self._recent or time - self._recent[-1][0] >= _EVERY:
            framed = crop(upright(picture, self.settings), self.settings.roi)
            self._recent.append((time, small_jpeg(framed, THUMBNAIL)))

    def whole(self, now: float) -> bytes:
        """The latest frame, outside the `roi` too. Nothing if the camera has stopped."""
        if not self._latest or now - self._latest[0] > _FRESH + 1 / (self.settings.rate or 1):
            return b""
        return small_jpeg(upright(self._latest[1], self.settings), _PREVIEW)

    def thumbnail(self, time: float) -> bytes:
        """The last one taken by then, since the thing may be gone a moment later."""
        return next(
            (data for at, data in reversed(self._recent.copy()) if 0 <= time + 0.02 - at < _FRESH),
            b"",
        )


def previews_of(view: ViewInfo, settings: ViewSettings) -> Previews | Trace | None:
    if view.sense == "pictures" or view.layout.name == "grid":
        return Previews(settings)
    return Trace(settings.channels) if view.sense == "numbers" else None


def marked(jpeg: bytes, box: tuple[float, float, float, float] | None) -> bytes:
    if not (jpeg and box):
        return jpeg
    picture = from_jpeg(jpeg)
    rectangle = np.rint(np.clip(box, 0, 1) * (2 * picture.shape[1::-1])).astype(int).tolist()
    return small_jpeg(cv2.rectangle(picture, rectangle, (0, 220, 255)), THUMBNAIL)
