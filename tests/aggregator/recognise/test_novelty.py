"""Novelty, and zones that are taught only what is good."""

import pytest

from coview.types.entries import Tuned
from tests.support.rig import Rig, blend, look


def part(rig, fault=0.0):
    return {
        view: blend(look(view, "part", rig.rng), look(view, "crack"), fault) for view in rig.boots
    }


def inspector(*views, kind="objects"):
    rig = Rig(*views, kind=kind)
    for _ in range(6):
        rig.teach("good", **part(rig))
    return rig


def test_novelty_grows_with_the_fault_and_passes_1_where_the_answer_becomes_null():
    rig = inspector("cam")
    results = [rig.visit("part", **part(rig, fault)) for fault in (0, 0.15, 0.6, 1)]
    novelties = [result.novelty for result in results]
    assert novelties == sorted(novelties)
    assert [(r.label, r.novelty > 1) for r in results] == [("good", False)] * 2 + [(None, True)] * 2
    assert rig.show(None)[-1].to_dict()["novelty"] == 0


@pytest.mark.parametrize("kind", ["objects", "states"])
@pytest.mark.parametrize("views", [["cam"], ["left", "right"]])
def test_a_fault_that_keeps_coming_stays_abnormal_and_spoils_no_camera(views, kind):
    rig = inspector(*views, kind=kind)
    for turn in range(40):
        assert rig.visit("part", **part(rig)).label == "good"
        result = rig.visit("part", **part(rig, 0.5))
        assert result.label is None
        assert {view.state for view in result.views.values()} == {"clean"}
        if turn % 10 == 0:
            rig.feed(Tuned(zone="default", tuning=rig.zone.tuning_job()()))


def test_what_a_person_confirms_becomes_known():
    rig = inspector("cam")
    assert rig.visit("part", **part(rig, 0.6)).label is None
    rig.teach("good", **part(rig, 0.6))
    assert rig.visit("part", **part(rig, 0.6)).label == "good"
    assert rig.visit("stranger").label is None
