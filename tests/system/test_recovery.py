"""Faults, with real parts. The limits are those that docs/recovery.md promises."""

import json
import random
import signal
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from coview import Client
from coview.teaching.store import Store
from tests.support.media import film
from tests.support.namespaces import need_root
from tests.support.processes import command, replayed, until
from tests.support.sensors import RtspCamera, SoundServer

pytestmark = pytest.mark.slow


def took(aggregator, label=..., **states):
    began = time.monotonic()
    aggregator.awaits(label, **states)
    return time.monotonic() - began


@pytest.mark.realtime
@pytest.mark.parametrize("view", ["cam", "mic"])
def test_a_sensor_is_killed_or_frozen(view, site, stage, start, tmp_path, monkeypatch):
    if view == "cam":
        sensor = RtspCamera(tmp_path, start, film(tmp_path / "a.mp4", [None]))
    else:
        sensor = SoundServer(tmp_path, start, monkeypatch)
    up = site.aggregator(
        "up", f"{view}={getattr(sensor, 'address', 'mic:mic1')}", stage.source("other")
    )
    up.awaits(**{view: "clean", "other": "clean"})
    since = len(up.lines)
    for fault in (signal.SIGSTOP, signal.SIGKILL):
        sensor.server.send_signal(fault)
        assert took(up, **{view: "missing"}) < 2
        time.sleep(6)
        assert {result["views"][view]["state"] for result in up.results()[-15:]} == {"missing"}
        sensor.server.send_signal(signal.SIGCONT) if fault == signal.SIGSTOP else sensor.switch_on()
        assert took(up, **{view: "clean"}) < 10
        time.sleep(1)
    states = [result["views"]["other"]["state"] for result in up.results(since=since)]
    assert states.count("clean") > 0.95 * len(states)


PLUG_INS = '''
import time
from coview_node import capture
from coview_node.descriptors.scene import SceneAppearance
from coview_node.sources.network import NetworkStream

class Slow(SceneAppearance):
    def __init__(self, settings): ...
    def describe(self, picture, region):
        time.sleep(0.25)
        return super().describe(picture, region)

class Hanging(NetworkStream):
    """Its first read never returns."""
    hung, capture.HUNG_AFTER = False, 3
    def stream(self, senses):
        if not self.hung:
            self.hung, self._address = True, self._address.removeprefix("hanging:")
            time.sleep(1000)
        yield from super().stream(senses)
'''


@pytest.fixture
def plug_ins(tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(PLUG_INS)
    (metadata := tmp_path / "faulty-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text(
        "[coview.descriptors]\nslow = faulty:Slow\n[coview.sources]\nhanging = faulty:Hanging\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")


@pytest.mark.realtime
def test_a_slow_descriptor_skips_frames_and_builds_no_lag(site, stage, plug_ins):
    stage.restless = True
    up = site.aggregator(
        "up",
        stage.source("cam"),
        "--kind=states",
        "--set=cam.descriptor=slow",
        "--set=cam.rate=15",
        "--set=every_zone.deadline=0.5",
    )
    up.awaits(cam="clean")
    time.sleep(10)
    [view] = Client(site.url).status().zones[0].views
    assert view.rate < 4.5
    assert 0.25 < view.delay < 0.5


def test_a_read_that_never_returns_is_left_behind(site, stage, plug_ins):
    site.aggregator("up", stage.source("cam").replace("=", "=hanging:")).awaits(
        "empty", cam="clean"
    )


@pytest.mark.realtime
def test_either_side_restarts_on_a_clock_that_is_hours_off(site, stage, start):
    need_root()
    shifted = ["unshare", "--time", "--fork", "--kill-child", "--monotonic", "30000"]
    words = shifted + command("coview-node", "run", site.enrol("far"), stage.source("cam"))
    node, serve = start(words), ("serve", "--set=aggregator.keys=true")
    time.sleep(8)  # longer than the node's patience with one connection
    for _ in range(2):
        aggregator = site.aggregator(*serve)
        until(lambda aggregator=aggregator: aggregator.said)
        assert took(aggregator, "empty", cam="clean") < 5
        node.end(signal.SIGKILL)
        aggregator.awaits(cam="missing")
        node = start(words)
        assert took(aggregator, "empty", cam="clean") < 5
        assert Client(site.url).status().zones[0].views[0].clock_offset == pytest.approx(
            30_000, abs=0.005
        )
        aggregator.end(signal.SIGKILL)


def test_fifty_kills_while_teaching_lose_nothing_that_was_acknowledged(site, stage, tmp_path):
    site.node(stage.source("cam"))
    rng, client, acknowledged = random.Random(0), Client(site.url), {}

    def keep_teaching(aggregator, label):
        while aggregator.poll() is None:
            with suppress(ValueError):  # the aggregator has died
                acknowledged.update(
                    dict.fromkeys(client.teach(label, seconds=0.5, past=True).examples, label)
                )

    for round_ in range(50):
        recording, label = tmp_path / f"{round_}.mcap", f"class {round_}"
        aggregator = site.aggregator("serve", "--kind=states", "--record", recording, forked=True)
        aggregator.awaits(cam="clean")
        teachers = [
            threading.Thread(target=keep_teaching, args=(aggregator, label)) for _ in range(2)
        ]
        for teacher in teachers:
            teacher.start()
        until(lambda label=label: list(acknowledged.values()).count(label) > 2)
        time.sleep(rng.uniform(0.02, 0.3))
        aggregator.end(signal.SIGKILL)
        for teacher in teachers:
            teacher.join()
        if round_ % 10 == 9:
            assert aggregator.results()[-1]["time"] - replayed(recording)[-1]["time"] <= 1
    stored = {
        example["id"]: example["label"]
        for example in json.loads(site.coview("examples", "--json").stdout)
    }
    assert len(acknowledged) > 100
    assert acknowledged.items() <= stored.items()


@pytest.fixture
def small_disk(site):
    need_root()
    site.home.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", site.home], check=True)
    yield
    subprocess.run(["umount", "--lazy", site.home], check=True)


def test_on_a_full_disk_recognition_goes_on_and_teaching_is_refused(site, stage, small_disk):
    up = site.aggregator("up", stage.source("cam"), "--set=aggregator.record=true")
    up.awaits("empty")
    site.teach(stage, up, "disc")
    with suppress(OSError):
        (site.home / "ballast").write_bytes(bytes(2**21))
    with pytest.raises(ValueError, match="disk is full"):
        site.teach(stage, up, "box")
    until(lambda: any("recording" in problem for problem in Client(site.url).status().problems))
    stage.thing = "disc"
    up.awaits("disc")
    (site.home / "ballast").unlink()
    site.teach(stage, up, "box")
    up.awaits("box")
    until(lambda: any(report.active for report in Client(site.url).recordings()))
    assert {
        e.label for e in Store(site.home / "store.sqlite", read_only=True).examples("default")
    } == {"disc", "box"}
