"""A view's say is what it has earned, whichever other views are there."""

import numpy as np
import pytest

from coview.types.entries import Tuned
from tests.support.rig import Rig, look

THINGS = [f"thing {index}" for index in range(5)]


def elsewhere(rig):
    return look("junk", f"passer-by {rig.rng.integers(4)}", rig.rng, 20)


def with_junk(*others, kind="states"):
    """The view `junk` watches another room."""
    rig = Rig(*others, "junk", kind=kind)
    for thing in THINGS * 4:
        rig.teach(thing, junk=elsewhere(rig))
    return rig


@pytest.mark.parametrize("kind", ["objects", "states"])
def test_a_view_of_another_room_has_no_say_and_gives_null_when_it_is_left_alone(kind):
    rig = with_junk("cam", kind=kind)
    for thing in THINGS:
        result = rig.visit(thing, junk=elsewhere(rig))
        assert (result.label, result.views["junk"].weight) == (thing, 0)
    statuses = {view.name: view for view in rig.status().views}
    assert (statuses["cam"].idle, statuses["junk"].idle) == (False, True)
    assert "adds nothing" in statuses["junk"].problem
    rig.show(THINGS[0], cam="lost", junk=elsewhere(rig), ticks=10)
    for thing in THINGS:
        result = rig.visit(thing, cam="lost", junk=elsewhere(rig))
        assert result.label is None
        assert "no better than chance" in result.advice


def test_a_zones_only_view_gives_null_if_it_is_no_better_than_chance():
    rig = with_junk(kind="objects")
    assert {rig.visit(thing, junk=elsewhere(rig)).label for thing in THINGS * 4} == {None}
    assert rig.show(None)[-1].label == "empty"


def test_classes_whose_lessons_have_nothing_in_common_are_still_known_by_heart():
    rig = Rig("cam")
    items = {f"item {index}": f"bin {index % 4}" for index in range(16)}
    for item, label in items.items():
        rig.teach(label, cam=look("cam", item, rig.rng, 3))
    assert rig.zone.model.idle == {"cam"}
    for item, label in items.items():
        assert rig.visit(item, cam=look("cam", item, rig.rng, 3)).label == label
    assert rig.visit("stranger").label is None


def test_one_class_that_was_taught_from_two_sides_costs_the_view_nothing():
    rig = Rig("cam", "other")
    rig.teach(*THINGS)
    rig.teach(THINGS[0], cam=THINGS[1])
    assert not rig.zone.model.idle


def test_a_weak_view_alone_is_less_sure_than_a_good_one():
    rig = Rig("good", "weak")

    def sights(thing):
        return {"weak": look("weak", thing, rig.rng, 95)}

    for thing in THINGS * 4:
        rig.teach(thing, **sights(thing))
    good, weak = (
        np.mean(
            [rig.visit(t, ticks=8, **sights(t) | {dead: "lost"}).confidence for t in THINGS * 3]
        )
        for dead in ("weak", "good")
    )
    assert good > 0.95 > 0.8 > weak


def test_the_stream_takes_away_the_say_of_a_view_that_one_lesson_a_class_could_not_test():
    rig = Rig("left", "right", "junk", kind="states")
    rig.blur = 20
    for thing in THINGS:
        rig.teach(thing, junk=look("junk", f"passer-by {rig.rng.random()}"))
    assert not rig.zone.model.idle
    for thing in THINGS * 12:
        rig.visit(thing, junk=look("junk", f"passer-by {rig.rng.random()}"))
    rig.feed(Tuned(zone="default", tuning=rig.zone.tuning_job()()))
    assert rig.visit(THINGS[0]).views["junk"].weight < 0.02


def test_a_view_of_noise_has_little_say_and_teaches_nothing_however_lucky_its_two_lessons_were():
    for seed in range(6):
        rig = Rig("cam", "junk", kind="states")
        rig.rng = np.random.default_rng(seed)
        for thing in THINGS[:2] * 2:
            rig.teach(thing, junk=look("junk", "static", rig.rng, 30))
        for thing in THINGS[:2] * 3:
            result = rig.visit(thing, junk=look("junk", "static", rig.rng, 30))
            assert (result.label, result.views["junk"].weight < 0.3) == (thing, True)
        assert not rig.zone.model.window
        rig.show(THINGS[0], cam="lost", ticks=10)
        assert (
            rig.visit(THINGS[0], cam="lost", junk=look("junk", "static", rig.rng, 30)).confidence
            < 0.7
        )
