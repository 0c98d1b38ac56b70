"""One visit for each thing, word or state."""

import pytest

from coview.types.entries import Revised
from coview_shared.messages import Content
from coview_shared.things import Thing
from tests.support.rig import Rig, look


def taught(*views, **settings):
    rig = Rig(*views, **settings)
    rig.teach("mug", "pear", times=3)
    if rig.settings.kind == "objects":
        rig.show(None, ticks=15)
        rig.steps.clear()
    return rig


def visits(rig):
    return [visit for step in rig.steps for visit in step.result.visits]


def labels(rig):
    return [visit.label for visit in (*visits(rig), *rig.zone.unfinished_visits())]


def at(track, x):
    return Thing(track, (x, 0.4, 0.2, 0.2))


def test_a_thing_is_one_visit_given_once_it_has_gone():
    rig = taught("left", "right")
    last, seen = rig.zone.last_visit, rig.show("mug", ticks=8, right=None)
    assert not visits(rig)
    rig.show(None)
    [visit] = visits(rig)
    assert (visit.id, visit.label, visit.views) == (last + 1, "mug", ("left",))
    assert (visit.start, visit.end, visit.direction) == (seen[0].time, seen[-1].time, None)
    assert visit.confidence == pytest.approx(seen[-1].confidence, abs=0.1)
    assert not rig.zone.unfinished_visits()


def test_a_stranger_has_no_label_and_a_flicker_is_no_visit():
    rig = taught("cam")
    for thing, ticks in (("shoe", 5), (None, 5), ("mug", 1), (None, 5)):
        rig.show(thing, ticks=ticks)
    assert labels(rig) == [None]


@pytest.mark.parametrize(
    ("fault", "ticks", "count"), [(None, 1, 1), ("lost", 25, 1), ("dark", 25, 1), ("lost", 60, 2)]
)
def test_a_thing_that_is_lost_from_sight_for_a_while_is_still_one(fault, ticks, count):
    rig = taught("cam")
    rig.show("mug")
    rig.show(fault, ticks=ticks)
    rig.show("mug")
    assert labels(rig) == ["mug"] * count


@pytest.mark.parametrize(("x", "ticks", "count"), [(0.8, 3, 0), (0.8, 6, 1), (0.7, 3, 1)])
def test_what_only_pokes_into_the_picture_for_a_moment_is_no_visit(x, ticks, count):
    rig = taught("cam")
    rig.show("mug", ticks=ticks, tracks=[[at(1, x)]] * ticks)
    assert labels(rig) == ["mug"] * count


def test_a_thing_that_passes_from_one_camera_to_another_is_one_visit():
    rig = taught("left", "right")
    rig.show("mug", right=None, tracks=[[at(7, 0.4)]] * 5)
    rig.show("mug", left=None, tracks=[[at(3, 0.4)]] * 5)
    assert [(v.label, v.views) for v in rig.zone.unfinished_visits()] == [
        ("mug", ("left", "right"))
    ]


def test_like_things_in_a_row_are_counted_though_the_zone_never_empties():
    rig, order = taught("cam"), ["mug", "mug", "pear", "mug"]
    for number, thing in enumerate(order, 1):
        tracks = [
            [at(number, x), *[at(number - 1, x + 0.3)] * (number > 1)] for x in (0.1, 0.2, 0.3, 0.4)
        ]
        results = rig.show(thing, ticks=4, tracks=tracks)
        assert (results[0].label, results[0].things) == (thing, min(number, 2))
    rig.show(None)
    assert [(v.label, v.direction) for v in visits(rig)] == [(thing, "right") for thing in order]


def test_a_thing_that_waits_while_another_has_its_turn_is_counted_once():
    rig, parcel = taught("cam"), at(1, 0.1)
    first = rig.show("mug", tracks=[[parcel]] * 5)[0]
    rig.show("pear", ticks=10, tracks=[[at(2, 0.7 - tick / 30), parcel] for tick in range(10)])
    rig.show("mug", tracks=[[parcel]] * 5)
    rig.show(None)
    assert [(v.label, v.direction) for v in visits(rig)] == [("pear", "left"), ("mug", None)]
    assert visits(rig)[1].start == first.time


@pytest.mark.parametrize(("speed", "expected"), [(0, ["mug", "pear"]), (0.03, ["pear"])])
def test_another_label_is_another_thing_only_where_it_rests(speed, expected):
    rig = taught("cam")
    tracks = [[at(1, 0.05 + speed * tick)] for tick in range(20)]
    rig.show("mug", ticks=8, tracks=tracks)
    rig.show("pear", ticks=12, tracks=tracks[8:])
    assert labels(rig) == expected


def test_a_state_is_a_visit_once_it_has_held_and_empty_is_none():
    rig = Rig("cam", kind="states")
    rig.teach("open", "shut", "empty", times=3)
    rig.show("empty", ticks=15)
    rig.steps.clear()
    for state, ticks in (("open", 15), ("shut", 2), ("open", 15), ("empty", 15), ("shut", 15)):
        rig.show(state, ticks=ticks)
    assert labels(rig) == ["open", "shut"]
    assert visits(rig)[0].end - visits(rig)[0].start == pytest.approx(6.2, abs=0.5)


def test_each_word_is_a_visit_and_one_about_a_thing_is_part_of_its():
    rig = taught("mic")
    for word in ("mug", "mug", "pear"):
        rig.show(word, ticks=3)
    assert labels(rig) == ["mug", "mug", "pear"]
    rig = taught("cam", "mic")
    rig.show("mug")
    rig.show("mug")
    assert [(v.label, v.views) for v in rig.zone.unfinished_visits()] == [("mug", ("cam", "mic"))]


@pytest.mark.parametrize(
    ("second", "rest", "expected"),
    [("mug", 5, ["mug"]), ("pear", 5, ["mug", "pear"]), ("mug", 12, ["mug", "mug"])],
)
def test_a_movement_may_rest_and_go_on(second, rest, expected):
    rig = taught("mic")
    rig.zone.views["mic"] = rig.zone.views["mic"].model_copy(update={"sense": "pictures"})
    rig.show("mug", ticks=rest)
    rig.show(second, ticks=15)
    assert labels(rig) == expected


def test_a_long_sound_is_one_visit_however_often_it_is_described():
    rig = taught("mic")
    for tick in range(1, 13):
        rig.now += rig.tick
        fields = {"began": 200 * tick, "flags": int(tick < 12), "descriptor": look("mic", "mug")}
        rig.feed(rig.message("mic", Content.EVENT, **fields))
    rig.show(None)
    [visit] = visits(rig)
    assert visit.end - visit.start == pytest.approx(2.4)


def test_an_ignored_class_is_recognised_and_uses_up_no_id():
    rig = taught("cam")
    rig.feed(Revised(zone="default", ignored=("mug",)))
    last, result = rig.zone.last_visit, rig.show("mug")[-1]
    assert (result.label, result.ignored) == ("mug", True)
    for thing in (None, "pear", None):
        rig.show(thing)
    assert [(visit.id, visit.label) for visit in visits(rig)] == [(last + 1, "pear")]


def test_a_visit_goes_on_under_its_new_name():
    rig = taught("cam")
    rig.show("mug", ticks=20)
    keys = tuple(key for key, example in rig.zone.examples.items() if example.label == "mug")
    rig.feed(Revised(zone="default", renamed=keys, to="cup"))
    rig.show("mug", ticks=10)
    assert labels(rig) == ["cup"]


def test_a_visit_ends_when_the_only_view_that_saw_it_is_forgotten():
    rig = taught("left", "right")
    rig.show("mug", right=None)
    rig.feed(Revised(zone="default", dropped_views=("left",)))
    rig.show(None, left="lost")
    assert [visit.label for visit in visits(rig)] == ["mug"]
