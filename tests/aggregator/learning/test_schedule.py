"""A zone is tuned when it has something new to tune on, and not otherwise."""

from coview_shared.messages import SECOND
from tests.support.rig import Rig

MINUTE = 60 * SECOND


def test_tuning_waits_for_a_pause_in_teaching_and_then_for_new_samples():
    rig = Rig("cam")
    rig.blur = 25
    assert not rig.zone.is_due_for_tuning(0)
    rig.teach("mug", "ball", times=2)
    assert [rig.zone.is_due_for_tuning(n * MINUTE) for n in range(4)] == [False, True, False, False]
    due = []
    for thing in ("mug", "ball") * 20:
        rig.visit(thing, ticks=3)
        due.append(rig.zone.is_due_for_tuning(4 * MINUTE))
    assert 1 <= sum(due) <= 4
