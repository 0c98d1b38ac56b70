"""A video or sound file."""

import heapq
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress

import av
from av.container import InputContainer

from coview_node.media import Frame, Sense, Sound, end_of
from coview_node.sources.decoding import decode, tracks
from coview_shared.errors import InputError
from coview_shared.settings import ViewSettings


class MediaFile:
    def __init__(self, settings: ViewSettings) -> None:
        self._path = settings.source
        self.times: list[float] | None = None  # of its frames, in place of the file's own
        with self._open() as container:
            self.senses = tuple(tracks(container))
            self.duration: float | None = (container.duration or 0) / av.time_base
        if not self.senses:
            raise InputError(f"{self._path}: holds neither pictures nor sound")

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        """Each track is read by itself, since a file may store one well ahead of the other."""
        with ExitStack() as stack:
            chosen = [
                stack.enter_context(closing(self._timed(s))) for s in self.senses if s in senses
            ]
            yield from heapq.merge(*chosen, key=end_of)

    def count_frames(self, expected: int) -> int:
        """Packets are quick to count, but only decoding is sure."""
        with self._open() as container, suppress(av.FFmpegError):
            packets = container.demux(tracks(container)["pictures"])
            if sum(bool(p.size and not p.is_discard) for p in packets) == expected:
                return expected
        return sum(1 for _ in self._track("pictures"))

    def _timed(self, sense: Sense) -> Generator[Frame | Sound]:
        with closing(self._track(sense)) as items:
            if self.times is None:
                yield from items
            elif sense == "sound":  # it starts with the first frame
                yield from (item._replace(time=item.time + self.times[0]) for item in items)
            else:
                count = 0
                for count, item in enumerate(items, 1):
                    if count <= len(self.times):
                        yield item._replace(time=self.times[count - 1])
                if count != len(self.times):
                    raise InputError(
                        f"{self._path}: {count} frames can be decoded, "
                        f"but there are {len(self.times)} times"
                    )

    def _track(self, sense: Sense) -> Generator[Frame | Sound]:
        with self._open() as container:
            try:
                yield from decode(container, [tracks(container)[sense]])
            except av.FFmpegError as error:
                raise InputError(f"{self._path}: damaged: {error.strerror}") from None

    def _open(self) -> InputContainer:
        try:
            return av.open(self._path, metadata_errors="replace")
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from None
        except av.FFmpegError:
            raise InputError(f"{self._path}: not a video or sound file, or damaged") from None
