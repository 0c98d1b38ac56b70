import threading

import numpy as np
import pytest

from coview.stream.points import to_point
from coview_node.capture import Describer
from coview_node.media import Frame
from coview_shared.messages import SECOND, Content, Flag
from tests.node.test_views import make, see
from tests.support.gestures import GESTURES, gesture
from tests.support.media import write_spans, write_video
from tests.support.processes import replayed, until


def watch(frames, fps=10, **options):
    return see(make("descriptor=motion", **options), frames, fps=fps)


def events(seen):
    return [observation for observation in seen if observation.content is Content.EVENT]


def point(name, fps=10, seed=0):
    [event] = events(watch(gesture(name, fps, seed), fps))
    return to_point(event.descriptor, make("descriptor=motion").info.layout)


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_a_gesture_is_one_event_with_its_interval(fps):
    seen = watch(gesture("nod", fps), fps)
    [event] = events(seen)
    assert event.stamp / SECOND - event.began / 1000 == pytest.approx(0.5, abs=0.2)
    assert event.stamp / SECOND - event.ended / 1000 == pytest.approx(1.3, abs=0.2)
    assert len(seen) in (10, 11, 12)
    assert [bool(seen[index].flags & Flag.BUSY) for index in (0, 5, -1)] == [False, True, False]


def test_gestures_are_told_apart_across_heads_and_frame_rates():
    taught = np.array([point(name) for name in GESTURES])
    for name in GESTURES:
        apart = ((taught - point(name, fps=15, seed=1)) ** 2).sum(axis=1)
        assert GESTURES[apart.argmin()] == name


def test_noise_lamps_cuts_and_a_new_picture_size_are_no_movement():
    stills = [next(gesture("still", seed=seed)) for seed in range(8)]
    flicker = [stills[0] // (1 + index % 2) for index in range(8)]
    frames = [stills[0]] * 8 + flicker + stills + [stills[0][:1, :1], stills[0][:50]] * 2
    assert {(o.content, o.flags) for o in watch(frames)} == {(Content.NOTHING, 0)}


@pytest.mark.parametrize(("kind", "flags"), [("objects", Flag.DARK), ("states", 0)])
def test_darkness_is_a_fault_only_where_things_come_and_go(kind, flags):
    seen = watch([frame // 40 for frame in gesture("still")], kind=kind)
    assert {observation.flags for observation in seen} == {flags}


def test_a_movement_outside_the_roi_is_not_seen():
    assert not events(see(make("descriptor=motion", "roi=0,0,0.15,1"), gesture("nod"), fps=10))


def test_a_movement_is_not_followed_across_an_outage():
    view, frames = make("descriptor=motion"), list(gesture("shake"))
    assert not events(see(view, frames[:10], fps=10) + see(view, frames[-5:], start=3600, fps=10))


def test_a_live_view_that_is_held_up_loses_no_frame():
    seen, stop = [], threading.Event()
    describer = Describer(make("descriptor=motion"), seen.append, stop)
    for index, picture in enumerate(list(gesture("nod"))[3:18]):
        describer.offer(Frame(index / 10, lambda picture=picture: picture))
    describer.start()
    try:
        until(lambda: events(seen))
    finally:
        stop.set()
        describer.join()


def test_taught_gestures_are_recognised_in_a_video(tmp_path):
    names = ["nod", "shake", "shake", "nod"]
    frames = (frame for seed, name in enumerate(names) for frame in gesture(name, seed=seed))
    video = write_video(tmp_path / "a.mp4", frames)
    labels = write_spans(tmp_path / "l.csv", [(0, 2, "nod"), (2, 4, "shake")])
    results = replayed(f"cam={video}", "--set=cam.descriptor=motion", "--labels", labels)
    answers = [[r["label"] for r in results if r["time"] < end][-1] for end in (6.1, 8.1)]
    assert answers == names[2:]
