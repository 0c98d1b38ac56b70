from coview.types.entries import Restored
from coview.zone.wrong_kind import MIXED_UP, NEVER_EMPTY
from tests.support.rig import Rig, blend, look

MINUTE = 300  # ticks


def restarted(*labels):
    """A zone that has these classes from its store, and has yet to see anything."""
    teacher, rig = Rig("cam"), Rig("cam")
    teacher.teach(*labels, times=2)
    rig.feed(Restored(zone="default", examples=teacher.zone.recall().examples))
    return rig


def said(rig):
    return {step.result.advice for step in rig.steps}


def test_an_objects_zone_that_is_never_empty_says_so_until_it_is():
    rig = restarted("open", "shut")
    rig.show("open", ticks=50)
    assert rig.show("shut", ticks=50)[-1].advice == ""
    result = rig.show("shut", ticks=MINUTE)[-1]
    assert (result.label, result.advice) == ("shut", NEVER_EMPTY)
    rig.show(None)
    assert rig.show("open", ticks=50)[-1].advice == ""


def test_a_thing_may_rest():
    rig = restarted("mug", "keys")
    rig.show("keys")
    rig.show("mug", ticks=2 * MINUTE)
    assert said(rig) == {""}


def test_things_may_rest_in_turn_once_the_zone_has_been_empty():
    rig = restarted("mug", "keys")
    for thing, ticks in ((None, 5), ("keys", MINUTE), ("mug", MINUTE)):
        rig.show(thing, ticks=ticks)
    assert said(rig) == {""}


def test_things_may_pass_with_no_gap():
    rig = restarted("carton", "tin")
    for thing in ["carton", "tin"] * 20:
        rig.show(thing, ticks=10)
    assert said(rig) == {""}


def taught_as_states(share_of_place):
    """Each thing is taught in each place."""
    rig = Rig("cam", kind="states")
    rig.teach("empty")
    for place in ("left", "right"):
        for thing in ("mug", "keys", "pen"):
            rig.teach(thing, cam=blend(look("cam", thing), look("cam", place), share_of_place))
    return rig


def test_a_states_zone_says_when_places_count_for_more_than_things():
    assert taught_as_states(0.8).visit("empty").advice == MIXED_UP
    assert MIXED_UP not in said(taught_as_states(0.2))
