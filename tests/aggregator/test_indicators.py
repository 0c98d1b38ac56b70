"""Views that are spoiled in ways that nobody taught."""

import numpy as np
import pytest

from coview.stream.entries import Revised
from coview_shared.hints import Hints
from tests.support.rig import USUAL, Rig, look

COVER, EDGE = USUAL._replace(fill=1, border=1), USUAL._replace(fill=0.5, border=0.4)
NIGHT, BLACK = USUAL._replace(level=0.1), USUAL._replace(level=0.01)
THINGS = ("mug", "ball", "brick")


def taught(*views, **settings):
    rig = Rig(*views, **settings)
    rig.teach(*THINGS, times=3)
    return rig


def states(result):
    return [view.state for view in result.views.values()]


def blend(a, b, share):
    a, b = (np.frombuffer(x, np.uint8) for x in (a, b))
    return ((1 - share) * a + share * b).astype(np.uint8).tobytes()


@pytest.mark.parametrize(("hints", "state"), [(COVER, "occluded"), (EDGE, "degraded")])
def test_hints_show_a_cover_even_if_it_resembles_a_class(hints, state):
    cover = blend(look("left", "brick"), look("left", "hand"), 0.4)
    result = taught("left", "right").visit("mug", left=cover, hints={"left": hints})
    assert (result.label, states(result)) == ("mug", [state, "clean"])
    assert result.views["left"].weight < 0.1


def test_support_shows_a_cover_that_hints_do_not():
    result = taught("left", "right").visit("mug", left="hand")
    assert (result.label, states(result)) == ("mug", ["occluded", "clean"])


@pytest.mark.parametrize(("kind", "state"), [("states", "degraded"), ("objects", "clean")])
def test_a_fixed_scene_is_doubted_sooner_than_a_thing_that_may_have_turned(kind, state):
    altered = blend(look("left", "mug"), look("left", "hand"), 0.48)
    result = taught("left", "right", kind=kind).visit("mug", left=altered)
    assert (result.label, states(result)) == ("mug", [state, "clean"])


def test_two_views_outvote_a_third():
    result = taught("a", "b", "c").visit("mug", a="ball")
    assert (result.label, states(result)) == ("mug", ["degraded", "clean", "clean"])


def test_one_view_that_is_fooled_does_not_overrule_two_that_see_a_stranger():
    result = taught("left", "right", "mic").visit("stranger", mic="ball")
    assert (result.label, states(result)) == (None, ["clean"] * 3)


def test_a_camera_that_is_a_tick_behind_is_not_flagged():
    rig = taught("left", "right")
    results = [
        *rig.show("mug", ticks=1, left=None),
        *rig.show("mug"),
        *rig.show("mug", ticks=2, right=None),
    ]
    assert [states(result) for result in results] == [["clean", "clean"]] * 7 + [
        ["clean", "occluded"]
    ]


def test_babble_is_not_believed():
    rig = taught("cam", "mic")
    result = rig.visit("mug", mic="ball", hints={"mic": Hints(level=0.5, detail=0.1, fill=0.5)})
    assert (result.label, states(result)) == ("mug", ["clean", "occluded"])


@pytest.mark.parametrize("kind", ["objects", "states"])
@pytest.mark.parametrize("views", [["cam"], ["left", "right"]])
def test_with_every_view_spoiled_there_is_no_answer(kind, views):
    rig = taught(*views, kind=kind)
    rig.visit("mug")
    result = rig.visit("hand", hints=dict.fromkeys(views, COVER) if kind == "objects" else None)
    assert (result.label, set(states(result))) == (None, {"occluded"})


def test_a_covered_camera_does_not_hide_that_the_zone_is_empty():
    result = taught("left", "right").show(None, left="hand", hints={"left": COVER})[-1]
    assert (result.label, states(result)) == ("empty", ["occluded", "clean"])


def test_a_quiet_microphone_cannot_vouch_for_a_covered_camera():
    assert taught("cam", "mic").show(None, cam="hand", hints={"cam": COVER})[-1].label is None


def test_a_stuck_camera_is_found_and_forgiven():
    rig = taught("left", "right")
    frozen = look("left", "mug")
    rig.visit("mug", left=frozen)
    for index, thing in enumerate(["ball", "brick"] * 3):
        assert rig.show(None, left=frozen)[-1].label == ("empty" if index > 1 else "mug")
        assert rig.show(thing, left=frozen)[-1].label == thing
    assert rig.states()["left"] == "occluded"
    assert sum("left" in memory.readings for memory in rig.zone.knowledge.window.values()) == 0
    assert states(rig.visit("ball")) == ["clean", "clean"]


def test_a_thing_at_rest_is_not_stuck():
    rig = taught("left", "right")
    for other in ("mug", None, "hand", "mug", None, "mug"):
        result = rig.show("mug", ticks=20, left=look("left", "mug"), right=other)[-1]
        assert (result.label, result.views["left"].state) == ("mug", "clean")


def test_a_view_that_cannot_tell_two_classes_apart_is_neither_blamed_nor_decisive():
    rig, same = Rig("front", "back", kind="states"), look("back", "shut")
    rig.teach("open", "ajar", times=3, back=same)
    rig.teach("gone", times=3)
    for state in ["open", "ajar"] * 4:
        result = rig.visit(state, back=same)
        assert (result.label, states(result)) == (state, ["clean", "clean"])
    assert rig.visit("open", back=same, front="lost", ticks=15).confidence < 0.7


@pytest.mark.parametrize("kind", ["objects", "states"])
def test_a_view_blocked_while_a_class_was_taught_does_not_spoil_it(kind):
    rig = Rig("left", "right", kind=kind)

    def seen(thing):
        return {
            view: blend(look(view, thing, rig.rng), look(view, "room"), 0.5) for view in rig.boots
        }

    covered = {"left": "hand", "hints": {"left": COVER} if kind == "objects" else None}
    for thing in THINGS * 2:
        rig.teach(thing, **seen(thing))
    rig.teach("pen", **seen("pen") | covered)
    result = rig.visit("mug", **seen("mug") | covered)
    assert (result.label, states(result)) == ("mug", ["occluded", "clean"])
    assert [rig.visit(thing, **seen(thing)).label for thing in ("pen", "ball", "pen")] == [
        "pen",
        "ball",
        "pen",
    ]
    assert rig.visit("pen", **seen("pen") | {"right": "lost"}).label == "pen"


def test_a_taught_blockage_feeds_the_nearest_neighbour_rule():
    rig = taught("left", "right")
    glove = blend(look("left", "ball"), look("left", "glove"), 0.3)
    assert rig.visit("mug", left=glove).views["left"].state == "clean"
    rig.teach("left blocked", blocked="left", left=glove)
    result = rig.visit("mug", left=glove)
    assert (result.label, states(result)) == ("mug", ["occluded", "clean"])
    assert states(rig.visit("ball")) == ["clean", "clean"]
    assert "left blocked" not in rig.zone.knowledge.learner.classes


def test_a_state_is_known_in_each_light_that_it_was_taught_in():
    rig = Rig("cam", kind="states")

    def by_night(state):
        return {
            "cam": blend(look("cam", state), look("cam", "night"), 0.5),
            "hints": {"cam": NIGHT},
        }

    rig.teach("open", "shut", times=2)
    result = rig.visit("open", **by_night("open"))
    assert (result.label, "light was never taught" in result.advice) == (None, True)
    rig.teach("open", **by_night("open"))
    assert rig.visit("open", **by_night("open")).label == "open"
    result = rig.visit("shut", **by_night("shut"))
    assert (result.label, "may be shut" in result.advice) == (None, True)
    rig.teach("shut", **by_night("shut"))
    for state in ("open", "shut"):
        assert rig.visit(state).label == rig.visit(state, **by_night(state)).label == state


def test_darkness_can_be_a_state():
    rig = Rig("cam", kind="states")
    rig.teach("on", times=2)
    rig.teach("off", times=2, hints={"cam": BLACK})
    assert rig.visit("on").label == "on"
    assert (rig.visit("off", hints={"cam": BLACK}).label, rig.states()) == ("off", {"cam": "clean"})


def test_without_indicators_a_cover_is_believed():
    rig = taught("left", "right", indicators=False)
    assert states(rig.visit("mug", left="hand", hints={"left": COVER})) == ["clean", "clean"]
    rig.feed(Revised(zone="default", removed=list(rig.zone.examples)))
    assert rig.visit("mug").label is None
