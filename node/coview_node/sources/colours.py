"""Turns a decoder's frames into pictures, whole or at half their size."""

import threading
from functools import partial
from typing import cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from coview_node.media import Frame, Picture

_LARGE = 1920  # pixels along the longer side
_PLAIN = ("yuv420p", "yuvj420p")  # what cameras send: a plane of bytes for each component


class Colours:
    """Any thread may read its frames, at any time."""

    def __init__(self) -> None:
        self._for_whole, self._for_half = VideoReformatter(), VideoReformatter()
        self._turn = threading.Lock()

    def of(self, frame: av.VideoFrame, time: float) -> Frame:
        whole = partial(self._picture, self._for_whole, frame, frame.rotation)
        return Frame(time, whole, partial(self._half, frame))

    def _half(self, frame: av.VideoFrame) -> Picture | None:
        """FFmpeg is slow to scale, so the planes are halved before it sees them."""
        width, height, form = frame.width, frame.height, frame.format.name
        if max(width, height) < _LARGE or width % 4 or height % 4 or form not in _PLAIN:
            return None
        half = av.VideoFrame(width // 2, height // 2, form)
        half.colorspace, half.color_range = frame.colorspace, frame.color_range
        for large, small in zip(frame.planes, half.planes, strict=True):
            size = small.width, small.height
            cv2.resize(_pixels(large), size, _pixels(small), interpolation=cv2.INTER_AREA)
        return self._picture(self._for_half, half, frame.rotation)

    def _picture(self, tool: VideoReformatter, frame: av.VideoFrame, degrees: int) -> Picture:
        with self._turn:
            picture = tool.reformat(frame, format="bgr24", threads=1).to_ndarray()
        turns = round(degrees / 90)
        return np.ascontiguousarray(np.rot90(picture, turns) if turns else picture)


def _pixels(plane: VideoPlane) -> Picture:
    rows: Picture = np.frombuffer(cast(bytes, plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: plane.height, : plane.width]
