"""Several things at once: each has its own label, visit and crossings."""

import numpy as np
import pytest

from coview.types.entries import Clock
from coview.zone.lessons import Lesson
from coview_shared.messages import SECOND, Content, Flag
from coview_shared.things import HIDDEN, Thing, pack_things
from tests.aggregator.zone.test_visits import labels, taught, visits
from tests.support.rig import USUAL, Rig, look

DOOR = {"door": (0.5, 0, 0.5, 1)}


def at(track, x, y=0.4):
    left, right = max(x - 0.1, 0), min(x + 0.1, 1)
    return Thing(track, (left, y, right - left, 0.2))


def tick(rig, hidden=(), flags=0, **views):
    """Each view has pairs of a thing and where it is. All are described."""
    rig.now += rig.tick
    rig.feed(Clock())
    more = pack_things(Thing(track, HIDDEN) for track in hidden)
    for view, seen in views.items():
        if not seen:
            rig.feed(rig.message(view, Content.NOTHING, more=more))
            continue
        first, *others = ((t.track, USUAL.pack(), look(view, name, rig.rng)) for name, t in seen)
        fields = {"hints": first[1], "descriptor": first[2], "others": others, "flags": flags}
        things = pack_things(thing for _, thing in seen)
        rig.feed(rig.message(view, Content.NEW, things=things, more=more, **fields))
    return rig.result


def crossings(places, lines=DOOR, y=0.4, **fields):
    rig = Rig()
    rig.join("cam", lines=lines, **fields)
    for x in places:
        tick(rig, cam=[("mug", at(1, x, y))])
    rig.show(None)
    told = [crossing for step in rig.steps for crossing in step.result.crossings]
    assert told == [crossing for visit in visits(rig) for crossing in visit.crossings]
    return [crossing.direction for crossing in told]


def test_things_that_pass_together_each_have_a_label_and_a_visit():
    rig = taught("cam")
    for x in np.linspace(0.15, 0.85, 8):
        result = tick(rig, cam=[("mug", at(1, x, 0.1)), ("pear", at(2, 1 - x, 0.6))])
    assert [(thing.label, thing.tracks) for thing in result.in_view] == [
        ("mug", {"cam": 1}),
        ("pear", {"cam": 2}),
    ]
    assert (result.label, result.things) == ("mug", 2)
    assert result.in_view[1].boxes["cam"] == pytest.approx((0.05, 0.6, 0.2, 0.2), abs=0.005)
    rig.show(None)
    assert {(v.label, v.direction, v.most_in_view) for v in visits(rig)} == {
        ("mug", "right", 2),
        ("pear", "left", 2),
    }


@pytest.mark.parametrize(("hidden", "count"), [((1,), 1), ((), 2)])
def test_a_thing_that_its_camera_expects_back_stays_one_visit(hidden, count):
    rig = taught("cam")
    for seen in [[("mug", at(1, 0.3))]] * 5 + [[]] * 12 + [[("mug", at(1, 0.7))]] * 5:
        tick(rig, () if seen else hidden, cam=seen)
    assert labels(rig) == ["mug"] * count


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        (np.linspace(0.1, 0.9, 9), ["right"]),
        ([0.9, 0.6, 0.3, 0.3, 0.6, 0.9], ["left", "right"]),
        ([0.2, 0.35, *[0.48, 0.53] * 9, 0.65, 0.8], ["right"]),  # it dawdles on the line
        ([0.2, 0.35, *[0.48, 0.53] * 9, 0.35, 0.2], []),
        ([0.49, 0.52] * 9, []),
    ],
)
def test_a_crossing_counts_once_with_nothing_taught(places, expected):
    assert crossings(places) == expected


@pytest.mark.parametrize("x", [0, 0.01, 0.99, 1])
def test_a_line_at_the_edge_counts(x):
    assert crossings(np.linspace(-0.05, 1.05, 12), {"edge": (x, 0, x, 1)}) == ["right"]


def test_a_line_has_ends_and_is_in_shares_of_the_whole_picture():
    way, short = np.linspace(0.2, 0.8, 7), {"door": (0.5, 0, 0.5, 0.45)}
    assert (crossings(way, short, y=0.1), crossings(way, short, y=0.6)) == (["right"], [])
    assert crossings(way, roi=(0.55, 0, 0.45, 1)) == []
    assert crossings(way, {"door": (0.75, 0, 0.75, 1)}, roi=(0.5, 0, 0.5, 1)) == ["right"]


def test_two_cameras_learn_which_thing_is_which_and_count_each_once():
    rig = taught("left", "right")
    for step in range(30):
        here = [("mug", 0.15 + 0.04 * min(step, 8), 0.1), ("pear", 0.15 + 0.03 * (step - 8), 0.6)]
        here = here[: 1 + (step > 8)]
        left = [(name, at(k, x, y)) for k, (name, x, y) in enumerate(here, 1)]
        right = [(name, at(k, 1 - x, y)) for k, (name, x, y) in enumerate(here, 7)][::-1]
        result = tick(rig, left=left, right=right)
    assert [thing.tracks for thing in result.in_view] == [
        {"left": 1, "right": 7},
        {"left": 2, "right": 8},
    ]
    assert {view.label for view in result.views.values()} == {"mug"}
    rig.show(None)
    assert sorted((v.label, v.views) for v in visits(rig)) == [
        (x, ("left", "right")) for x in ("mug", "pear")
    ]


def test_when_it_is_unclear_which_is_which_one_camera_counts():
    rig = taught("left", "right")
    both = [("mug", at(1, 0.3)), ("pear", at(2, 0.7))]
    for _ in range(15):
        tick(rig, left=both, right=both[::-1])
    rig.show(None)
    assert sorted(visit.label for visit in visits(rig)) == ["mug", "pear"]
    assert len({visit.views for visit in visits(rig)}) == len(visits(rig)[0].views) == 1


@pytest.mark.parametrize(("thing", "name"), [(None, "mug"), (("cam", 2), "pear")])
def test_a_lesson_takes_in_no_neighbour(thing, name):
    rig = Rig("cam")
    rig.zone.lessons.begin(lesson := Lesson("new", 1, 4 * SECOND, thing=thing))
    both = [("mug", at(1, 0.3)), ("pear", at(2, 0.7))]
    for seen in [both] * 9 + [both[::-1]] * 6 + [both[1:]] * 2:
        tick(rig, cam=seen)
    wanted = np.frombuffer(look("cam", name), np.uint8).astype(int)
    examples = lesson.examples(rig.zone.views, 0)
    got = np.array([list(example.readings["cam"].descriptor) for example in examples])
    assert len(got) and abs(got - wanted).mean(axis=1).max() < 15


def test_too_many_things_are_reported():
    rig = taught("cam")
    assert (
        "counts are short" in tick(rig, flags=int(Flag.CROWDED), cam=[("mug", at(1, 0.5))]).advice
    )


def test_a_cut_visit_prints_its_box_as_a_result_does():
    rig = taught("cam")
    for _ in range(8):
        result = tick(rig, cam=[("mug", at(1, 0.31))])
    [visit] = rig.zone.unfinished_visits()
    assert visit.to_dict()["box"] == result.in_view[0].boxes["cam"] == (0.212, 0.4, 0.2, 0.2)
