"""Whatever is taught and shown, a zone gives a sound result, and comes back the same."""

import json

import numpy as np
import pytest

from coview.types.entries import Revised, Tuned
from tests.support.rig import USUAL, Rig, look

THINGS = ("mug", "ball", "brick")
VIEWS = (["cam"], ["mic"], ["left", "right"], ["left", "right", "mic"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_lessons_faults_and_edits_gives_sound_results(seed):
    rng = np.random.default_rng(seed)

    def any_of(*choices):
        return choices[rng.integers(len(choices))]

    rig = Rig(
        *VIEWS[seed % 4],
        kind=any_of("objects", "states"),
        strictness=any_of(0, 0.5, 1),
        window=any_of(0, 3, 200),
        indicators=any_of(True, True, False),
        capacity=10,
    )
    rig.blur = any_of(0, 10, 60)
    for _ in range(40):
        thing, known = any_of(*THINGS), rig.zone
        faults = (None, "lost", "dark", "hand", look("any", "wall"))
        how = {view: any_of(*faults) for view in rig.boots if rng.random() < 0.3}
        how["hints"] = {view: any_of(USUAL, USUAL._make(rng.random(6))) for view in rig.boots}
        match rng.integers(10):
            case 0 | 1 | 2:
                rig.teach(thing, **how)
            case 3:
                rig.teach("blocked", blocked=any_of(*rig.boots), **how)
            case 4 if known.examples:
                rig.feed(Tuned(zone="default", tuning=known.tuning_job()()))
            case 5:
                gone = [key for key, example in known.examples.items() if example.label == thing]
                rig.feed(Revised(zone="default", removed=gone))
            case 6:
                before = rig.zone.recall()
                rig.feed(before)
                assert rig.zone.recall() == before
            case _:
                rig.show(any_of(thing, thing, "stranger", None), **how)
    for step in rig.steps:
        result = json.loads(json.dumps(step.result.to_dict(), allow_nan=False))
        assert result["label"] in (*THINGS, "empty", None)
        assert 0 <= result["confidence"] <= 1
        weights = sum(view["weight"] for view in result["views"].values())
        assert weights == 0 or weights == pytest.approx(1, abs=0.01)
