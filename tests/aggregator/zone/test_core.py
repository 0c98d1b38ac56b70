import pytest

from coview.types.entries import Clock, Restored, Revised, Started
from coview.zone.core import Core
from coview.zone.lessons import Lesson
from coview_shared.errors import ProtocolError
from coview_shared.messages import SECOND, Content, Echo, encode
from tests.support.rig import TICK, Rig, hello, look, view_info


def taught(*views, **settings):
    rig = Rig(*views, **settings)
    rig.teach("mug", "ball", "brick", times=2)
    return rig


def status_of(rig, view):
    return next(v for v in rig.status().views if v.name == view)


def test_with_no_examples_it_says_how_to_teach():
    result = Rig("cam").visit("mug")
    assert result.label is None
    assert "coview teach" in result.advice


def test_one_example_of_one_class_from_one_view_is_enough():
    rig = Rig("cam")
    rig.teach("mug")
    assert len(rig.zone.examples) == 1
    assert [rig.visit(thing).label for thing in ("mug", None)] == ["mug", "empty"]


def test_a_zone_has_no_answer_once_its_last_view_is_forgotten():
    rig = taught("cam")
    rig.visit("mug")
    rig.core.feed(Revised(zone="default", dropped_views=("cam",)), rig.core.ingest.now)
    assert rig.status().result is None


def test_a_class_and_a_view_can_be_added_while_it_runs():
    rig = taught("left")
    rig.join("right")
    assert rig.visit("mug").label == "mug"
    rig.teach("pen", times=2)
    assert [rig.visit(thing).label for thing in ("pen", "ball")] == ["pen", "ball"]
    assert rig.visit("pen", left="lost").label == "pen"


@pytest.mark.parametrize(
    ("fault", "state"), [("lost", "missing"), ("dark", "occluded"), (None, "occluded")]
)
def test_the_answer_holds_when_one_view_fails(fault, state):
    result = taught("left", "right").visit("ball", left=fault)
    assert result.label == "ball"
    assert (result.views["left"].state, result.views["left"].weight) == (state, 0)
    assert (result.views["right"].state, result.views["right"].weight) == (
        "clean",
        pytest.approx(1),
    )


@pytest.mark.parametrize("fault", ["lost", "dark"])
def test_a_zone_that_cannot_see_is_not_empty(fault):
    rig = taught("left", "right")
    assert rig.show(fault)[-1].label is None
    assert rig.show(None, left=fault)[-1].label == "empty"


def test_an_utterance_is_held_and_then_let_go():
    rig = taught("mic")
    rig.show(None, ticks=10)
    labels = [result.label for result in rig.show("brick", ticks=12)]
    assert labels == ["empty"] + ["brick"] * 8 + ["empty"] * 3


def test_an_utterance_ends_with_its_visit():
    rig = taught("cam", "mic")
    assert rig.show("mug", ticks=3)[-1].views["mic"].label == "mug"
    result = rig.show("ball", ticks=3, mic=None)[-1]
    assert (result.label, result.views["mic"].weight) == ("ball", 0)


def test_an_utterance_is_fused_with_what_was_seen_during_it():
    rig = taught("cam", "mic")
    rig.show("mug", mic=None)
    rig.show(None, ticks=1)
    rig.feed(
        rig.message(
            "mic", Content.EVENT, rig.now + 1, descriptor=look("mic", "mug"), began=700, ended=250
        ),
        rig.now + 1,
    )
    result = rig.show(None, ticks=1)[-1]
    assert (result.label, result.views["cam"].label) == ("mug", "mug")


def test_empty_is_an_ordinary_class_of_a_states_zone():
    rig = Rig("cam", kind="states")
    rig.teach("empty", "full", times=2)
    assert [rig.visit(state).label for state in ("empty", "full")] == ["empty", "full"]


def test_zones_share_nothing():
    rig = taught("cam")
    rig.join("other", zone="shed")
    labels = {result.zone: result.label for result in rig.show("mug")}
    assert labels == {"default": "mug", "shed": None}


def test_staggered_zones_tick_at_their_rate_in_phases_that_follow_their_names():
    rig = Rig()
    rig.core = Core(Started(every_zone=rig.settings, zones={}, staggered=True), 0)
    for zone in ("gate", "shed"):
        rig.join(f"{zone}-cam", zone=zone)
    rig.show(None, ticks=10)
    for zone, phase in (("gate", 64_852), ("shed", 123_093)):
        ticks = [step.moment.tick for step in rig.steps if step.result.zone == zone]
        assert ticks[:9] == [phase + index * TICK for index in range(9)]


def test_renaming_and_forgetting_change_the_answers():
    rig = taught("cam")
    mugs = [key for key, example in rig.zone.examples.items() if example.label == "mug"]
    rig.feed(Revised(zone="default", renamed=mugs, to="cup"))
    assert rig.visit("mug").label == "cup"
    rig.feed(Revised(zone="default", removed=mugs))
    assert rig.visit("mug").label is None


def test_examples_of_another_fingerprint_are_kept_left_out_and_reported():
    rig = taught("cam")
    rig.show("lost", ticks=10)
    rig.join("cam", fingerprint="b" * 16)
    assert rig.visit("mug").label is None
    assert status_of(rig, "cam").retired == 6
    rig.show("lost", ticks=10)
    rig.join("cam")
    assert rig.visit("mug").label == "mug"


def test_more_examples_than_capacity_still_cover_every_class():
    rig = Rig("cam", capacity=10)
    rig.teach("rare")
    rig.teach("common", times=25)
    assert len(rig.zone.examples) == 26
    assert rig.visit("rare").label == "rare"


def test_a_restored_zone_lists_its_views_as_missing_until_they_come():
    old, rig = taught("left", "right"), Rig()
    rig.feed(
        Restored(
            zone="default",
            views=list(old.zone.views.values()),
            examples=list(old.zone.examples.values()),
        )
    )
    rig.join("left")
    assert rig.visit("ball").label == "ball"
    assert rig.states() == {"left": "clean", "right": "missing"}


def test_an_unchanged_message_repeats_only_the_descriptor_that_it_names():
    rig = taught("cam")
    rig.show("mug")
    rig.now += TICK
    rig.feed(rig.message("cam", Content.SAME, age=1))
    assert rig.result.label == "mug"
    rig.show("lost", ticks=1)
    rig.core.ingest.sessions[1].needs_welcome = False
    rig.now += TICK
    rig.feed(rig.message("cam", Content.SAME, age=1))
    rig.feed(Clock(), rig.now + TICK)
    assert rig.states() == {"cam": "missing"}
    assert rig.core.ingest.sessions[1].needs_welcome


def test_a_second_node_with_the_same_view_waits_for_the_first_to_fall_silent():
    rig = taught("cam")
    first = rig.boots["cam"]
    rig.feed(encode(hello(77, view_info("cam"), node="twin")))
    rig.feed(encode(Echo(boot=77, sent=rig.now, stamp=rig.now)))
    assert rig.visit("mug", ticks=5).label == "mug"
    assert "twin" in status_of(rig, "cam").problem
    rig.boots["cam"] = 77
    assert rig.visit("ball", ticks=8).label == "ball"
    assert (
        rig.core.ingest.claims.of("default", "cam").session is not rig.core.ingest.sessions[first]
    )


def test_status_counts_loss_and_lateness():
    rig = Rig("cam")
    rig.show(None, ticks=8)
    rig.show("lost", ticks=2)
    rig.now += 3 * TICK
    rig.feed(rig.message("cam", Content.NOTHING, stamp=rig.now - 2 * TICK))
    status = status_of(rig, "cam")
    assert (status.loss, status.late, status.clock_offset) == (2 / 11, 1 / 9, 0)


def test_a_wall_clock_step_moves_result_times_and_nothing_else():
    rig = Rig("cam")
    rig.feed(Clock(offset=3600 * SECOND))
    rig.feed(rig.message("cam", Content.NOTHING))
    assert (rig.result.time, rig.result.label) == (3600, "empty")


def test_a_long_pause_is_not_caught_up():
    rig = Rig("cam")
    rig.feed(Clock(), 3600 * SECOND)
    assert len(rig.steps) == 6


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (Content.NEW, {"descriptor": b"short"}, "expected 32 bytes, got 5"),
        (Content.EVENT, {"descriptor": bytes(32)}, "does not fit"),
        (Content.NOTHING, {"sequence": 1}, "not new"),
    ],
)
def test_an_observation_that_breaks_its_hello_is_refused(content, fields, cause):
    rig = Rig("cam")
    rig.show(None)
    with pytest.raises(ProtocolError, match=cause):
        rig.feed(rig.message("cam", content, **fields))
    assert rig.show(None)[-1].label == "empty"


def test_only_a_refusal_comes_with_advice():
    rig = taught("cam")
    assert [rig.visit(thing).advice for thing in ("mug", None, "lost")] == [""] * 3
    assert "unlike anything taught" in rig.visit("stranger").advice


def test_status_asks_for_a_background_only_while_it_is_a_guess():
    rig = Rig("taught")
    rig.join("guessed", background="guess")
    rig.show(None)
    assert "coview teach empty" in status_of(rig, "guessed").problem
    assert status_of(rig, "taught").problem == ""


def test_each_utterance_of_a_lesson_is_an_example_however_soon_the_next_follows():
    rig, lesson = Rig("mic"), Lesson("mug", 0, 2 * SECOND)
    rig.zone.lessons.begin(lesson)
    for _ in range(3):
        rig.show("mug", ticks=3)
    assert len(lesson.examples(rig.zone.views, 0)) == 3
