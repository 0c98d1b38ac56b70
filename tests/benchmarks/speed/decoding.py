"""A whole node on an RTSP camera, beside a program that only reads every frame with OpenCV.

The camera is simulated: real footage, enlarged, with a sensor's noise, and encoded as cameras do.
It needs the programs ffmpeg and mediamtx.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from coview_node.sources.mjpeg import JpegDecoder
from tests.benchmarks.data import data_folder
from tests.benchmarks.speed.footage import frames, jpeg
from tests.benchmarks.speed.timing import by_turns, ms
from tests.benchmarks.speed.zones import cpu_seconds
from tests.support.processes import Process, Site, until
from tests.support.sensors import RtspCamera

SECONDS = 16
READER = """import cv2, sys
cv2.setNumThreads(1)
video = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
while video.read()[0]:
    print(flush=True)
"""
# The filters that pick each scene. In the busy one, somebody is walking for most of the time.
SCENES = {
    "still": "trim=end_frame=1,loop=-1:1,setpts=N/25/TB",
    "busy": "trim=start=2,setpts=(PTS-STARTPTS)/2",
}


def film(source, folder, scene, size, bits, seconds):
    """`scene` is a filter, and `bits` has the encoder's options for the bit rate."""
    filters = f"{scene},scale={size[0]}:{size[1]},fps=25,noise=c0s=4:c0f=t"
    encoding = f"-an -t {seconds} -c:v libx264 -preset superfast -bf 0 -g 50 {bits}"
    words = ["-y", "-v", "error", "-i", source, "-vf", filters, *encoding.split()]
    subprocess.run(["ffmpeg", *words, path := folder / "film.mp4"], check=True)
    return path


def shares(folder, video, rate, settings):
    """Of a core, at the same time: the node's, and the reader's. Then of results with a thing."""
    with ExitStack() as stack:

        def start(*given, **options):
            stack.callback((process := Process(*given, **options)).end, 9)
            return process

        camera = RtspCamera(folder, start, video, encoding="-c:v copy")
        site = Site(Path(tempfile.mkdtemp(dir=folder)), start)
        aggregator = site.aggregator("serve", rated := f"--set=every_zone.rate={rate}")
        node = site.node(f"cam={camera.address}", rated, *(f"--set={s}" for s in settings))
        reader = start([sys.executable, "-c", READER, camera.address])
        aggregator.awaits(cam="clean")
        until(lambda: reader.lines)
        time.sleep(4)
        before, since = (
            np.array([cpu_seconds(p.pid) for p in (node, reader)]),
            len(aggregator.lines),
        )
        time.sleep(SECONDS)
        spent = np.array([cpu_seconds(p.pid) for p in (node, reader)]) - before
        seen = np.mean([result["label"] != "empty" for result in aggregator.results(since=since)])
    return *(spent / SECONDS), seen


def rows():
    source = data_folder() / "video/people-one-by-one.mp4"
    with tempfile.TemporaryDirectory() as name:
        for scene, size, rate, *settings in (
            ("still", (1920, 1080), 5, "cam.doze=true"),
            ("still", (1920, 1080), 5),
            ("still", (1920, 1080), 0.2),
            ("busy", (1920, 1080), 5),
            ("busy", (1920, 1080), 5, "cam.doze=true"),
            ("busy", (1920, 1080), 5, "node.lessons_mb=0"),
            ("still", (640, 360), 5),
            ("busy", (640, 360), 5),
        ):
            most = "4M" if size[1] > 720 else "512k"
            bits = f"-crf 26 -maxrate {most} -bufsize {most}"
            video = film(source, folder := Path(name), SCENES[scene], size, bits, 8)
            ours, theirs, seen = shares(folder, video, rate, settings)
            yield (
                f"{rate} Hz, {size[1]}p25, {', '.join([scene, *settings])}: a thing in {seen:.0%}",
                f"{ours:.1%} of a core",
                f"OpenCV reading every frame, {theirs:.1%}",
                f"{ours / theirs:.2f} times the CPU",
            )
    data = jpeg(cv2.resize(frames(60)[-1], (1920, 1080))).tobytes()
    reduced, whole = by_turns(*(partial(JpegDecoder(s), data) for s in ((480, 270), None)))
    yield (
        "a JPEG of 1080p with size=480x270",
        ms(reduced),
        f"all of it, {ms(whole)}",
        f"{reduced / whole:.2f} times the CPU",
    )
