"""From nodes' messages to the ticks of a zone."""

from coview.types.entries import Clock, Restored, Resumed, Revised
from coview_shared.messages import SECOND, Content, Echo, encode
from tests.support.rig import TICK, Rig, hello, look, view_info


def test_a_slow_view_counts_for_as_long_as_its_messages_say():
    rig = Rig("cam")
    rig.feed(rig.message("cam", Content.NOTHING, period=1000))
    rig.feed(Clock(), 2 * SECOND)
    assert [step.result.label for step in rig.steps[:7]] == ["empty"] * 5 + [None] * 2


def test_a_view_known_only_from_the_store_does_not_delay_the_others():
    rig = Rig("left")
    rig.feed(Restored(zone="default", views=[view_info("right")]))
    rig.show(None, ticks=2)
    assert rig.steps[-1].moment.tick == rig.now


def test_a_recording_that_starts_in_mid_run_knows_its_nodes_and_repeats_no_tick():
    rig = Rig()
    earlier = (hello(1, view_info("cam")), Echo(boot=1, sent=0, stamp=0))
    rig.boots, rig.sequences, rig.now = {"cam": 1}, {"cam": 0}, 2 * SECOND
    rig.feed(Resumed(messages=[(0, encode(message)) for message in earlier]))
    results = rig.show(None)
    assert [result.label for result in results[-4:]] == ["empty"] * 4
    assert rig.steps[0].moment.tick >= 2 * SECOND - TICK


def test_a_forgotten_view_that_has_come_back_is_guarded_against_a_second_node():
    rig = Rig("cam")
    rig.feed(encode(hello(77, view_info("cam"), node="twin")))
    rig.feed(encode(Echo(boot=77, sent=0, stamp=0)))
    rig.feed(Revised(zone="default", dropped_views=("cam",)))
    rig.show(None, ticks=10)
    rig.boots["cam"] = 77
    rig.feed(rig.message("cam", Content.NOTHING))
    assert rig.status().views[0].node == "test"


def test_an_utterance_that_arrives_too_late_is_not_the_answer():
    rig = Rig("mic")
    rig.teach("mug", "ball")
    rig.show(None, ticks=20)
    stamp, first = rig.now - 3 * SECOND, len(rig.steps)
    rig.feed(rig.message("mic", Content.EVENT, stamp, descriptor=look("mic", "mug"), began=200))
    rig.show(None)
    assert {step.result.label for step in rig.steps[first:]} - {None} == {"empty"}
