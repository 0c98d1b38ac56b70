"""A long simulated stream. Its ticks are ten seconds apart, so that a week takes a minute."""

from coview.types.entries import Tuned
from coview_shared.messages import SECOND
from tests.support.rig import Rig

THINGS = [f"thing {index}" for index in range(8)]


def days(count):
    """Yield the rig after each day of visits, with strangers, covers and losses among them."""
    rig = Rig("left", "right", rate=0.1, window=100)
    rig.blur = 16
    rig.teach(*THINGS, times=2)
    for day in range(1, count + 1):
        while rig.now < day * 86_400 * SECOND:
            rig.steps.clear()
            thing = rig.rng.choice([*THINGS, f"stranger {rig.now}"])
            rig.show(thing, ticks=3, left=rig.rng.choice([thing] * 7 + ["hand", "lost", "dark"]))
            rig.show(None, ticks=7)
            if rig.zone.is_due_for_tuning(rig.now):
                rig.feed(Tuned(zone="default", tuning=rig.zone.tuning_job()()))
        yield rig
