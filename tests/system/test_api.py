import csv
import http.client
import io
import json
import signal
import socket
import urllib.error
import urllib.request
from itertools import islice

import cv2
import numpy as np
import pytest
import zmq
from prometheus_client.parser import text_string_to_metric_families

from coview import Client
from tests.support.media import film, write_spans
from tests.support.processes import command, coview, replayed, until

ODD = '=茶 "a,b" <i>/#+\\'


def get(url, **headers):
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers)) as response:
        return response.read()


def post(url, **body):
    request = urllib.request.Request(
        url, json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def test_results_go_out_every_way_and_labels_stay_text(site, stage):
    up = site.aggregator("up", stage.source("cam"))
    up.awaits("empty")
    client = Client(site.url)
    with socket.create_connection(("127.0.0.1", site.ports["http"])) as never_reads:
        never_reads.sendall(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        site.teach(stage, up, "disc", ODD)
        up.awaits(ODD)
    assert [result.label for result in islice(client.results(), 2)] == [ODD, ODD]
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.subscribe("default/")
        subscriber.rcvtimeo = 20_000
        subscriber.connect(f"tcp://127.0.0.1:{site.ports['results']}")
        assert json.loads(subscriber.recv_multipart()[1])["label"] == ODD

    metrics = {
        family.name: family.samples
        for family in text_string_to_metric_families(get(f"{site.url}/metrics").decode())
    }
    assert metrics["coview_zone_confidence"][0].labels == {"zone": "default", "label": ODD}
    assert [s.labels["state"] for s in metrics["coview_view_state"] if s.value] == ["clean"]
    assert json.loads(get(f"{site.url}/healthz")) == {"healthy": True}
    assert "/api/teach" in json.loads(get(f"{site.url}/openapi.json"))["paths"]
    assert [result["label"] for result in json.loads(get(f"{site.url}/api/recent"))][-3:] == [
        "empty",
        None,
        ODD,
    ]

    until(lambda: b"a,b" in get(f"{site.url}/api/history?format=csv"))
    assert up.end(signal.SIGINT) == 0
    rows = list(csv.DictReader(io.StringIO(site.coview("history").stdout)))
    assert [row["label"] for row in rows][-3:] == ["empty", "", f"'{ODD}"]
    lines = site.coview(
        "history", "--format", "jsonl", "--since", rows[-1]["unix_time"]
    ).stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == [ODD]


@pytest.mark.slow
def test_undo_export_and_import(site, stage, tmp_path):
    up = site.aggregator("up", stage.source("cam"))
    up.awaits("empty")
    client = Client(site.url)
    for thing in ("disc", "box") * 2:
        site.teach(stage, up, thing)
    assert [
        (row["label"], row["accuracy"]) for row in json.loads(get(f"{site.url}/api/accuracy"))
    ] == [("box", 1), ("disc", 1)]

    def sizes():
        return {row.label: row.lessons for row in client.classes()}

    thumbnail = f"{site.url}/api/thumbnail?zone=default&time={client.examples()[0].time}"
    picture = get(thumbnail)
    assert cv2.imdecode(np.frombuffer(picture, np.uint8), 1)[48, 64].argmax() == 2  # the red disc
    client.rename("disc", "box")
    client.forget("box")
    assert (sizes(), get(thumbnail)) == ({}, b"")
    for expected in ({"box": 4}, {"box": 2, "disc": 2}):
        client.undo()
        assert sizes() == expected
    assert get(thumbnail) == picture
    assert "Undid teaching box" in site.coview("undo").stdout
    first = json.loads(site.coview("changes", "--json").stdout)[-1]["id"]
    site.coview("undo", first, "--zone", "default")
    assert (sizes(), first in site.coview("changes").stdout) == ({"box": 1, "disc": 1}, True)
    assert "Redid teaching disc" in site.coview("redo").stdout
    assert post(f"{site.url}/api/undo?change={first}")["what"] == "teaching disc"
    assert client.redo("default").change == client.status().undo_change == first
    assert sizes() == {"box": 1, "disc": 2}

    site.coview("export", file := tmp_path / "bench.coview")
    assert "File exists" in site.coview("export", file, status=2).stderr
    assert "Added 0 examples" in site.coview("import", file).stdout
    assert "Added 3 examples to shed" in coview("import", file, "--zone", "shed").stdout
    client.forget("box")
    assert len(client.import_examples(file.read_bytes()).examples) == 1
    up.awaits("box")
    video = film(tmp_path / "a.mp4", [None, "disc"], seed=3)
    assert replayed(f"cam={video}", "--examples", file)[-1]["label"] == "disc"
    assert "not a file from `coview export`" in coview("import", video, status=2).stderr


@pytest.mark.slow
def test_a_recording_started_in_mid_run_replays_exactly_and_can_be_taught_from(site, stage):
    up = site.aggregator(
        "up", stage.source("left"), stage.source("right"), "--set=aggregator.recordings_mb=0.1"
    )
    up.awaits("empty", left="clean", right="clean")
    client = Client(site.url)
    site.teach(stage, up, "disc")
    up.awaits("disc")
    [report] = client.record()
    up.awaits("disc")
    stage.thing = "wedge"
    seen = up.awaits(None)["time"]
    until(lambda: up.results()[-1]["time"] > seen + 1.2)
    stage.thing = None
    up.awaits("empty")
    [doubt] = until(client.doubts)
    until(lambda: get(f"{site.url}/api/thumbnail?zone=default&time={doubt.time}"))
    client.resolve(doubt.id, "wedge")
    assert client.doubts() == []
    client.undo()
    assert (client.doubts(), [row.label for row in client.classes()]) == ([doubt], ["disc"])
    assert get(f"{site.url}/api/thumbnail?zone=default&time={doubt.time}")
    site.coview("recordings", "stop")

    files = sorted((site.home / "recordings").iterdir())
    assert not any(b"JFIF" in file.read_bytes() for file in files)
    again, live = replayed(*files), up.results()
    assert len(again) > 8
    # A tick with no new frame repeats the result before it, so the first may be found twice.
    assert again in [live[at:][: len(again)] for at, line in enumerate(live) if line == again[0]]
    line = json.loads(get(f"{site.url}/api/recordings/timeline?name={report.name}"))
    assert list(dict.fromkeys(result["label"] for result in line["results"])) == [
        "disc",
        None,
        "empty",
    ]

    site.coview("teach", "wedge", "--from", seen, "--to", seen + 1)
    stage.thing = "wedge"
    up.awaits("wedge")
    assert client.doubts() == []
    start = seen - line["start"]
    assert (
        "1 example"
        in coview(
            "teach",
            "w",
            "--recording",
            files[0],
            "--from",
            f"{start:.2f}",
            "--to",
            f"0:{start + 1:.2f}",
        ).stdout
    )
    assert (
        "no recording covers"
        in site.coview("teach", "x", "--from", "2020-01-01", "--to", "2020-01-02", status=2).stderr
    )
    with pytest.raises(ValueError, match="end"):
        client.teach_recording("x", seen, 1e308)
    with pytest.raises(ValueError, match="no recording is named"):
        client.teach_recording("x", 0, 1, "../store.sqlite")


@pytest.mark.slow
def test_a_drawn_region_and_a_chosen_kind_last_across_restarts(site, stage):
    up = site.aggregator("up", stage.source("cam"))
    up.awaits("empty")
    site.teach(stage, up, "disc")
    with urllib.request.urlopen(f"{site.url}/api/preview?view=cam") as response:
        assert cv2.imdecode(np.frombuffer(response.read(), np.uint8), 1).shape == (240, 320, 3)
        assert float(response.headers["Coview-Focus"].split(",")[0]) == pytest.approx(
            115 / 320, abs=0.02
        )

    def view():
        return Client(site.url).status().zones[0].views[0]

    drawing = {"view": "cam", "roi": [0.25, 0.25, 0.5, 0.5]}
    assert (post(f"{site.url}/api/roi", **drawing)["retires"], view().retired) == (0, 0)
    post(f"{site.url}/api/roi", **drawing, confirm=True)
    post(f"{site.url}/api/kind", kind="states")
    until(lambda: view().background == "none" and not view().retired)
    up.awaits("disc")
    up.end(signal.SIGINT)

    up = site.aggregator("up", stage.source("cam"))
    up.awaits(cam="clean")
    assert (view().roi, Client(site.url).status().zones[0].kind) == (
        (0.25, 0.25, 0.5, 0.5),
        "states",
    )
    post(f"{site.url}/api/roi", view="cam", roi=None, confirm=True)
    post(f"{site.url}/api/kind", kind="objects")
    up.awaits("disc")


def test_beyond_loopback_it_demands_a_token_and_a_plain_node_sends_no_pictures(site, stage):
    # Naming a host makes it as strict as listening on the network does.
    aggregator = site.aggregator("serve", "--set=aggregator.http_names=coview.example")
    site.node(stage.source("cam"))
    aggregator.awaits("empty")
    file = site.home / "token"
    token = file.read_text().strip()
    bearer = {"Authorization": f"Bearer {token}"}
    assert (file.stat().st_mode & 0o777, token in "".join(aggregator.said)) == (0o600, False)

    def status(path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", site.ports["http"])
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            connection.close()
            return response.status

    assert [
        status(path) for path in ("/", "/healthz", "/api/status", "/metrics", "/%61pi/status")
    ] == [200, 200, 401, 401, 401]
    assert status("/api/status", Authorization="Bearer wrong") == 401
    with urllib.request.urlopen(
        urllib.request.Request(f"{site.url}/api/login", b"", bearer)
    ) as got:
        cookie = got.headers["Set-Cookie"].split(";")[0]
    assert status("/api/status", Cookie=cookie, Host="coview.example") == 200
    assert status("/api/status", Cookie=cookie, Authorization="Basic YTpi") == 200
    assert status("/api/status", **bearer, Host="evil.example") == 403
    assert status("/api/undo", "POST", **bearer, Origin="http://evil.example") == 403
    assert status("/api/teach", "POST", **bearer, **{"Content-Length": str(2**20)}) == 413
    assert "cam" in site.coview("status").stdout
    with pytest.raises(urllib.error.HTTPError) as refusal:
        get(f"{site.url}/api/preview?view=cam", **bearer)
    assert b"node.previews=true" in refusal.value.read()


@pytest.mark.slow
def test_a_replay_in_real_time_has_a_console_that_only_looks(start, tmp_path):
    video = film(tmp_path / "a.mp4", [None, *["disc"] * 30])
    labels = write_spans(tmp_path / "l.csv", [(1, 1.5, "disc")])
    replay = start(command("coview", "replay", f"cam={video}", "--labels", labels, "--speed", 1))
    client = Client(
        until(lambda: [line for line in replay.said if "console" in line])[0].split()[-1]
    )
    assert any(result.label == "disc" for result in client.results())
    assert (client.status().read_only, client.classes()[0].label) == (True, "disc")
    with pytest.raises(ValueError):
        client.forget("disc")


def test_a_recording_that_grows_is_sent_as_long_as_it_was_and_cameras_can_be_forbidden(site):
    (file := site.home / "recordings/run.mcap").parent.mkdir(parents=True)
    file.write_bytes(bytes(30_000_001))
    aggregator = site.aggregator("serve", "--set=aggregator.add_cameras=false")
    until(lambda: aggregator.said)
    address = f"{site.url}/api/recordings/file?name=run.mcap"
    with urllib.request.urlopen(address) as response, file.open("ab", buffering=0) as growing:
        growing.write(b"later" * 1000)
        assert response.read() == bytes(30_000_001)
    assert get(address, Range="bytes=-5").endswith(b"later")  # older Starlette sends it all
    with pytest.raises(urllib.error.HTTPError) as refusal:
        post(f"{site.url}/api/console/cameras", name="cam", address=site.url)
    assert b"add_cameras is off" in refusal.value.read()
