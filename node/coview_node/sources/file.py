"""A video or sound file."""

from collections.abc import Generator

import av
from av.container import InputContainer

from coview_node.media import Frame, Sense, Sound
from coview_node.sources.decoding import decode, tracks
from coview_shared.errors import InputError
from coview_shared.settings import ViewSettings


class MediaFile:
    def __init__(self, settings: ViewSettings) -> None:
        self._path = settings.source
        with self._open() as container:
            self.senses = tuple(tracks(container))
            self.duration: float | None = (container.duration or 0) / av.time_base
        if not self.senses:
            raise InputError(f"{self._path}: holds neither pictures nor sound")

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        with self._open() as container:
            chosen = [track for sense, track in tracks(container).items() if sense in senses]
            try:
                yield from decode(container, chosen)
            except av.FFmpegError as error:
                raise InputError(f"{self._path}: damaged: {error.strerror}") from None

    def _open(self) -> InputContainer:
        try:
            return av.open(self._path, metadata_errors="replace")
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from None
        except av.FFmpegError:
            raise InputError(f"{self._path}: not a video or sound file, or damaged") from None
