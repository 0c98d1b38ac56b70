"""Pictures and sound out of anything that FFmpeg can open."""

from collections.abc import Generator, Iterator
from functools import partial

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.reformatter import VideoReformatter

from coview_node.media import SAMPLE_RATE, Frame, Picture, Sense, Sound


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

    def convert(self, frame: av.AudioFrame) -> Iterator[Sound]:
        form = (frame.format.name, frame.layout.name, frame.sample_rate)
        if self._form not in (None, form):  # joined files and broadcasts change midway
            self._resampler = av.AudioResampler(format="flt", rate=SAMPLE_RATE)
        self._form = form
        for part in self._resampler.resample(frame):
            mono = part.to_ndarray().reshape(part.samples, -1).mean(axis=1, dtype=np.float32)
            yield Sound(part.time or 0.0, np.nan_to_num(mono).clip(-1, 1))


def decode(container: InputContainer, streams: list[Stream]) -> Generator[Frame | Sound]:
    """Yield with times from the container's start. A damaged packet is skipped."""
    start = (container.start_time or 0) / av.time_base
    resampler, reformatter, time = Resampler(), VideoReformatter(), 0.0
    for packet in container.demux(streams):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue
        for frame in frames:
            if isinstance(frame, av.AudioFrame):
                for sound in resampler.convert(frame):
                    yield Sound(sound.time - start, sound.samples)
            elif isinstance(frame, av.VideoFrame):
                if frame.pts is None:  # a bare H.264 or MJPEG file has a rate, but no times
                    time += 1 / float(container.streams.video[0].guessed_rate or 25)
                else:
                    time = frame.time - start
                yield Frame(time, partial(_upright, frame, reformatter))


def _upright(frame: av.VideoFrame, reformatter: VideoReformatter) -> Picture:
    picture = reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))
