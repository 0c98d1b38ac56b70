"""Folders that are sent to a running aggregator, and advice on a running zone."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from coview import Client
from tests.support.folders import THINGS, frames
from tests.support.processes import until

pytestmark = pytest.mark.slow


def send(site, route, files, **options):
    parts = [("file", each) for each in files]
    return httpx.post(
        f"{site.url}/api/{route}", files=parts, timeout=120, trust_env=False, **options
    )


def contents(folder):
    return [(str(p.relative_to(folder)), p.read_bytes()) for p in sorted(folder.glob("*/*"))]


def test_a_folder_that_is_sent_is_taught_once_and_leaves_no_file(
    site, stage, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    up = site.aggregator("up", stage.source("cam"), "--set=cam.descriptor=words")
    up.awaits("empty")
    client, folder = Client(site.url), frames(tmp_path / "in", seed=len("cam"))
    (folder / "wedge").rename(folder / (odd := '12" 茶'))
    (folder / "box/broken.jpg").write_text("<html>")
    files, times = contents(folder), {"modified": [1_700_000_000] * 10}

    evaluation = send(site, "evaluate", files, params={"taught": 2}).json()
    assert (evaluation["files"], client.classes()) == (3, [])
    assert evaluation == client.evaluate(folder, taught=2, home=site.home).model_dump()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(send, site, "teach-folder", files, data=times)
        until(lambda: client.status().work)
        with pytest.raises(ValueError, match="is still"):
            client.advise()
    report = first.result().json()
    assert (report["classes"], len(report["examples"])) == ([odd, "box", "disc"], 9)
    assert [note.split(": ")[:2] for note in report["notes"]] == [["box/broken.jpg", "left out"]]
    stage.thing = "wedge"
    up.awaits(odd)
    assert send(site, "teach-folder", files, data=times).json()["examples"] == []
    assert "the nodes must have kept" in client.advise().notes[-1]

    jpeg = files[0][1]
    for names, data, cause in [
        (["../a/1.jpg"], {}, "not the name of a file within a folder"),
        ([f"{tmp_path}/a/1.jpg"], {}, "not the name of a file within a folder"),
        (["a/" * 999 + "1.jpg"], {}, "not the name of a file within a folder"),
        (["a/1.jpg", "a/1.jpg"], {}, "'a/1.jpg': File exists"),
        (["a" * 300 + "/1.jpg"], {}, "File name too long"),
        (["1.jpg"], {}, "it has no class with pictures"),
        (["a/1.wav"], {}, "cam needs pictures"),
        (["a/1.jpg"], {"modified": ["soon"]}, "modified"),
        (["a/1.jpg"], {"modified": [1, 2]}, "got 2"),
        ([], {}, "multipart form"),
    ]:
        reply = send(site, "teach-folder", [(name, jpeg) for name in names], data=data)
        assert reply.status_code == 400
        assert cause in reply.json()["detail"]
        assert str(scratch) not in reply.text
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    assert send(site, "evaluate", [], headers=form, content=b"no form").status_code == 400
    client.undo()
    assert (client.classes(), client.status().work, list(scratch.iterdir())) == ([], None, [])
    assert not (tmp_path / "a").exists()


def test_a_running_zone_is_advised_from_its_kept_lessons_and_is_left_as_it_was(site, stage):
    up = site.aggregator("up", stage.source("cam"), "--kind=states")
    client = Client(site.url)

    def teach(*things):
        for stage.thing in things:
            since = up.awaits()["time"]  # a bare wall passes for fog, until it is taught
            until(lambda since=since: up.results()[-1]["time"] > since + 0.6)
            client.teach(stage.thing or "empty", seconds=0.6)

    def ways(advice):
        return {(each.kind, each.views["cam"].descriptor): each for each in advice.ranking}

    up.awaits(cam="clean")
    assert "Teach it first" in site.coview("advise", status=2).stderr
    assert "takes only --zone" in site.coview("advise", "--kind=states", status=2).stderr
    teach(*THINGS, *THINGS[:2])
    advice = client.advise()
    assert list(ways(advice)) == [("states", "appearance"), ("states", "words")]
    assert [each.arguments for each in advice.ranking] == [[], ["--set", "cam.descriptor=words"]]
    assert advice.needs_lesson == {"wedge": "it has only one lesson"}
    for cause in ("fetch-model", "no lesson shows the empty scene", "it needs movement"):
        assert cause in " ".join(advice.notes)

    teach(None, "wedge")
    taught = client.examples()
    objects = ways(advice := client.advise())["objects", "appearance"]
    assert (objects.arguments, objects.held_out) == (["--kind", "objects"], 1)
    assert json.loads(site.coview("advise", "--json").stdout) == advice.model_dump()
    assert "(as it is now)" in site.coview("advise").stdout
    assert (client.examples(), client.status().zones[0].views[0].retired) == (taught, 0)
    up.awaits("wedge", cam="clean")
