import json
import shlex

import numpy as np
import pytest

from coview.cli.advise import advise
from coview_shared.errors import InputError
from tests.support.media import hiss, noisy, scene, tone, write_sound, write_spans, write_video
from tests.support.processes import coview, replayed

# The first state is there from the start, so an objects zone takes it for the empty scene.
STATES = [None, "disc", None, "disc", "box", None, "disc", "box"]
NAMES = {None: "shut", "disc": "open", "box": "[red]ajar 茶"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advise é")
    rng = np.random.default_rng(0)
    stills = [noisy(scene(state), rng)[::2, ::2] for state in STATES]
    write_video(folder / "gate.mp4", [still for still in stills for _ in range(5)], fps=5)
    spans = [(i + 0.3, i + 0.9, NAMES[state]) for i, state in enumerate(STATES)]
    write_spans(folder / "labels.csv", spans[:5])
    write_spans(folder / "truth.csv", spans[5:])
    write_spans(folder / "late.csv", [(60, 70, "open")])
    words = ["cam=gate.mp4", "--labels=labels.csv", "--kind=states", "--record=run.mcap"]
    coview("replay", *words, cwd=folder)
    return folder


def advised(folder, *words):
    return json.loads(coview("advise", *words, "--json", cwd=folder).stdout)


def test_it_finds_the_kind_and_gives_settings_that_replay_takes(folder):
    words = [f"cam={folder}/gate.mp4", f"--labels={folder}/labels.csv"]
    done = coview("advise", *words, "--set=cam.descriptor=appearance")
    assert "trying --kind states" in done.stderr
    assert f"{NAMES['box']}: it has only one lesson" in done.stdout
    best, other = (shlex.split(x)[1:] for x in done.stdout.splitlines() if "--kind" in x)
    assert (best, other) == (["--kind", "states"], ["--kind", "objects"])
    assert replayed(*words, *best)[27]["label"] == "shut"


def test_a_recording_gets_the_rest_of_the_advice(folder):
    advice = advised(folder, "run.mcap", "--truth=truth.csv")
    [only] = advice["ranking"]
    assert (only["kind"], only["arguments"]) == ("states", [])
    assert (only["held_out"], only["truth"]) == (1, 1)
    assert NAMES["box"] in advice["needs_lesson"]
    assert any("cannot be made again" in note for note in advice["notes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"zone": "door"}, "no zone is named 'door'"),
        ({"truth": "late.csv"}, "late.csv: no tick can be scored"),
        ({"kinds": ["objects"]}, "recorded as states"),
    ],
)
def test_bad_input_is_refused(folder, monkeypatch, options, message):
    monkeypatch.chdir(folder)
    paths = {key: folder / value for key, value in options.items() if key == "truth"}
    with pytest.raises(InputError, match=message):
        advise(["run.mcap"], **options | paths)


def test_it_needs_lessons(folder):
    with pytest.raises(InputError, match="nothing was taught"):
        advise([f"cam={folder}/gate.mp4"])


@pytest.mark.slow
def test_each_sense_of_the_chosen_zone_gets_its_own_descriptors(folder):
    hum = [hiss(1) + tone(440, 1, 0.2 * bool(state)) for state in STATES]
    write_sound(folder / "gate.wav", np.concatenate(hum))
    rows = (folder / "labels.csv").read_text().splitlines()
    write_spans(folder / "zoned.csv", [(row, "gate") for row in rows[1:]], f"{rows[0]},zone")
    views = ["cam=gate.mp4", "mic=gate.wav", "yard=gate.mp4", "--labels=zoned.csv"]
    views += ["--set=cam.zone=gate", "--set=mic.zone=gate"]
    assert "give --zone" in coview("advise", *views, cwd=folder, status=2).stderr
    advice = advised(folder, *views, "--zone=gate")
    ranking, notes = advice["ranking"], " ".join(advice["notes"])
    assert ranking[0]["arguments"][:2] == ["--kind", "gate=states"]
    assert {tuple(each["views"]) for each in ranking} == {("cam", "mic")}
    described = {each["views"]["cam"]["descriptor"] for each in ranking}
    assert described == {"appearance", "words", "motion"}
    assert notes.count("coview-node fetch-model") == 2
