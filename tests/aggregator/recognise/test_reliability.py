"""Views that are spoiled in ways that nobody taught, and views that only seem to be."""

import pytest

from coview.types.entries import Revised
from coview_shared.hints import Hints
from tests.support.rig import USUAL, Rig, blend, look

COVER, EDGE = USUAL._replace(fill=1, border=1), USUAL._replace(fill=0.5, border=0.4)
NIGHT, BLACK = USUAL._replace(level=0.1), USUAL._replace(level=0.01)
DIM = USUAL._replace(level=0.15, detail=0.05)
THINGS = ("mug", "ball", "brick")


def taught(*views, **settings):
    rig = Rig(*views, **settings)
    rig.teach(*THINGS, times=3)
    return rig


def states(result):
    return [view.state for view in result.views.values()]


@pytest.mark.parametrize("hints", [COVER, EDGE])
def test_hints_show_a_cover_even_if_it_resembles_a_class(hints):
    cover = blend(look("left", "brick"), look("left", "hand"), 0.4)
    result = taught("left", "right").visit("mug", left=cover, hints={"left": hints})
    assert (result.label, states(result)) == ("mug", ["occluded", "clean"])
    assert result.views["left"].weight < 0.1


def test_distance_shows_a_cover_that_hints_do_not():
    result = taught("left", "right").visit("mug", left="hand")
    assert (result.label, result.views["right"].state) == ("mug", "clean")
    assert result.views["left"].state != "clean"
    assert result.views["left"].weight < 0.1


@pytest.mark.parametrize(("blur", "state"), [(10, "degraded"), (32, "clean")])
def test_a_view_is_doubted_sooner_where_its_lessons_were_alike(blur, state):
    rig = Rig("left", "right")
    rig.blur = blur
    rig.teach(*THINGS, times=3)
    result = rig.visit("mug", left=blend(look("left", "mug"), look("left", "hand"), 0.9))
    assert (result.label, states(result)) == ("mug", [state, "clean"])


@pytest.mark.parametrize("views", [["cam"], ["left", "right"]])
def test_a_hint_is_no_veto(views):
    """A car drives in from the edge, larger and darker than in any lesson."""
    entering = Hints(level=0.2, detail=0.1, fill=0.5, border=0.4, change=0.3)
    assert taught(*views).visit("mug", hints=dict.fromkeys(views, entering)).label == "mug"


def test_two_views_outvote_a_third():
    result = taught("a", "b", "c").visit("mug", a="ball")
    assert (result.label, states(result)) == ("mug", ["occluded", "clean", "clean"])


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


def test_babble_is_not_trusted():
    rig = taught("cam", "mic")
    result = rig.visit("mug", mic="ball", hints={"mic": Hints(level=0.5, detail=0.1, fill=0.5)})
    assert (result.label, states(result)) == ("mug", ["clean", "occluded"])


@pytest.mark.parametrize(("hints", "state"), [(COVER, "occluded"), (USUAL, "clean")])
@pytest.mark.parametrize("kind", ["objects", "states"])
@pytest.mark.parametrize("views", [["cam"], ["left", "right"]])
def test_what_is_far_in_every_view_is_refused_and_only_hints_make_it_a_fault(
    kind, views, hints, state
):
    rig = taught(*views, kind=kind)
    rig.visit("mug")
    result = rig.visit("hand", hints=dict.fromkeys(views, hints))
    assert (result.label, set(states(result))) == (None, {state})


def test_a_covered_camera_does_not_hide_that_the_zone_is_empty():
    result = taught("left", "right").show(None, left="hand", hints={"left": COVER})[-1]
    assert (result.label, states(result)) == ("empty", ["occluded", "clean"])
    assert 0.5 < result.confidence < 1


def overlapping_in_part():
    rig = Rig("left", "right")
    rig.teach(*THINGS, times=2)
    rig.teach(*THINGS, right=None)
    rig.teach(*THINGS, left=None)
    return rig


@pytest.mark.parametrize("hints", [USUAL, EDGE, COVER])
@pytest.mark.parametrize(("thing", "label"), [("mug", "mug"), ("stranger", None)])
def test_a_camera_that_is_out_of_sight_is_no_vote_for_empty_and_no_fault(thing, label, hints):
    result = overlapping_in_part().visit(thing, right=None, hints={"left": hints})
    assert (result.label, result.views["right"].state) == (label, "clean")


def test_a_stranger_that_one_camera_sees_is_not_empty():
    assert taught("left", "right").visit("stranger", right=None).label is None


def test_a_thing_at_rest_is_not_condemned_by_what_passes_elsewhere():
    rig, resting = overlapping_in_part(), look("left", "mug")
    for passing in ["ball", "brick"] * 5:
        rig.show(passing, left=resting)
        assert rig.show(None, left=resting)[-1].label == "mug"
    result = rig.show(None, left=resting, ticks=150)[-1]
    assert (result.label, states(result)) == ("mug", ["clean", "clean"])


def test_a_quiet_microphone_cannot_vouch_for_a_covered_camera():
    assert taught("cam", "mic").show(None, cam="hand", hints={"cam": COVER})[-1].label is None


def test_a_stuck_camera_is_found_and_forgiven():
    rig = taught("left", "right")
    frozen = look("left", "mug")
    rig.visit("mug", left=frozen)
    assert any("left" in memory.readings for memory in rig.zone.model.window.values())
    for thing in ["ball", "brick"] * 3:
        between = rig.show(None, left=frozen)[-1]
        assert rig.show(thing, left=frozen)[-1].label == thing
    assert between.label == "empty"
    assert rig.states()["left"] == "occluded"
    assert not any("left" in memory.readings for memory in rig.zone.model.window.values())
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

    covered = {"left": "hand", "hints": {"left": COVER if kind == "objects" else DIM}}
    for thing in THINGS * 2:
        rig.teach(thing, **seen(thing))
    rig.teach("pen", **seen("pen") | covered)
    result = rig.visit("mug", **seen("mug") | covered)
    assert (result.label, result.views["left"].weight < 0.1) == ("mug", True)
    assert [rig.visit(thing, **seen(thing)).label for thing in ("pen", "ball", "pen")] == [
        "pen",
        "ball",
        "pen",
    ]
    assert rig.visit("pen", **seen("pen") | {"right": "lost"}).label == "pen"


def test_a_taught_blockage_feeds_the_nearest_neighbour_rule():
    rig = taught("left", "right")
    glove = blend(look("left", "ball"), look("left", "glove"), 0.3)
    assert rig.visit("ball", left=glove).views["left"].state == "clean"
    rig.teach("left blocked", blocked="left", left=glove)
    for thing in ("mug", "ball"):
        result = rig.visit(thing, left=glove)
        assert (result.label, result.views["left"].weight < 0.15) == (thing, True)
    assert rig.visit(None, left=glove, right="lost").label is None
    assert states(rig.visit("ball")) == ["clean", "clean"]
    assert "left blocked" not in rig.zone.fitted_model().learner.classes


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
    rig.teach("shut", **by_night("shut"))
    for state in ("open", "shut"):
        assert rig.visit(state).label == rig.visit(state, **by_night(state)).label == state


def test_darkness_can_be_a_state():
    rig = Rig("cam", kind="states")
    rig.teach("on", times=2)
    rig.teach("off", times=2, hints={"cam": BLACK})
    assert rig.visit("on").label == "on"
    assert (rig.visit("off", hints={"cam": BLACK}).label, rig.states()) == ("off", {"cam": "clean"})


def test_without_indicators_a_cover_is_trusted():
    rig = taught("left", "right", indicators=False)
    assert states(rig.visit("mug", left="hand", hints={"left": COVER})) == ["clean", "clean"]
    rig.feed(Revised(zone="default", removed=list(rig.zone.examples)))
    assert rig.visit("mug").label is None
