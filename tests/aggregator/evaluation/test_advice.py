from dataclasses import replace
from types import SimpleNamespace

import pytest

from coview.evaluation.advise.choices import BUILT_IN, Choice, Choices
from coview.evaluation.advise.lessons import ScoredLesson
from coview.evaluation.advise.marks import accuracy, mark
from coview.evaluation.advise.report import advice_from
from coview.evaluation.advise.search import ranked
from coview.evaluation.advise.trial import Trial
from coview_node.assembly import descriptors
from coview_shared.configure import configure
from coview_shared.settings import ZoneSettings
from tests.support.rig import Rig, look, view_info


def tried(*changes, kinds=(), view="cam"):
    """The changes under each kind."""
    settings = configure(None, [f"{view}=file"], changes, kinds)
    info = view_info(view, events=view == "mic")
    choices = Choices(settings, "default", {view: info})
    return {
        kind: [" ".join(changes) for _, changes in choices.ways(kind, info.sense)]
        for kind in choices.kinds
    }


def test_every_built_in_descriptor_but_the_motes_is_a_choice():
    assert set().union(*BUILT_IN.values()) == set(descriptors.BUILT_IN) - {"mote"}


def test_what_was_fixed_is_not_varied():
    assert tried("cam.descriptor=words") == {"objects": [], "states": []}
    assert tried("cam.model=net.onnx", kinds=["states"]) == {"states": ["cam.focus=foreground"]}
    assert tried("cam.descriptor=motion", kinds=["objects"]) == {"objects": []}
    assert tried("mic.sound=events", kinds=["states"], view="mic") == {
        "states": ["mic.descriptor=neural"]
    }


def test_a_plug_in_is_a_choice(tmp_path, monkeypatch):
    (metadata := tmp_path / "mine-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text("[coview.descriptors]\nhue = mine:Hue\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "cam.descriptor=hue" in tried()["states"]


def trial_of(rig):
    groups = {}
    for example in rig.zone.examples.values():
        groups.setdefault(example.lesson, []).append(example)
    lessons = [
        ScoredLesson(own[0].label, own, [e.readings for e in own]) for own in groups.values()
    ]
    views, results = rig.zone.views, [step.result for step in rig.steps]
    marks = mark(lessons, views, rig.settings)
    return Trial(Choice(), rig.settings, views, lessons, marks, results, 0)


def advice_on(rig):
    return advice_from("default", [trial_of(rig)], (), ())


@pytest.mark.parametrize(("blur", "expected"), [(0, None), (10, (0.607, 1))])
def test_accuracy_has_a_range_unless_the_lessons_are_near_copies(blur, expected):
    """Six right out of six is at least 0.05 ** (1 / 6), nineteen times in twenty."""
    rig = Rig("cam")
    rig.blur = blur
    rig.teach("mug", "keys", times=3)
    advice = advice_on(rig)
    assert (advice.ranking[0].held_out, advice.ranking[0].range) == (1, expected)
    assert any("near copies" in note for note in advice.notes) == (not expected)


def test_no_accuracy_is_claimed_for_a_class_that_was_not_tested():
    rig = Rig("cam")
    rig.teach("mug", times=3)
    assert advice_on(rig).ranking[0].range is None
    assert "With one class" in advice_on(rig).notes[0]
    rig.teach("keys")
    assert advice_on(rig).ranking[0].untested == ["keys"]


def test_a_held_out_lesson_is_not_known_by_heart():
    rig = Rig("cam")
    rig.teach("mug", "keys", "pen", times=2)
    rig.teach("mug", thing="pen")
    rig.teach("cup")
    assert accuracy(trial_of(rig).marks) < 1
    needs = advice_on(rig).needs_lesson
    assert needs["mug"] == "1 of its 3 lessons was taken for pen"
    assert needs["cup"] == "it has only one lesson"
    assert "keys" not in needs


@pytest.mark.parametrize(
    ("views", "count"), [(("cam", "wall"), 1), (("cam", "twin", "wall"), 2), (("cam",), 0)]
)
def test_views_that_add_nothing_can_all_go(views, count):
    rig = Rig(*views)
    rig.teach("mug", "keys", times=2, wall=look("wall", "plaster"))
    idle = advice_on(rig).idle_views
    assert len(idle) == count
    assert ("wall" in idle) == ("wall" in views)


def test_views_that_each_know_a_part_are_kept():
    rig = Rig("colour", "shape")
    for colour in ("red", "blue"):
        for shape in ("disc", "box"):
            rig.teach(f"{colour} {shape}", times=2, colour=colour, shape=shape)
    assert advice_on(rig).idle_views == []


def test_one_lesson_a_class_gives_no_held_out_figure():
    rig = Rig("cam", "wall")
    rig.teach("mug", "keys")
    advice = advice_on(rig)
    assert (advice.ranking[0].held_out, advice.idle_views) == (None, [])
    assert list(advice.needs_lesson) == ["keys", "mug"]
    assert "none could be held out" in advice.notes[0]


def test_an_objects_zone_that_never_empties_scores_less():
    rig = Rig("cam")
    rig.teach("open", "shut", times=2)
    trial = trial_of(rig)
    occupied = replace(trial, results=[r for r in trial.results if r.label != "empty"])
    assert occupied.score == pytest.approx(trial.score - 1 / 4)
    assert "never empty" in advice_from("default", [occupied], (), ()).notes[0]


@pytest.mark.parametrize(("other", "order"), [(0.95, [0, 2, 1]), (0.99, [2, 1, 0])])
def test_another_descriptor_comes_first_only_by_a_clear_lead(other, order):
    def scored(score, kind, *changes):
        choice, settings = Choice(changes=changes), ZoneSettings(kind=kind)
        return SimpleNamespace(score=score, settings=settings, choice=choice, lessons=range(4))

    trials = [scored(0.85, "objects"), scored(0.9, "states"), scored(other, "objects", "words")]
    assert ranked(trials) == [trials[index] for index in order]
