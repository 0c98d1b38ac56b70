"""What a node keeps of a lesson gives what other settings would have made of it."""

from pathlib import Path

import numpy as np
import pytest

from coview.recognise.points import to_point
from coview_node.lessons.buffer import MediaBuffer
from coview_node.lessons.redescribe import describe_again
from coview_node.lessons.worker import HeldMoments, LessonWorker
from coview_node.media import Frame, Sound
from coview_node.storage.clip import Clip, from_jpeg, medium_of
from coview_node.storage.lessons import LessonStore
from coview_shared.errors import InputError
from coview_shared.messages import Content, Describe, Keep, Tidy
from tests.node.test_views import make
from tests.support.gestures import gesture
from tests.support.media import RATE, hiss, noisy, scene, tone
from tests.support.processes import until

GOLDEN = Path(__file__).parents[1] / "golden"


def frames(pictures, fps=5):
    return [Frame(index / fps, lambda p=p: p) for index, p in enumerate(pictures)]


def stills():
    rng = np.random.default_rng(0)
    return frames([noisy(scene(thing), rng) for thing in [None] * 10 + ["wedge"] * 10])


def sounds():
    samples = hiss(5) + np.concatenate(
        [np.zeros(3 * RATE), tone(700, 0.5), np.zeros(3 * RATE // 2)]
    )
    return [
        Sound(i / RATE, samples[i : i + 800].astype(np.float32)) for i in range(0, 5 * RATE, 800)
    ]


def taken_in(view, items):
    footage, seen = MediaBuffer(medium_of(view.info)), []
    for item in filter(view.wants, items):
        footage.add(item, observations := list(view.observe(item)))
        seen += observations
    return footage, [observation for observation in seen if observation.descriptor]


@pytest.mark.parametrize(
    ("items", "before", "after", "kind"),
    [
        (stills, [], ["rotation=90", "roi=0.1,0.1,0.8,0.8"], "objects"),
        (stills, [], ["descriptor=words"], "objects"),
        (stills, [], ["focus=frame"], "objects"),
        (stills, ["roi=0,0,0.1,0.1"], [], "states"),  # nothing had changed within that region
        (sounds, ["sound=events", "edition=1"], ["sound=events"], "objects"),
        (sounds, ["sound=events"], ["sound=steady"], "objects"),
        (
            lambda: frames(gesture("nod", seconds=3), 10),
            ["descriptor=motion"],
            ["descriptor=motion", "rotation=90"],
            "objects",
        ),
    ],
)
def test_a_clip_is_described_as_the_view_would_have_live(items, before, after, kind):
    footage, _ = taken_in(make(*before, kind=kind), items())
    _, live = taken_in(view := make(*after, kind=kind), items())
    wanted = min(live, key=lambda seen: abs(seen.stamp - 3.4e6))
    time = wanted.stamp / 1e6 - (wanted.began + wanted.ended) / 2000 * (
        wanted.content is Content.EVENT
    )
    unused, start = make(*after, kind=kind), max(0, time - 0.7)
    first, second = describe_again(unused, footage.cut(start, time + 0.5), [time - start] * 2)
    a, b = (to_point(seen.descriptor, view.info.layout) for seen in (wanted, first))
    assert (a - b) @ (a - b) < view.info.layout.alike / (1 if kind == "states" else 2)
    assert first == second
    if "roi=0,0,0.1,0.1" not in before and "sound=steady" not in after:
        [held] = describe_again(unused, footage.moment(time), [0])
        b = to_point(held.descriptor, view.info.layout)
        assert (a - b) @ (a - b) < view.info.layout.alike


def test_a_thing_that_comes_into_view_just_after_its_sound_is_described_again():
    footage, _ = taken_in(make(), stills())  # it comes at 2 s
    early, then = describe_again(make("descriptor=words"), footage.cut(1.5, 4), [0.3, 0.5])
    assert early.descriptor == then.descriptor


@pytest.mark.parametrize("after", ["roi=0,0,0.2,0.2", "descriptor=motion", "sound=events"])
def test_what_a_view_cannot_find_in_a_clip_is_none(after):
    footage, _ = taken_in(make(), stills())
    assert describe_again(make(after), footage.cut(2, 4), [1]) == [None]


def test_memory_holds_only_the_last_while():
    footage = MediaBuffer("sound")
    for second in range(200):
        footage.add(Sound(second, np.zeros(10, np.float32)), ())
    assert footage.cut(50, 60) is None
    assert len(footage.cut(130, 190).items) == 73


def test_a_still_scene_is_seldom_encoded_and_no_change_is_left_out():
    rng, view = np.random.default_rng(0), make("roi=0,0,0.2,0.2")
    things = [None] * 60 + ["wedge"] * 10 + [None] * 10  # outside the region
    footage, _ = taken_in(view, frames([noisy(scene(thing), rng) for thing in things]))
    kept = footage.cut(0, 16).items
    assert len(kept) == 27
    assert len({jpeg for _, jpeg in kept}) == 5
    for time, jpeg in kept:
        apart = abs(from_jpeg(jpeg).astype(int) - scene(things[round(5 * time)]))
        assert (apart > 40).mean() < 0.002


def test_the_oldest_clips_make_room_and_one_that_is_too_large_takes_none_away(tmp_path):
    store, clip = LessonStore(tmp_path, 1), Clip(medium="sound", items=((0, bytes(400_000)),))
    gone = [store.put("default", v, lesson, clip) for lesson, v in ((9, "a"), (10, "b"), (11, "a"))]
    assert [[each.lesson for each in own] for own in gone] == [[], [], [9]]
    with pytest.raises(InputError, match="lessons_mb"):
        store.put("default", "a", 12, clip.model_copy(update={"items": clip.items * 3}))
    assert [(each.lesson, each.view) for each in store.listed()] == [(10, "b"), (11, "a")]
    assert store.get("default", "a", 11) == clip


def test_a_lesson_of_whole_frames_waits_for_a_taught_empty_scene_and_damage_is_named(tmp_path):
    lesson_worker, view = (
        LessonWorker(LessonStore(tmp_path, 9), lambda *_: make(), HeldMoments.within(tmp_path, 9)),
        make(),
    )

    def ask(order, info, footage):
        lesson_worker.take(order, 1, info, footage)
        return until(lesson_worker.replies)[0]

    whole, _ = taken_in(former := make("focus=frame"), stills())
    ask(Keep(request=1, view="v", lesson=7, start=2_500_000, end=3_500_000), former.info, whole)
    footage, _ = taken_in(view, stills())
    order = Describe(request=2, view="v", lesson=7, fingerprint=view.info.fingerprint, times=(500,))
    assert "coview teach empty" in ask(order, view.info, footage).problem
    view.learn_empty(0, 1)
    assert ask(order, view.info, footage).readings[0]

    (file := tmp_path / "lessons/default/v/7.clip").write_bytes(file.read_bytes()[:999])
    assert "7.clip: damaged" in ask(order, view.info, footage).problem
    assert ask(Tidy(request=3, view="v", discard=(7, 8)), view.info, footage).lessons == ()
    lesson_worker.close()


def test_a_clip_of_format_1_still_opens():
    clip = LessonStore(GOLDEN / "kept-1").get("default", "cam", 1_772_366_400_000_000)
    [seen] = describe_again(make(), clip, [0.5])
    assert list(seen.things[2:]) == pytest.approx([92, 80, 72, 96], abs=4)
