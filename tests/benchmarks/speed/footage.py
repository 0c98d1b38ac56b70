"""Real frames at 640 x 480."""

import cv2

from tests.benchmarks.data import data_folder


def frames(count=300):
    """At 5 Hz, from an empty room on. People come and go."""
    video, kept = cv2.VideoCapture(str(data_folder() / "video/people-one-by-one.mp4")), []
    step = round(video.get(cv2.CAP_PROP_FPS) / 5)
    for index in range(count * step):
        picture = video.read()[1]
        if index % step == 0:
            kept.append(cv2.resize(picture, (640, 480)))
    return kept


def jpeg(picture):
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
