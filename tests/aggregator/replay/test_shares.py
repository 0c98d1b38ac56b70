from dataclasses import replace
from itertools import islice

import pytest

from coview.recording.recordings import recording_tape
from coview.replay import shares
from coview.replay.player import Player
from coview.replay.shares import Shares, workers_for
from coview.replay.spans import Span
from coview_shared.errors import InputError
from tests.support.media import film
from tests.support.processes import replayed

ZONES = ("bench", "gate", "shed")
LABELS = [Span(1.2, 1.9, f"{zone} thing", zone, "") for zone in ZONES]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zones")
    video = film(folder / "a.mp4", [None, "disc", None, "disc"])
    views = [word for z in ZONES for word in (f"{z}={video}", f"--set={z}.zone={z}")]
    replayed(*views, "--record", folder / "a.mcap")
    return folder / "a.mcap"


def player(*recordings):
    return Player(recording_tape(recordings)[0], LABELS)


def test_workers_give_what_one_player_gives_in_the_same_order(recording, monkeypatch):
    monkeypatch.setattr(shares, "_BATCH", 25)
    alone, shared = player(recording, recording), Shares(player(recording, recording), 2)
    expected = [(moment.tick, result) for moment, result in alone.play()]
    assert {result.label for _, result in expected} >= {span.label for span in LABELS}
    assert list(shared.play()) == expected
    assert shared.ending() == alone.ending()
    assert [visit.zone for visit in shared.ending().visits] == list(ZONES)


def test_what_comes_before_damage_is_played(recording):
    def damaged(entries):
        yield from islice(entries, 40)
        raise InputError("damaged")

    whole, results = player(recording), []
    whole.tape = replace(whole.tape, entries=damaged(whole.tape.entries))
    with pytest.raises(InputError, match="damaged"):
        results += Shares(whole, 2).play()
    assert {result.zone for _, result in results} == set(ZONES)


@pytest.mark.parametrize(
    ("cores", "seconds", "workers"), [(8, 4, 0), (1, 3600, 0), (2, 3600, 2), (8, 3600, 3)]
)
def test_only_a_long_replay_gets_workers(recording, monkeypatch, cores, seconds, workers):
    monkeypatch.setattr(shares, "cores", lambda: cores)
    whole = player(recording)
    whole.tape = replace(whole.tape, seconds=seconds)
    assert workers_for(whole) == workers
