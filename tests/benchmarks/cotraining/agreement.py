"""Yes and no: real speech, with nods and shakes that are warped from photographs."""

from itertools import pairwise

import cv2
import numpy as np

from coview.recognise.points import to_point
from coview_node.edition1.mfcc import Mfcc
from coview_node.edition1.motion import Motion
from coview_node.edition1.sparse_flow import displacement
from coview_node.signal.flow import STEP
from coview_node.signal.pictures import working_copy
from coview_shared.settings import ViewSettings
from tests.benchmarks.cotraining.splits import OCCLUDED, Split, draw_within, lay_out
from tests.benchmarks.scenes.plan import Scene, Visit
from tests.benchmarks.scenes.staging import FPS, RATE, gesture, utterance

WORDS, UNLABELLED, POOL = ("no", "yes"), 50, 100
SCENE = Scene(length=1.3, gap=0, pause=0.1)


class Agreement:
    name, views, disagreements = "agreement", ("speech", "gesture"), (0, 30, 50, 70, 90, 98)

    def __init__(self, data):
        rng, settings = np.random.default_rng(0), ViewSettings(source="-")
        mfcc, motion = Mfcc(settings), Motion()
        clips = [sorted(data.glob(f"sounds/yes-no/{word}/*.wav"))[:POOL] for word in WORDS]
        sounds = [utterance(path) for paths in clips for path in paths]
        sounds += [babble(sounds, rng) for _ in range(POOL)]
        faces = sorted(data.glob("faces/*.jpg"))
        movements = [
            velocities(gesture(SCENE, Visit(word, rng.choice(faces)), fault, rng), rng)
            for word, fault in (("no", None), ("yes", None), ("no", "absent"))
            for _ in range(POOL)
        ]
        self._points = [
            np.array([to_point(descriptor.describe(item), descriptor.layout) for item in items])
            for descriptor, items in ((mfcc, sounds), (motion, movements))
        ]

    def split(self, case, seed):
        rng = np.random.default_rng(seed)
        truth, labelled, corruption = lay_out(case, len(WORDS), UNLABELLED, rng)
        Xs = []
        for points, occluded in zip(self._points, corruption.T == OCCLUDED, strict=True):
            rows = truth * POOL + draw_within(truth, POOL, rng)
            rows[occluded] = len(WORDS) * POOL + rng.permutation(POOL)[: occluded.sum()]
            Xs.append(points[rows])
        return Split(Xs, truth, labelled, corruption)


def babble(sounds, rng):
    voices = (np.resize(sounds[i], RATE) for i in rng.integers(len(sounds), size=8))
    return sum(np.roll(voice, rng.integers(RATE)) for voice in voices) / 3


def velocities(frames, rng):
    """As a node measures them, at its own rate."""
    greys = (cv2.cvtColor(working_copy(frame), cv2.COLOR_BGR2GRAY) for frame in frames)
    noisy = ((grey + rng.normal(0, 1, grey.shape)).clip(0, 255).astype("u1") for grey in greys)
    steps = round(1 / FPS / STEP)
    return np.repeat([displacement(*pair) * FPS for pair in pairwise(noisy)], steps, axis=0)
