"""Recordings: MCAP files of timed msgpack payloads.

They are written unchunked, so that a crash loses only what was not yet flushed.
"""

import errno
import io
import logging
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mcap.exceptions import EndOfFile, McapError
from mcap.records import Channel, Header, Message
from mcap.stream_reader import StreamReader
from mcap.writer import IndexType, Writer

from coview_shared import __version__
from coview_shared.errors import InputError

FORMAT = 1
WIRE, RESULT = "wire", "result"
NODE, PROBED, WALL = "node", "probed", "wall"  # only in a node's own recording
_PROFILE = "coview/"
_LARGEST_RECORD = 256 * 2**20

log = logging.getLogger(__name__)


class CutShort(InputError):
    """A recording has no end. What came before the cut is sound."""


class Record(NamedTuple):
    time: int  # of arrival, in microseconds
    topic: str
    data: bytes


class Recorder:
    """Writes one recording. Only `path` and `size` may be read from other threads."""

    def __init__(self, path: Path, megabytes: float = math.inf) -> None:
        """Start a new file, with a cap on its size. An existing one is never overwritten."""
        try:
            self._file = path.open("xb")
        except OSError as error:
            raise InputError(f"cannot record to {path}: {error.strerror}") from None
        self.path, self._megabytes = path, megabytes
        self._channels: dict[str, int] = {}
        self._writer = Writer(self._file, use_chunking=False, index_types=IndexType.NONE)
        self._writer.start(profile=f"{_PROFILE}{FORMAT}", library=f"coview {__version__}")
        self.size = self._file.tell()  # bytes written, whether or not they are flushed

    def write(self, record: Record) -> None:
        """Raises OSError once the cap is reached. Closing the file then still leaves it whole."""
        if self.size >= self._megabytes * 2**20:
            raise OSError(errno.EFBIG, f"it has reached its size cap of {self._megabytes:g} MB")
        if record.topic not in self._channels:
            self._channels[record.topic] = self._writer.register_channel(record.topic, "msgpack", 0)
        nanoseconds = record.time * 1000
        self._writer.add_message(
            self._channels[record.topic], nanoseconds, record.data, nanoseconds
        )
        self.size = self._file.tell()

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()  # type: ignore[no-untyped-call]
            self.size = self._file.tell()


class _WholeReads(io.BufferedReader):
    """The mcap reader would pass on the first half of a message as if it were all."""

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > _LARGEST_RECORD:  # a damaged length, for which memory would be set aside
            raise McapError(f"a field of {size} bytes")
        data = super().read(size)
        if len(data) < (size or 0):
            raise EndOfFile
        return data


def read_recording(path: Path, quiet: bool = False, strict: bool = False) -> Iterator[Record]:
    """Yield the records in the order written. A file cut short is read up to the cut.

    The cut is then logged unless `quiet`, or raised as CutShort if `strict`.
    """
    topics: dict[int, str] = {}
    opened, count = False, 0
    try:
        with _WholeReads(io.FileIO(path)) as file:
            for item in StreamReader(
                file, emit_chunks=True, record_size_limit=_LARGEST_RECORD
            ).records:
                if not opened:
                    _check_profile(path, item.profile if isinstance(item, Header) else "")
                    opened = True
                elif isinstance(item, Channel):
                    topics[item.id] = item.topic
                elif isinstance(item, Message):
                    count += 1
                    yield Record(item.log_time // 1000, topics[item.channel_id], item.data)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (McapError, struct.error, ValueError, KeyError, OverflowError, MemoryError) as error:
        if not opened:
            raise InputError(
                f"{path}: not an MCAP recording. Media files need NAME=FILE."
            ) from None
        if not isinstance(error, EndOfFile):
            raise InputError(f"{path}: damaged after {count} messages") from None
        if strict:
            raise CutShort(f"{path}: it was cut short after {count} messages") from None
        if not quiet:
            log.warning("%s was cut short; read its first %d messages", path, count)


def _check_profile(path: Path, profile: str) -> None:
    if not profile.startswith(_PROFILE):
        raise InputError(f"{path}: an MCAP file, but not a Coview recording")
    if (version := profile.removeprefix(_PROFILE)) != str(FORMAT):
        raise InputError(f"{path}: expected format {FORMAT}, got {version[:20]!r}. Upgrade Coview.")
