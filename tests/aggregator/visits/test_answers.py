"""How answers settle over time."""

from itertools import pairwise

import numpy as np
import pytest

from coview.types.entries import Revised
from coview.zone.lessons import Lesson
from tests.aggregator.learning.test_learning import THINGS, taught
from tests.support.rig import TICK, Rig, blend, look


def test_one_object_directly_replacing_another_is_followed_within_a_second():
    rig = taught("cam")
    twin = (
        (np.frombuffer(look("cam", "mug"), np.uint8) + np.arange(32) % 2 * 25)
        .astype(np.uint8)
        .tobytes()
    )
    rig.teach("twin", cam=twin)
    rig.teach("mug", cam=look("cam", "mug"))
    for thing, seen in (
        ("mug", look("cam", "mug")),
        ("twin", twin),
        ("ball", "ball"),
        (None, "stranger"),
    ):
        assert {result.label for result in rig.show(thing, ticks=30, cam=seen)[4:]} == {thing}


def test_a_borderline_thing_does_not_flicker():
    rig = Rig("cam", strictness=0)
    rig.blur = 0
    rig.teach(*THINGS)
    between = sum(np.frombuffer(look("cam", thing), np.uint8) / 2 for thing in THINGS[:2])
    frames = (between + rig.rng.normal(0, 5, 32) for _ in range(60))
    results = [rig.show(ticks=1, cam=frame.astype(np.uint8).tobytes())[0] for frame in frames]
    assert sum(a.views["cam"].label != b.views["cam"].label for a, b in pairwise(results)) > 10
    assert sum(a.label != b.label for a, b in pairwise(results)) <= 3
    assert results[-1].confidence < 0.75


def test_a_blink_is_not_empty():
    rig = taught("cam")
    rig.show("mug")
    assert [result.label for result in rig.show(None, ticks=3)] == ["mug", "empty", "empty"]


def test_a_poor_frame_changes_no_answer_whenever_in_a_visit_it_comes():
    rig = Rig("cam")
    rig.teach(*THINGS, times=2)
    mug = blend(look("cam", "mug"), look("cam", "stranger"), 0.45)
    poor = blend(look("cam", "mug"), look("cam", "stranger"), 0.57)
    assert rig.visit("mug", cam=poor).label is None
    for before in range(5, 12):
        results = rig.show("mug", cam=([mug] * before + [poor]) * 2, ticks=2 * before + 2)
        assert {result.label for result in results} == {"mug"}
        rig.show(None, ticks=4)


@pytest.mark.parametrize("before", ["stranger", "ball"])
def test_teaching_a_thing_while_it_is_in_view_names_its_whole_visit(before):
    """Until then it had no name, or that of a thing which looks just like it."""
    rig = taught("cam")
    rig.show(None, ticks=10)
    first, seen = len(rig.steps), look("cam", before, rig.rng, 20)
    rig.show("pen", ticks=15, cam=seen)
    rig.zone.lessons.begin(lesson := Lesson("pen", rig.now + 1, rig.now + 5 * TICK + 1))
    rig.show("pen", cam=seen)
    rig.zone.lessons.end(lesson)
    [example] = lesson.examples(rig.zone.views, 0)
    rig.feed(Revised(zone="default", added=[example.model_copy(update={"id": 99, "lesson": 99})]))
    rig.show("pen", ticks=10, cam=seen)
    rig.show(None, ticks=10)
    visits = [v for step in rig.steps[first:] for v in step.result.visits]
    assert [(v.label, round(v.end - v.start)) for v in visits] == [("pen", 6)]
