"""An RTSP or HTTP camera, and its sound."""

import time
from collections.abc import Generator

import av

from coview_node.media import Frame, Sense, Sound, SourceError
from coview_node.sources.decoding import decode, tracks
from coview_node.sources.sample_clock import SampleClock
from coview_shared.settings import ViewSettings

_TIMEOUTS = (5.0, 2.0)  # seconds to open, and to wait for data
_OPTIONS = {"rtsp_transport": "tcp", "analyzeduration": "500000", "tls_verify": "1"}


class NetworkStream:
    senses: tuple[Sense, ...] = ("pictures", "sound")
    duration: float | None = None

    def __init__(self, settings: ViewSettings) -> None:
        self._address = settings.source

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        """Stamp on arrival, since the times that cameras report are often wrong."""
        clock = SampleClock()
        try:
            with av.open(
                self._address, options=_OPTIONS, timeout=_TIMEOUTS, metadata_errors="replace"
            ) as container:
                found = tracks(container)
                if lacking := senses - found.keys():
                    raise SourceError(f"the stream has no {lacking.pop()}")
                for item in decode(container, [found[sense] for sense in sorted(senses)]):
                    if isinstance(item, Frame):
                        yield Frame(time.monotonic(), item.read)
                    else:
                        yield clock.stamp(item.samples, time.monotonic())
        except av.ExitError:
            raise SourceError("the camera does not answer") from None
        except av.FFmpegError as error:
            raise SourceError(error.strerror) from None
        raise SourceError("the stream ended")
