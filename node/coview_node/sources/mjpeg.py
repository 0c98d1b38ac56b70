"""Cuts a run of JPEG files, with nothing between them, into pictures as each one ends."""

from coview_node.media import SourceError

_START, _SCAN, _END = b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"
_LARGEST = 32 << 20  # bytes


class JpegSplitter:
    def __init__(self) -> None:
        self._data = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        self._data += data
        whole = []
        while (start := self._data.find(_START)) >= 0 and (end := self._end(start)):
            whole.append(bytes(self._data[start:end]))
            del self._data[:end]
        if len(self._data) > _LARGEST:
            raise SourceError("what the camera sends is not MJPEG")
        return whole

    def _end(self, start: int) -> int:
        """Step over the headers, whose tables and thumbnails may hold an end marker's bytes."""
        data, at = self._data, start + 2
        while at + 4 <= len(data) and data[at] == 0xFF and data[at : at + 2] != _SCAN:
            at += 2 + int.from_bytes(data[at + 2 : at + 4])
        end = data.find(_END, at)
        return end + 2 if end >= 0 else 0
