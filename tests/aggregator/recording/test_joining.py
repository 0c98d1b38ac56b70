"""A node's recording fills the holes in an aggregator's. The files are made up, to the tick."""

import random
from collections import Counter
from contextlib import closing

import msgpack
import pytest

from coview.recording.lead_in import LeadIn
from coview.recording.recordings import recording_tape
from coview.recording.records import to_record
from coview.replay.player import Player
from coview.types.entries import Clock, Restored, Started
from coview_shared.messages import SECOND, Content, Echo, Observation, decode, encode
from coview_shared.recording import NODE, PROBED, WALL, WIRE, Record, Recorder
from coview_shared.settings import ZoneSettings
from tests.support.rig import TICK, USUAL, Rig, hello, look, view_info

EPOCH = 1_800_000_000 * SECOND + TICK // 2  # the aggregator's clock at the first observation
UPTIME = 9000 * SECOND  # and the node's
HELLO = hello(7, view_info("cam", background="taught"))
THINGS = [thing for thing in (None, "mug", None, "key", None, "mug", None) for _ in range(10)]


def observations(things):
    """A thing is described once, and is then unchanged."""
    for tick, thing in enumerate(things):
        fields = {"content": Content.NOTHING}
        if thing and things[tick - 1] != thing:
            whole, described = tick, {"descriptor": look("cam", thing), "hints": USUAL.pack()}
            fields = {"content": Content.NEW, **described}
        elif thing:
            fields = {"content": Content.SAME, "age": tick - whole}
        stamp = UPTIME + tick * TICK
        yield encode(Observation(boot=7, view=0, sequence=tick, stamp=stamp, period=200, **fields))


@pytest.fixture(scope="module")
def taught():
    rig = Rig("cam")
    rig.teach("mug", "key", times=2)
    known = rig.zone.recall()
    return Restored(zone="default", views=known.views, examples=known.examples)


class Files:
    def __init__(self, folder, taught, things=THINGS):
        self._folder, self._taught, self._sent = folder, taught, list(observations(things))
        self._lead_in = LeadIn()

    def _write(self, records):
        path = self._folder / f"{len(list(self._folder.iterdir()))}.mcap"
        with closing(Recorder(path)) as recorder:
            for record in sorted(records, key=lambda record: record.time):
                recorder.write(record)
        return path

    def node(self, probed=True):
        """If it was probed, its wall clock is wrong."""
        reading = msgpack.packb({"time": EPOCH})
        return self._write(
            [
                Record(UPTIME, NODE, msgpack.packb({"every_zone": {"rate": 1}, "zones": {}})),
                Record(UPTIME, WALL, msgpack.packb({"time": 5}) if probed else reading),
                Record(UPTIME, PROBED if probed else WALL, reading),
                Record(UPTIME, WIRE, encode(HELLO)),
                *(Record(UPTIME + t * TICK + 5000, WIRE, d) for t, d in enumerate(self._sent)),
            ]
        )

    def aggregator(self, first=0, last=None, delay=lambda tick: 1000, shift=0, goes_on=False):
        """A delay of None is a loss. One that `goes_on` from the last file opens with a lead-in."""
        ticks, epoch = range(len(self._sent))[first:last], EPOCH + shift
        opening = [Started(every_zone=ZoneSettings(), zones={}), self._taught]
        opening[1:1] = [self._lead_in.entry()] if goes_on else []
        entries, greeted = [(epoch + first * TICK, entry) for entry in opening], goes_on
        came = 0
        for tick in ticks:
            entries.append((now := epoch + tick * TICK, Clock(offset=-shift)))
            if (late := delay(tick)) is None:
                continue
            messages = [] if greeted else [(now, encode(HELLO))]
            if tick % 12 == 0 or not greeted:
                echo = Echo(boot=7, sent=now, stamp=UPTIME + tick * TICK + 1000)
                messages.append((now + 2000, encode(echo)))
            messages.append((came := max(came, now + 5000 + late), self._sent[tick]))
            for time, data in messages:
                self._lead_in.note(time, data, decode(data))
            entries, greeted = entries + messages, True
        return self._write(to_record(*entry) for entry in entries)


@pytest.fixture
def files(tmp_path, taught):
    return Files(tmp_path, taught)


def played(*paths):
    return [step.result for step in Player(recording_tape(paths)[0]).play()]


def story(*paths):
    return [(round(r.time, 2), r.label, r.views["cam"].state) for r in played(*paths)]


def visits(*paths):
    return [visit.label for result in played(*paths) for visit in result.visits]


def test_a_run_that_missed_nothing_replays_as_it_does_alone(files):
    run, node = files.aggregator(), files.node()
    assert played(run, node) == played(node, run) == played(run)
    assert visits(run, node) == ["mug", "key", "mug"]


@pytest.mark.parametrize("seed", range(5))
def test_lost_and_late_observations_are_supplied_once(files, seed):
    rng = random.Random(seed)
    poor = files.aggregator(delay=lambda _: rng.choice([None, None, 1000, 1000, 40_000, 700_000]))
    node, sound = files.node(), story(files.aggregator())
    assert story(poor) != sound
    assert story(poor, node)[: len(sound)] == sound
    wire = [decode(e) for _, e in recording_tape([poor, node])[0].entries if isinstance(e, bytes)]
    assert [m.sequence for m in wire if isinstance(m, Observation)] == list(range(len(THINGS)))


def test_an_outage_in_which_the_aggregator_forgot_the_node_is_filled(tmp_path, taught):
    files = Files(tmp_path, taught, THINGS[:10] + [None] * 320 + THINGS)
    cut_off = files.aggregator(delay=lambda tick: 1000 if tick < 5 else None)
    assert visits(cut_off) == []
    assert visits(cut_off, files.node()) == ["mug", "key", "mug"]


@pytest.mark.parametrize("shift", [0, 3600 * SECOND, -3600 * SECOND])
def test_the_time_between_two_runs_is_filled_whatever_their_clocks(files, shift):
    runs = files.aggregator(0, 25), files.aggregator(45, shift=shift)
    assert visits(*runs) == ["mug", "mug"]
    assert story(*runs, files.node()) == story(files.aggregator())


def test_the_time_before_and_after_a_run_has_its_teaching_and_settings(files):
    short, node = files.aggregator(35, 38), files.node()
    assert story(short, node) == story(files.aggregator())
    assert visits(short, node) == ["mug", "key", "mug"]
    assert recording_tape([short, node])[0].origin == pytest.approx(EPOCH, abs=100)


@pytest.mark.parametrize("probed", [True, False])
def test_a_node_that_the_aggregator_never_heard_joins_in(files, probed):
    deaf = files.aggregator(delay=lambda _: None)
    assert story(deaf, files.node(probed)) == story(files.aggregator())


def test_files_that_follow_one_another_repeat_no_tick(files):
    lossy = {"delay": lambda tick: None if 30 <= tick < 37 else 1000}
    parts = files.aggregator(0, 35, **lossy), files.aggregator(35, goes_on=True, **lossy)
    node, sound = files.node(), story(files.aggregator())
    assert story(*parts, node) == story(parts[1], node) == sound


def test_a_new_run_gets_the_descriptor_to_which_unchanged_has_long_referred(tmp_path, taught):
    files = Files(tmp_path, taught, [None] * 5 + ["mug"] * 120)
    results = played(files.aggregator(0, 10), files.aggregator(110), files.node())
    assert Counter(result.label for result in results[10:]) == {"mug": 115}


def test_the_recording_of_a_joint_replay_replays_alike(files, tmp_path):
    paths = [files.aggregator(5, 25), files.aggregator(45, 55), files.node()]
    with closing(Recorder(tmp_path / "joint.mcap")) as recorder:
        steps = list(Player(recording_tape(paths)[0], recorder=recorder).play())
    assert played(recorder.path) == [step.result for step in steps]
