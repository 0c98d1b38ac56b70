"""Cuts a run of JPEG files into frames as each one ends."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from coview_node.media import BadFrame, Frame, Picture, SourceError
from coview_node.sources.pump import Pump

START, _SCAN, _END = b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"
LARGEST = 32 << 20  # bytes


class JpegSplitter:
    def __init__(self) -> None:
        self._data = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        self._data += data
        whole = []
        while (start := self._data.find(START)) >= 0 and (end := self._end(start)):
            whole.append(bytes(self._data[start:end]))
            del self._data[:end]
        if len(self._data) > LARGEST:
            raise SourceError("what the camera sends is not MJPEG")
        return whole

    def _end(self, start: int) -> int:
        """Step over the headers, whose tables and thumbnails may hold an end marker's bytes."""
        data, at = self._data, start + 2
        while at + 4 <= len(data) and data[at] == 0xFF and data[at : at + 2] != _SCAN:
            at += 2 + int.from_bytes(data[at + 2 : at + 4])
        end = data.find(_END, at)
        return end + 2 if end >= 0 else 0


def newest_frames(jpegs: Pump[bytes]) -> Iterator[Frame]:
    """A picture that has been overtaken is dropped, and only a wanted one is decoded."""
    for arrival, later in jpegs:
        if not later:
            yield Frame(arrival.time, partial(_decode, arrival.item))


def _decode(jpeg: bytes) -> Picture:
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
    if picture is None:
        raise BadFrame
    return picture
