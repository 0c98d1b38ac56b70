import json
import re

import cv2
import numpy as np
import pytest

from coview import Client
from tests.support.folders import THINGS, cutout, frames, save
from tests.support.media import film, hiss, tone, write_sound
from tests.support.processes import coview, replayed

SHOWN = [None, "wedge", None, "disc", None, "box"]


def answers(results):
    return [result["label"] for result in results[9::10]]


@pytest.mark.parametrize("kind", ["frames", pytest.param("cut-outs", marks=pytest.mark.slow)])
def test_a_replay_recognises_what_a_folder_taught(tmp_path, kind):
    if kind == "frames":
        frames(tmp_path / "in")
    for thing in THINGS if kind == "cut-outs" else ():
        for size in (35, 45, 55):
            save(tmp_path / f"in/{thing}/{size}.PNG", cutout(thing, size))
    video = film(tmp_path / "cam.mp4", SHOWN)
    assert answers(replayed(f"cam={video}", "--teach-folder", tmp_path / "in")) == SHOWN[1::2]


def test_views_are_paired_by_name_in_a_home_where_nothing_has_run(tmp_path):
    frames(tmp_path / "in/top", ("disc", "box", None), count=2)
    for thing, hertz in (("disc", 400), ("box", 1500)):
        (tmp_path / "in/mic" / thing).mkdir(parents=True)
        for index in range(2):
            write_sound(tmp_path / f"in/mic/{thing}/{index}.wav", tone(hertz + 20 * index, 0.4))
    (tmp_path / "in/top/box/1.jpg").write_text("<html>")
    done = coview("teach", "--from-folder", tmp_path / "in")
    assert done.stdout == "Taught 2 classes to default: 4 examples for mic, top.\n"
    assert "top/box/1.jpg: left out: not a picture" in done.stderr
    assert "one named top, with descriptor=appearance, in a zone of objects" in done.stderr
    listed = json.loads(coview("examples", "--json").stdout)
    assert [row["views"] for row in listed] == [["mic", "top"], ["mic"], *[["mic", "top"]] * 2]
    heard = np.r_[np.zeros(16_000), tone(1510, 0.4), np.zeros(16_000)] + hiss(2.4)
    sound = write_sound(tmp_path / "mic.wav", heard)
    store = tmp_path / "default-home/store.sqlite"
    assert replayed(f"mic={sound}", "--examples", store)[-1]["label"] == "box"


@pytest.mark.slow
def test_a_running_view_is_taught_in_its_own_settings_as_one_change(site, stage, tmp_path):
    settings = ["--set=cam.rotation=90", "--set=cam.roi=0,0.1,1,0.8"]
    up = site.aggregator("up", stage.source("cam"), *settings)
    folder = frames(tmp_path / "in", seed=len("cam"))
    up.awaits("empty")
    done = site.coview("teach", "--from-folder", folder)
    assert "9 examples for cam" in done.stdout
    assert done.stderr == "coview: describing files: 9 done\n"
    stage.thing = "wedge"
    up.awaits("wedge")
    client = Client(site.url)
    frames(folder, ["disc"], count=1, seed=len("cam"), change=lambda picture: picture[::-1])
    assert len(client.teach_folder(folder, home=site.home).examples) == 1
    client.undo()
    client.undo()
    assert client.classes() == []


def test_evaluate_finds_the_file_in_the_wrong_class(tmp_path):
    folder = frames(tmp_path, (*THINGS, None), count=5)
    (folder / "disc/4.jpg").rename(folder / "box/[red]9.jpg")
    lines = coview("evaluate", folder).stdout.splitlines()
    assert re.match(r"Accuracy \S+%: 1[234] of 15 ", lines[0])  # it may cast doubt on two discs
    assert ["box", "disc", "1", "of", "6"] in map(str.split, lines)
    assert lines[lines.index("Worst files:") + 3].split()[:2] == ["box/[red]9.jpg", "disc"]


@pytest.mark.slow
def test_a_stopped_view_is_known_from_the_store_and_bad_input_changes_nothing(tmp_path):
    folder = frames(tmp_path / "in", change=lambda picture: cv2.resize(picture, (200, 150)))
    coview(
        "teach", "--from-folder", folder, "--view=door", "--kind=states", "--set=door.roi=0,0,1,.9"
    )
    assert "Nothing was added" in coview("teach", "--from-folder", folder).stdout
    (tmp_path / "sounds/a").mkdir(parents=True)
    write_sound(tmp_path / "sounds/a/1.wav", tone(400, 1))
    (tmp_path / "broken/a").mkdir(parents=True)
    (tmp_path / "broken/a/1.jpg").touch()
    for words, cause in [
        ([folder, "mug"], "no LABEL"),
        ([folder, "--view=dor"], "Did you mean 'door'"),
        ([folder, "--kind=objects"], "a zone of states"),
        ([folder, "--set=door.descriptor=words"], "view door: it describes things in another way"),
        ([tmp_path / "sounds"], "door needs pictures"),
        ([tmp_path / "broken"], "a/1.jpg: left out: not a picture"),
    ]:
        [line] = coview("teach", "--from-folder", *words, status=2).stderr.splitlines()
        assert cause in line
    assert [row["examples"] for row in json.loads(coview("classes", "--json").stdout)] == [3] * 3
    report = json.loads(coview("evaluate", folder, "--taught=2", "--json").stdout)
    assert (report["files"], report["right"], report["confusions"]) == (3, 3, [])
    assert "needs 4" in coview("evaluate", folder, "--taught=3", status=2).stderr
