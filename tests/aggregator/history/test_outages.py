"""Whatever the outage, the history ends up as an unbroken run's. The nodes are made up."""

import math
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from coview.history.late_visits import LateVisits
from coview.history.outages import Outages
from coview.history.past_visits import PastVisits
from coview.history.reader import HistoryReader
from coview.history.timeline import timeline
from coview.history.writer import HistoryWriter
from coview.types.backlogs import AFTER, BEFORE, Backlogged
from coview.types.console import TimeRange
from coview.types.entries import Clock, Started
from coview.zone.core import Core
from coview.zone.rerun import Rerun
from coview_shared.messages import SECOND, Content, Echo, Observation, encode
from coview_shared.things import Thing, pack_things
from tests.support.rig import TICK, USUAL, Rig, hello, look, view_info

NOON = 1_772_366_400  # Unix time
LINES = {"door": (0.5, 0, 0.5, 1)}
VIEWS = {"a": view_info("a", lines=LINES), "b": view_info("b")}


@pytest.fixture(scope="module")
def knowledge():
    rig = Rig("a", "b")
    rig.teach("car", "van", times=2)
    return rig.zone.recall().model_copy(update={"views": tuple(VIEWS.values())}), rig.settings


def sensed(script):
    """The script has a thing or None, its seconds, and the views that see it. Things go right."""
    rng, tick = np.random.default_rng(0), 0
    for track, (thing, seconds, seers) in enumerate(script, 1):
        for x in np.linspace(0.1, 0.7, round(5 * seconds)):
            tick, box = tick + 1, (0.2 if seconds > 20 else x, 0.4, 0.2, 0.2)
            for boot, name in enumerate(VIEWS):
                stamp, fields = NOON * SECOND + tick * TICK, {"content": Content.NOTHING}
                if thing and name in seers:
                    fields = {"content": Content.NEW, "descriptor": look(name, thing, rng)}
                    fields |= {"hints": USUAL.pack(), "things": pack_things([Thing(track, box)])}
                seen = Observation(
                    boot=boot, view=0, sequence=tick, stamp=stamp, period=200, **fields
                )
                yield Backlogged(stamp, VIEWS[name], encode(seen))


class Run:
    """An aggregator with a real history, and without its threads and sockets."""

    def __init__(self, path, knowledge, stream):
        self.path, self.knowledge, self.stream = path, knowledge, stream
        self.start(stream[0].time)

    def start(self, now):
        self.history = history = HistoryWriter(self.path, 1)
        past = {"last_visits": history.last_visits, "cut_visits": history.cut_visits}
        self.core = Core(Started(every_zone=self.knowledge[1], zones={}, **past), now)
        self.core.feed(self.knowledge[0], now)

    def stop(self, killed=False):
        if not killed:
            self.history.put_visits(self.core.zone("default").unfinished_sightings())
        self.history.close()

    def play(self, since, until, cut=""):
        greeted = set(cut)
        for time, view, message in self.stream:
            if since <= time / SECOND - NOON < until:
                self.feed(Clock(), time)
                if view.name not in greeted:
                    greeted.add(view.name)
                    boot = list(VIEWS).index(view.name)
                    self.feed(encode(hello(boot, view, node=view.name)), time)
                    self.feed(encode(Echo(boot=boot, sent=time, stamp=time)), time)
                if view.name not in cut:
                    self.feed(message, time)

    def feed(self, entry, now):
        self.core.feed(entry, now)
        for step in self.core.take_steps():
            self.history.put_visits(map(self.core.zone("default").sighting, step.result.visits))
            self.history.put(step, 5, now)

    def catch_up(self, views="ab", batches=None, jitter=0):
        self.history._save()
        outage, zone = Outages(self.path).first("default", views), self.core.zone("default")
        outage = outage._replace(start=outage.start + jitter)
        first, last = (outage.start - BEFORE) * SECOND, (outage.end + AFTER) * SECOND
        # A node's clock is never mapped in quite the same way twice.
        backlog = (
            each._replace(time=each.time + 30_000)
            for each in self.stream
            if first <= each.time <= last and each.view.name in views
        )
        rerun = Rerun(*self.knowledge, {})
        late = LateVisits(outage, lambda n: range(zone.reserve_ids(n) - n + 1, zone.last_visit + 1))
        for batch in islice(iter(lambda: list(islice(backlog, 70)), []), batches):
            self.history.add_late(late, rerun.take(batch))
        if batches is None:
            self.history.add_late(late, rerun.finish())

    def outcome(self):
        self.stop()
        reader = HistoryReader(self.path)
        visits, counts = reader.visits(1000)[::-1], reader.counts("day")
        assert len({visit.id for visit in visits}) == len(visits)
        assert self.history.totals("default") == Counter(visit.label or "" for visit in visits)
        return visits, {c.label: (c.visits, c.crossings, c.unwatched) for c in counts}


def traffic(seed, parked):
    rng, script = np.random.default_rng(seed), [(None, 3, "")]
    for place in range(16):
        stays = 70 if parked and place == 3 else rng.uniform(1.5, 4)
        script += [(str(rng.choice(["car", "van"])), stays, rng.choice(["ab", "ab", "a", "b"]))]
        script += [(None, rng.uniform(1.2, 3), "")]
    return list(sensed(script))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("fault", ["link", "one link", "killed", "stopped", "twice"])
def test_each_visit_and_crossing_is_there_once(tmp_path, knowledge, fault, seed):
    stream, rng = traffic(seed, parked=seed % 2), np.random.default_rng(seed)
    whole, run = (Run(tmp_path / name, knowledge, stream) for name in ("whole", "broken"))
    whole.play(0, math.inf)
    start = rng.uniform(20, 28)
    end = start + rng.uniform(25, 32)
    run.play(0, start)
    if fault in ("killed", "stopped"):
        run.stop(killed=fault == "killed")
        run.start(round((NOON + end) * SECOND))
    else:
        run.play(start, end, cut="a" if fault == "one link" else "ab")
    run.play(end, end + 6)
    if fault == "twice":  # the first go is broken off
        run.catch_up(batches=4)
    run.catch_up()
    run.play(end + 6, math.inf)
    (expected, true_counts), (visits, counts) = whole.outcome(), run.outcome()
    assert [v.label for v in visits] == [v.label for v in expected]
    assert np.allclose(*([(v.start, v.end) for v in own] for own in (visits, expected)), 0, 0.7)
    assert counts == true_counts
    assert all(
        start - 6 < visit.end - NOON and visit.start - NOON < end for visit in visits if visit.late
    )
    assert seed % 2 or fault == "one link" or sum(visit.late for visit in visits) > 2
    assert not Outages(run.path).gaps
    stretches = timeline(run.path, HistoryWriter(run.path).stretches, "default", 0, 1e10)
    blind = [s.end - s.start for s in stretches if set(s.views.values()) == {"missing"}]
    assert sum(blind) < 2


@pytest.mark.parametrize("start", [6.9, 7.1, 7.3])
def test_a_visit_that_ended_just_within_the_look_back_is_there_once(tmp_path, knowledge, start):
    stream = list(sensed([(None, 3, ""), ("car", 1, "ab"), (None, 20, "")]))
    run = Run(tmp_path / "history", knowledge, stream)
    run.play(0, start)
    run.stop(killed=True)
    run.start((NOON + 15) * SECOND)
    run.play(15, 21)
    run.catch_up(jitter=0.01)
    assert [visit.late for visit in run.outcome()[0]] == [False]


def test_a_state_that_came_and_went_in_an_outage_parts_the_one_around_it(tmp_path, knowledge):
    script = [("car", 25, "ab"), (None, 2, ""), ("van", 3, "ab"), (None, 2, ""), ("car", 30, "ab")]
    run = Run(tmp_path / "history", knowledge, list(sensed([*script, (None, 2, "")])))
    run.play(0, 20)
    run.play(20, 40, cut="ab")
    run.play(40, 46)
    run.catch_up()
    run.play(46, 99)
    found = [(v.label, round(v.end - v.start), v.late) for v in run.outcome()[0]]
    assert found == [("car", 25, False), ("van", 3, True), ("car", 30, True)]


def test_a_node_that_comes_back_later_is_fused_with_the_first(tmp_path, knowledge):
    stream = traffic(0, parked=False)
    whole, run = (Run(tmp_path / name, knowledge, stream) for name in ("whole", "broken"))
    whole.play(0, math.inf)
    run.play(0, 20)
    run.play(20, 50, cut="ab")
    run.play(50, 60, cut="b")
    run.catch_up("a")
    assert Outages(run.path).settled("default", "ab")[1] < NOON + 20 - BEFORE + 0.5
    run.play(60, math.inf)
    run.catch_up()
    ours, theirs = ([(v.label, v.views) for v in each.outcome()[0]] for each in (run, whole))
    assert ours == theirs


def test_time_that_nobody_watched_is_in_the_counts(tmp_path, knowledge):
    stream = list(sensed([(None, 3, ""), ("car", 2, "ab"), (None, 3, "")]))
    run = Run(tmp_path / "history", knowledge, stream)
    run.play(0, 99)
    run.stop()
    run.stream = [each._replace(time=each.time + 9000 * SECOND) for each in stream[:5]]
    run.start(run.stream[0].time)
    run.play(0, math.inf, cut="ab")
    run.stop()
    past = PastVisits(run.path, TimeRange(zone="default", since=NOON, until=NOON + 86_400))
    assert [(c.hour, c.label, c.visits, c.unwatched) for c in past.counts()] == [
        (0, "car", 1, 3592),
        (1, None, 0, 3600),
        (2, None, 0, 1800),
    ]
    heading, *rows = "".join(HistoryReader(run.path).export_counts("csv", "hour")).splitlines()
    assert heading.endswith(",unwatched")
    assert sum(int(row.split(",")[-1]) for row in rows) == 8992
