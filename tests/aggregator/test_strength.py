import numpy as np
import pytest

from coview.examples import Reading
from coview.model.indicators import Level
from coview.stream.hint_rules import HintRules, Known, watches_a_scene
from coview_shared.hints import Hints
from tests.support.rig import view_info


def reading(strength):
    hints = Hints(level=0.5, strength=strength).pack()
    return Reading(fingerprint="a" * 16, descriptor=b"", hints=hints, flags=0)


def test_a_parts_view_has_no_background_and_no_fixed_scene():
    assert not watches_a_scene(view_info("cam", focus="parts"))
    assert watches_a_scene(view_info("cam", focus="frame"))
    assert watches_a_scene(view_info("cam"))


@pytest.mark.parametrize(
    "point, strength, strangeness, level",
    [
        (0, 0.2, 3, Level.DEGRADED),
        (0, 0.7, 3, Level.CLEAN),
        (0, 0.2, 1, Level.CLEAN),
        (1, 0.2, 3, Level.CLEAN),
    ],
)
def test_a_strange_region_is_doubted_if_faint_for_its_class(point, strength, strangeness, level):
    known = [Known("bold", np.zeros(1), reading(0.9)), Known("shy", np.ones(1), reading(0.3))]
    rules = HintRules(view_info("cam", focus="parts"), known, [])
    assert rules.check(reading(strength), np.full(1, point), strangeness).level is level
