import pytest

from coview.recording.recordings import recording_tape
from coview.recording.tape import Tape
from coview.replay.player import Player
from coview.replay.spans import Span
from coview.types.entries import Restored, Started
from coview.types.examples import Example
from coview_shared.settings import ZoneSettings
from tests.support.media import film
from tests.support.processes import replayed


def knowing(label):
    example = Example(id=1, lesson=1, label=label, time=0, start=0, end=1, readings={})
    return Restored(zone="default", examples=(example,))


def classes(player):
    list(player.play())
    return {example.label for example in player.core.zones["default"].examples.values()}


@pytest.mark.parametrize(("given", "kept"), [([], "recorded"), ([knowing("given")], "given")])
def test_given_examples_replace_a_recordings_own(given, kept):
    entries = [(0, Started(every_zone=ZoneSettings(), zones={})), (0, knowing("recorded"))]
    assert classes(Player(Tape(iter(entries), 0, 1, frozenset()), known=given)) == {kept}


def test_what_labels_taught_carries_over_into_the_next_recording(tmp_path):
    recording = tmp_path / "a.mcap"
    replayed(f"cam={film(tmp_path / 'a.mp4', [None, 'disc', None])}", "--record", recording)
    tape, _ = recording_tape([recording, recording])
    assert classes(Player(tape, [Span(1, 2, "disc", "default", "")])) == {"disc"}
