"""Pictures and sound out of anything that FFmpeg can open."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream

from coview_node import MOST_PIXELS
from coview_node.media import SAMPLE_RATE, Frame, Sense, Sound
from coview_node.signal.picture_files import TooManyPixels
from coview_node.sources.colours import Colours
from coview_node.sources.mixer import Mixer

# Before version 19, PyAV refuses a file whose title is not UTF-8, unless it is given this.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


def open_container(
    source: Any, options: dict[str, str] | None = None, **more: Any
) -> InputContainer:
    """FFmpeg decodes frames while it opens, so the limit is given then too."""
    limit = {"max_pixels": str(MOST_PIXELS)}
    container: InputContainer = av.open(
        source, "r", options=(options or {}) | limit, **_LENIENT, **more
    )
    for codec in filter(None, (stream.codec_context for stream in container.streams.video)):
        codec.options = dict(limit)
        if codec.width * codec.height > MOST_PIXELS:
            container.close()
            raise TooManyPixels
    return container


def tracks(container: InputContainer) -> dict[Sense, Stream]:
    """The first track of each sense. A sound file's cover art is not a video."""
    videos = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    found: dict[Sense, Stream] = {}
    if videos:
        found["pictures"] = videos[0]
    if container.streams.audio:
        found["sound"] = container.streams.audio[0]
    return found


class Resampler:
    """Any rate, depth and channel count to mono at SAMPLE_RATE."""

    def __init__(self) -> None:
        self._resampler = av.AudioResampler(format="flt", rate=SAMPLE_RATE)
        self._form: tuple[str, str, int] | None = None
        self._mixer = Mixer()

    def convert(self, frame: av.AudioFrame) -> Iterator[Sound]:
        form = (frame.format.name, frame.layout.name, frame.sample_rate)
        if self._form not in (None, form):  # joined files and broadcasts change midway
            self._resampler = av.AudioResampler(format="flt", rate=SAMPLE_RATE)
        self._form = form
        for part in self._resampler.resample(frame):
            mono = self._mixer.mix(part.to_ndarray().reshape(part.samples, -1))
            mono[np.isnan(mono)] = 0
            yield Sound(part.time or 0.0, mono.clip(-1, 1))


class Decoder:
    """Gives times from the container's start. A damaged packet is skipped."""

    def __init__(self, container: InputContainer, fps: float | None = None) -> None:
        """With `fps`, frames are timed by their number."""
        self._start, self._fps = (container.start_time or 0) / av.time_base, fps
        self._resampler, self.colours = Resampler(), Colours()
        self._time, self._count, self._guess = 0.0, 0, guessed_rate(container)

    def decode(self, packet: "av.Packet[Any]") -> Iterator[Frame | Sound]:
        for frame in _decoded(packet):
            if isinstance(frame, av.AudioFrame):
                for sound in self._resampler.convert(frame):
                    yield Sound(sound.time - self._start, sound.samples)
            elif isinstance(frame, av.VideoFrame):
                yield self.colours.of(frame, self._time_of(frame))

    def video_frames(self, packet: "av.Packet[Any]") -> list[av.VideoFrame]:
        """For a caller that does the timing."""
        return [frame for frame in _decoded(packet) if isinstance(frame, av.VideoFrame)]

    def start_afresh(self, stream: Stream) -> list[av.VideoFrame]:
        """Forget earlier frames, as after a seek. Returns those that were not yet given."""
        (end := av.Packet()).stream = stream
        held = [frame for frame in _decoded(end) if isinstance(frame, av.VideoFrame)]
        stream.codec_context.flush_buffers()
        return held

    def _time_of(self, frame: av.VideoFrame) -> float:
        if self._fps:
            self._time = self._count / self._fps
        elif frame.pts is None:
            self._time += 1 / self._guess
        else:
            self._time = frame.time - self._start
        self._count += 1
        return self._time


def guessed_rate(container: InputContainer) -> float:
    return float(next((s.guessed_rate for s in container.streams.video), None) or 25)


def _decoded(packet: "av.Packet[Any]") -> list[Any]:
    """Decoders report damage with all sorts of errors, such as that of a denied permission."""
    try:
        return list(packet.decode())
    except av.InvalidDataError:
        return []
    except av.FFmpegError:
        if not (codec := packet.stream.codec_context) or not codec.is_open:  # no packet would do
            raise
        return []
