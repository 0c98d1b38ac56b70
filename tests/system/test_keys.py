import json
import signal
import socket
import time

import msgpack
import numpy as np
import pytest
import zmq

from coview import Client
from coview_shared.messages import (
    Content,
    Echo,
    Look,
    Observation,
    SetRoi,
    Welcome,
    decode,
    encode,
)
from tests.support.faults import goes_on, open_socket, send_rubbish
from tests.support.processes import command, coview, free_ports, until
from tests.support.rig import hello, view_info

KEYS = "--set=aggregator.keys=true"


@pytest.fixture
def connect():
    """Opens a socket, under the key in an enrolment file if one is given."""
    context = zmq.Context()
    sockets = []

    def connect(kind, port, file=None):
        sockets.append(open_socket(context, kind, port, file))
        return sockets[-1]

    yield connect
    context.destroy(linger=0)


def says(process, words):
    until(lambda: any(words in line for line in process.said))


@pytest.mark.slow
def test_only_enrolled_nodes_get_in_and_a_revoked_one_is_cut_off(site, stage, start, connect):
    file = site.enrol("shed")
    assert (
        file.stat().st_mode & 0o777
        == (site.home / "aggregator.key").stat().st_mode & 0o777
        == 0o600
    )
    assert "already enrolled" in site.coview("enroll", "shed", status=2).stderr
    record = (site.home / "nodes/shed.json").rename(site.home / "later")
    up = site.aggregator("up", stage.source("own"), KEYS)
    shed = start(command("coview-node", "run", f"--set=node.enrolment={file}", stage.source("cam")))
    says(site.node(stage.source("keyless")), "demands a key. Run `coview enroll NAME`")
    says(shed, "refused this node's key")
    assert set(up.awaits("empty")["views"]) == {"own"}

    record.rename(site.home / "nodes/shed.json")
    up.awaits(cam="clean")
    assert json.loads(site.coview("nodes", "--json").stdout) == [
        {"name": "shed", "views": ["default/cam"]}
    ]
    reader, stranger = (connect(zmq.SUB, site.ports["results"], key) for key in (file, None))
    assert reader.recv_multipart()[0] == b"default/"

    site.coview("revoke", "shed")
    up.awaits("empty", cam="missing")

    def reader_is_cut_off():
        while reader.poll(0):
            reader.recv_multipart()
        goes_on(up, 1.5)
        return not reader.poll(0)

    until(reader_is_cut_off)
    assert (up.results()[-1]["views"]["cam"]["state"], stranger.poll(0)) == ("missing", 0)


def test_enrolling_suggests_only_views_that_are_allowed(tmp_path):
    said = coview("enroll", "pi", "--view", "shed/door", "--view", "path", cwd=tmp_path).stdout
    assert "coview-node run pi.toml door=SOURCE --set door.zone=shed path=SOURCE\n" in said


@pytest.mark.slow
def test_a_node_speaks_only_for_its_own_views_and_cannot_disturb_others(
    site, stage, start, connect
):
    good, bad, fixed = (
        site.enrol("good"),
        site.enrol("bad"),
        site.enrol("fixed", "--view", "shed/door"),
    )
    aggregator = site.aggregator("serve", KEYS)
    start(command("coview-node", "run", good, stage.source("cam")))
    aggregator.awaits("empty", cam="clean")
    for file, name, view, cause in (
        (bad, "bad", view_info("cam"), "belongs to node good"),
        (bad, "bad", view_info("door", zone="shed"), "belongs to node fixed"),
        (bad, "good", view_info("other"), "calls itself good"),
        (fixed, "fixed", view_info("other"), "not enrolled for the view default/other"),
    ):
        (control := connect(zmq.DEALER, site.ports["node"], file)).send(
            encode(hello(1, view, node=name))
        )
        assert cause in decode(control.recv()).problem

    flood = connect(zmq.XPUB, site.ports["observation"], bad)
    flood.recv()
    rng = np.random.default_rng(0)

    def burst():
        send_rubbish(flood, rng)
        time.sleep(0.03)
        return Client(site.url).status().refusal

    for _ in range(30):
        burst()
    until(lambda: "more than 1500 messages" in burst())
    since = len(aggregator.lines)

    def is_heard_through_the_flood():
        burst()
        return any(r["views"]["cam"]["state"] == "clean" for r in aggregator.results(since=since))

    until(is_heard_through_the_flood)
    flood.send(bytes(100_000))
    aggregator.awaits("empty", cam="clean")
    assert {result["zone"] for result in aggregator.results()} == {"default"}


def test_one_node_cannot_use_anothers_boot_id(site, connect):
    a, b = site.enrol("a"), site.enrol("b")
    site.aggregator("serve", KEYS)
    (control := connect(zmq.DEALER, site.ports["node"], a)).send(
        encode(hello(7, view_info("cam"), node="a"))
    )
    control.send(encode(Echo(boot=7, sent=decode(control.recv()).sent, stamp=1)))
    (forger := connect(zmq.XPUB, site.ports["observation"], b)).recv()
    forger.send(
        encode(
            Observation(boot=7, view=0, sequence=1, stamp=1, period=200, content=Content.NOTHING)
        )
    )
    until(lambda: "another node's boot id" in Client(site.url).status().refusal)


def test_an_aggregator_cannot_take_pictures_or_move_the_region_unless_allowed(stage, start):
    with zmq.Context() as context, context.socket(zmq.ROUTER) as pushy:
        pushy.rcvtimeo, pushy.linger = 20_000, 0
        port = pushy.bind_to_random_port("tcp://127.0.0.1")
        node = start(
            command("coview-node", "run", stage.source("cam"), "--aggregator", f"127.0.0.1:{port}")
        )
        route, _ = pushy.recv_multipart()

        def reply(order):
            pushy.send_multipart([route, encode(order)])
            return until(
                lambda: m if hasattr(m := decode(pushy.recv_multipart()[1]), "request") else None
            )

        pushy.send_multipart([route, msgpack.packb([7, 1, "../../etc/passwd"])])
        pushy.send_multipart([route, encode(Welcome(protocol=1, port=free_ports()[0], kinds={}))])
        assert (
            "does not allow" in reply(SetRoi(request=1, view="cam", roi=(0, 0, 0.5, 0.5))).problem
        )
        assert reply(Look(request=2, view="cam")).jpeg == b""
        assert node.end(signal.SIGTERM) == 0


def test_a_node_will_not_talk_to_another_machine_without_a_key():
    done = coview(
        "run", "cam=camera:0", "--aggregator", "server.invalid", program="coview-node", status=2
    )
    assert "needs a key" in done.stderr


@pytest.mark.slow
def test_a_cameras_password_reaches_no_log_recording_or_status(site, tmp_path):
    address = f"rtsp://admin:hunter 2@127.0.0.1:{free_ports()[0]}/live?key=hunter2"
    up = site.aggregator("up", f"cam={address}", "--record", tmp_path / "a.mcap")
    up.awaits(cam="missing")
    until(lambda: "rtsp://127.0.0.1" in Client(site.url).status().zones[0].views[0].problem)
    status = Client(site.url).status().model_dump_json()
    up.end(signal.SIGINT)
    saved = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert "hunter" not in status + "".join(up.said + up.lines) + saved.decode("latin1")


@pytest.mark.slow
def test_both_programs_tell_systemd_that_they_are_alive(site, stage, tmp_path, monkeypatch):
    for program in (lambda: site.aggregator("serve"), lambda: site.node(stage.source("cam"))):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.bind("")
            systemd.settimeout(20)
            monkeypatch.setenv("NOTIFY_SOCKET", systemd.getsockname().decode().replace("\0", "@"))
            program()
            assert [systemd.recv(99) for _ in range(2)] == [b"READY=1\nWATCHDOG=1"] * 2


def test_a_new_key_keeps_the_limit_on_views(site):
    def limit():
        return json.loads(site.coview("nodes", "--json").stdout)[0]["views"]

    site.enrol("shed", "--view", "yard/door")
    site.enrol("shed", "--replace")
    assert limit() == ["yard/door"]
    site.enrol("shed", "--replace", "--view", "gate")
    assert limit() == ["default/gate"]
