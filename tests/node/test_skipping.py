"""A live stream's frames are decoded only if they are needed, and are then the same."""

import io

import av
import cv2
import numpy as np
import pytest

from coview_node.sources.decoding import Decoder
from coview_node.sources.mjpeg import JpegDecoder
from coview_node.sources.network.skipping import Skipping
from tests.support.media import scene

FRAMES = 200
H264 = {"x264-params": "keyint=10:scenecut=0:bframes=0"}


def encoded(codec, options):
    with av.open(data := io.BytesIO(), "w", "matroska") as container:
        stream = container.add_stream(codec, 25, options, width=80, height=60)
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        backdrop = np.ascontiguousarray(scene("disc")[::4, ::4])
        for index in range(FRAMES):
            frame = av.VideoFrame.from_ndarray(np.roll(backdrop, index, axis=1), "bgr24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return data.getvalue()


def played(data, wanted):
    """The wanted pictures, and the share of the packets that was decoded."""

    class Counting(Decoder):
        def video_frames(self, packet):
            decoded.append(packet)
            return super().video_frames(packet)

    with av.open(io.BytesIO(data)) as container:
        skipping, decoded = Skipping(Counting(container)), []
        packets = enumerate(packet for packet in container.demux() if packet.size)
        reads = (read for index, packet in packets for read in skipping.take(packet, index / 25))
        pictures = {index: read() for index, read in enumerate(reads) if index in wanted}
    return pictures, len(decoded) / FRAMES


@pytest.mark.parametrize(
    ("codec", "options", "wanted", "most"),
    [
        ("libx264", H264, range(4, FRAMES, 30), 0.35),
        ("libx264", H264, range(0, FRAMES, 5), 1),
        ("libx264", H264, [0, 40, 80, 83, 84, 150, 159, 160], 0.9),
        ("mjpeg", {}, range(0, FRAMES, 5), 0.25),
        ("libx264", {"x264-params": "keyint=10:bframes=2:b-adapt=0"}, range(1, 190, 30), 1),
        ("libx264", {"x264-params": "keyint=10:bframes=0:intra-refresh=1"}, range(1, 190, 30), 1),
    ],
)
def test_wanted_pictures_are_those_of_a_full_decoding(codec, options, wanted, most):
    data = encoded(codec, options)
    (every, all_of_it), (some, share) = played(data, range(FRAMES)), played(data, wanted)
    assert list(some) == list(wanted)
    assert all(np.array_equal(picture, every[index]) for index, picture in some.items())
    assert share <= most <= all_of_it


@pytest.mark.parametrize(
    ("size", "shape"), [(None, 240), ((640, 480), 240), ((160, 16), 120), ((16, 16), 30)]
)
def test_a_jpeg_is_decoded_at_the_smallest_scale_that_is_large_enough(size, shape):
    decode, data = JpegDecoder(size), cv2.imencode(".jpg", scene("disc"))[1].tobytes()
    assert [decode(data).shape for _ in range(2)] == [(shape, shape * 4 // 3, 3)] * 2
