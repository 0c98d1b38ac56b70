"""What is learnt from the stream."""

import numpy as np
import pytest

from coview.hbct.kernels import Rbf, gram
from coview.hbct.samples import Labelled
from coview.hbct.tuning import Folds, does_harm, tune, usual_parameters
from coview.learning.doubts import MOST_DOUBTS
from coview.teaching.listing import Listing
from coview.teaching.store import Store
from coview.teaching.zones import StoredZones
from coview.types.entries import Revised, Tuned
from coview.types.examples import Tuning
from coview.types.requests import Resolve, Selection
from coview.zone.lessons import Lesson
from tests.support.editing import editor_of
from tests.support.rig import TICK, USUAL, Rig, look

THINGS = ("mug", "ball", "brick")


def taught(*views, **settings):
    rig = Rig(*views, **settings)
    rig.blur = 16
    rig.teach(*THINGS, times=2)
    return rig


def window_labels(rig):
    known = rig.zone
    return [known.examples[memory.anchor].label for memory in known.model.window.values()]


def test_a_view_added_later_learns_from_the_others():
    rig = taught("old")
    rig.join("new")
    assert rig.visit("mug", old="lost").label is None
    for thing in THINGS * 3:
        assert rig.visit(thing).label == thing
    assert [rig.visit(thing, old="lost").label for thing in THINGS] == list(THINGS)
    assert rig.visit("stranger", old="lost").label is None


def test_a_view_does_not_gain_the_upper_hand_by_agreeing_with_its_own_guesses():
    rig = taught("old")
    rig.join("new")
    for thing in THINGS * 12:
        result = rig.visit(thing)
    assert result.views["new"].weight < 0.5


def test_a_new_view_that_is_frozen_learns_nothing_wrong():
    rig = taught("old")
    rig.join("new")
    for thing in THINGS * 4:
        assert rig.show(thing, new=look("new", "wall"))[-1].label == thing
    assert len(rig.zone.model.window) == 1


def test_forgetting_a_class_removes_what_the_window_learnt_from_it():
    rig = taught("left", "right")
    for thing in THINGS * 2:
        rig.visit(thing)
    assert sorted(window_labels(rig)) == sorted(THINGS * 2)
    rig.feed(
        Revised(
            zone="default", removed=[k for k, e in rig.zone.examples.items() if e.label == "mug"]
        )
    )
    assert sorted(window_labels(rig)) == ["ball", "ball", "brick", "brick"]
    assert rig.visit("mug").label is None


def test_what_the_window_took_for_another_class_goes_when_its_own_is_taught():
    rig = Rig("side", "top")
    rig.teach("mug", times=2, top=None)
    for _ in range(3):  # the side cannot tell a ball from a mug
        rig.visit("ball", side="mug")
    assert set(window_labels(rig)) == {"mug"}
    rig.teach("ball", side=None)
    assert not window_labels(rig)


@pytest.mark.parametrize(
    ("ticks", "border", "kept"), [(2, 0.1, False), (2, 0, True), (9, 0.1, True)]
)
def test_a_camera_that_only_glimpsed_a_lesson_at_its_edge_gets_no_example(ticks, border, kept):
    rig, hints = Rig("side", "top"), {"top": USUAL._replace(border=border)}
    rig.zone.lessons.begin(lesson := Lesson("mug", 0, 11 * TICK))
    rig.show("mug", ticks=ticks, hints=hints)
    rig.show("mug", ticks=10 - ticks, top=None)
    assert any("top" in e.readings for e in lesson.examples(rig.zone.views, 0)) == kept


@pytest.mark.parametrize(("border", "learnt"), [(0, True), (0.02, False)])
def test_a_thing_that_the_edge_cuts_is_not_learnt_from(border, learnt):
    hints = {"left": USUAL._replace(border=border)}
    rig = Rig("left", "right")
    rig.blur = 16
    rig.teach(*THINGS, times=2, hints=hints)
    for thing in THINGS * 3:
        rig.visit(thing, hints=hints)
    assert bool(window_labels(rig)) == learnt


def test_a_zone_can_be_tuned_whenever_its_recent_samples_have_moved_on():
    rig = taught("cam", window=16)
    for thing in THINGS * 8:
        rig.visit(thing)
        assert rig.zone.tuning_job()().views["cam"].nuisance


def test_unlabelled_samples_expire():
    rig = taught("left", "right")
    for thing in THINGS:
        rig.visit(thing)
    known, week = rig.zone.recall(), 7 * 86_400
    aged = [m.model_copy(update={"time": m.time - week}) for m in known.memories]
    rig.feed(known.model_copy(update={"memories": tuple(aged)}))
    assert sorted(window_labels(rig)) == sorted(THINGS)
    rig.visit("mug")
    assert window_labels(rig) == ["mug"]


@pytest.mark.parametrize(("lag", "harmful"), [(0, False), (1, True)])
def test_held_out_lessons_show_whether_the_window_does_harm(lag, harmful):
    """With a lag, the cameras were a visit apart."""
    rng = np.random.default_rng(0)

    def sights(turn, lag=0):
        return {
            v: rng.normal(2 * np.eye(6)[t % 3], 0.3) for v, t in (("a", turn), ("b", turn + lag))
        }

    examples = [Labelled(turn, turn, str(turn % 3), sights(turn)) for turn in range(12)]
    window = [sights(turn, lag) for turn in range(60)]
    assert does_harm(usual_parameters({"a": Rbf(8), "b": Rbf(8)}), examples, window) == harmful


def test_a_window_that_does_harm_goes_but_for_what_a_late_view_knows_the_classes_by():
    rig = taught("left", "right")
    for thing in THINGS:
        rig.visit(thing)
    rig.join("new")
    for thing in THINGS:
        rig.visit(thing)
    assert len(rig.zone.model.window) == 6
    rig.feed(Tuned(zone="default", tuning=Tuning(harmed=True)))
    assert ["new" in memory.readings for memory in rig.zone.model.window.values()] == [True] * 3


def test_the_window_cannot_be_flooded():
    rig = taught("left", "right", window=12)
    rig.show("ball", ticks=300)
    assert window_labels(rig) == ["ball"]
    for thing in ["brick", *["mug"] * 30]:
        rig.visit(thing)
    assert sorted(window_labels(rig)) == ["ball", "brick", *["mug"] * 4]


@pytest.mark.parametrize(
    "spoiled",
    [{"left": "ball"}, {"left": "hand"}, {"left": "stranger", "right": "stranger"}, {"ticks": 1}],
    ids=["paired wrongly", "covered", "never taught", "in passing"],
)
def test_the_window_cannot_be_poisoned(spoiled):
    rig = taught("left", "right")
    for _ in range(5):
        rig.visit("mug", **spoiled)
    assert not rig.zone.model.window


def test_what_the_stream_taught_survives_a_restart(tmp_path):
    rig, store = taught("old"), Store(tmp_path / "store")
    store.add("default", [[example] for example in rig.zone.examples.values()], [])
    rig.join("new")
    for thing in (*THINGS * 3, "stranger"):
        rig.visit(thing)
    rig.feed(Tuned(zone="default", tuning=rig.zone.tuning_job()()))
    store.remember(rig.zone.recall())

    again = Rig("old", "new")
    again.feed(store.restore("default"))
    probe = {"old": "lost", "new": look("new", "ball")}
    assert again.zone.recall() == rig.zone.recall()
    before, after = rig.visit("ball", **probe), again.visit("ball", **probe)
    assert (after.label, after.confidence) == ("ball", pytest.approx(before.confidence, abs=1e-9))

    editor, listing = editor_of(store), Listing(StoredZones(store))
    editor.forget(Selection(label="ball"))
    assert sum(memory.anchor is not None for memory in store.restore("default").memories) == 6
    [doubt] = listing.doubts()
    editor.resolve(Resolve(doubt=doubt.id, label="pen"))
    again.feed(store.restore("default"))
    assert (listing.doubts(), again.visit("stranger").label) == ([], "pen")


def test_doubts_are_few_varied_and_go_once_taught():
    rig = taught("cam")
    for thing in ["pen"] * 3 + ["mug"] + [f"stranger{i}" for i in range(30)]:
        rig.visit(thing, cam=look("cam", thing))
    doubts = rig.zone.stream.doubts
    assert sorted(doubt.sightings for doubt in doubts.values()) == [1] * (MOST_DOUBTS - 1) + [3]
    rig.teach("pen")
    rig.show(None)
    assert {doubt.sightings for doubt in rig.zone.stream.doubts.values()} == {1}


def lessons(rng, make, count=6):
    """Each lesson is three near copies."""
    centres = [(label, make(label)) for label in range(3) for _ in range(count)]
    return [
        Labelled(
            3 * lesson + copy, lesson, str(label), {"v": centre + rng.normal(0, 1e-3, len(centre))}
        )
        for lesson, (label, centre) in enumerate(centres)
        for copy in range(3)
    ]


def test_held_out_scores_are_those_of_a_refit_without_the_lesson():
    rng = np.random.default_rng(0)
    examples = lessons(rng, lambda label: rng.normal(label, 1, 4))
    x = np.array([example.points["v"] for example in examples])
    covariance, folds = gram(Rbf(8), x, x) + 0.01 * np.eye(len(x)), Folds(examples)
    weights = np.linalg.solve(
        covariance[3:, 3:] + 1e-3 * np.eye(len(x) - 3), np.eye(3)[folds.truth[3:]]
    )
    np.testing.assert_allclose(
        folds.held_out(covariance)[:3], covariance[:3, 3:] @ weights, atol=1e-8
    )


def test_tuning_finds_the_one_block_that_matters():
    rng = np.random.default_rng(0)
    examples = lessons(rng, lambda label: np.r_[rng.normal(0, 0.3, 5), 0.1 * label])
    [noisy, telling] = (
        tune(usual_parameters({"v": Rbf(1, (5, 1))}), examples, []).kernels["v"].emphasis
    )
    assert telling >= 64 * noisy


def test_a_lesson_is_held_out_only_if_its_class_has_another():
    taught = [(0, "mug"), (0, "mug"), (1, "mug"), (2, "ball"), (2, "ball")]
    examples = [Labelled(key, *each, {"v": np.zeros(1)}) for key, each in enumerate(taught)]
    assert Folds(examples).scored.tolist() == [True, True, True, False, False]


def test_recent_samples_of_a_view_that_now_describes_otherwise_are_left_out():
    rig = taught("cam")
    for thing in THINGS:
        rig.visit(thing)
    assert len(rig.zone.recent.samples) == 3
    rig.show("lost", ticks=10)
    rig.join("cam", fingerprint="b" * 16)
    assert not rig.zone.recent.samples


def test_a_reopened_doubt_keeps_its_number_to_itself():
    rig = taught("cam")
    rig.visit("pen")
    [doubt] = rig.zone.stream.doubts.values()
    for number in (1, 2, 3):
        rig.feed(rig.zone.recall().model_copy(update={"memories": ()}))
        rig.feed(Revised(zone="default", reopened=[doubt.model_copy(update={"id": number})]))
        rig.visit("stranger")
        assert len(rig.zone.stream.doubts) == 2
