"""Connecting to a real broker, and the cause that is given when that fails."""

from types import SimpleNamespace

import pytest

from coview.outputs.broker import Broker
from coview_shared.settings import MqttSettings
from tests.support.certificates import Authority
from tests.support.mosquitto import Mosquitto
from tests.support.processes import Process, free_ports, until


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    broker, authority = Mosquitto(folder, Process), Authority(folder, "authority")
    good = authority.issue("good")
    mutual = (f"cafile {authority.file}", "require_certificate true")
    ports = {
        "plain": broker.port,
        "tls": broker.add_port(certificate=good),
        "account": broker.add_port(certificate=good, password="secret"),
        "elsewhere": broker.add_port(certificate=authority.issue("elsewhere", "127.0.0.2")),
        "expired": broker.add_port(certificate=authority.issue("expired", days=-1)),
        "mutual": broker.add_port(*mutual, certificate=good),
        "closed": free_ports()[0],
    }
    Authority(folder, "stranger")
    (folder / "words.pem").write_text("not a certificate")
    broker.switch_on()
    yield SimpleNamespace(folder=folder, ports=ports, broker=broker)
    broker.close()
    broker.process.kill()
    broker.process.end()


@pytest.fixture
def connect(rig):
    made = []

    def connect(port, ca=None, **more):
        """Returns once the first attempt is over."""
        ca = ca and rig.folder / ca
        settings = MqttSettings(host="127.0.0.1", port=rig.ports.get(port), ca=ca, **more)
        broker = Broker(settings, "status", ["status"], lambda found: None, lambda message: None)
        made.append(broker)
        broker.start()
        until(lambda: not broker.problem.startswith("not yet"))
        return broker

    yield connect
    for broker in made:
        broker.close()


@pytest.mark.parametrize("ca", ["authority.pem", "good.pem"])
def test_messages_arrive_over_tls(rig, connect, ca):
    broker = connect("account", ca, username="coview", password="secret")
    assert not broker.problem
    broker.publish(ca, "hello")
    until(lambda: rig.broker.heard.get(ca) == "hello")


@pytest.mark.parametrize(
    ("port", "settings", "cause"),
    [
        ("tls", {"tls": True}, "unknown authority"),
        ("tls", {"ca": "stranger.pem"}, "unknown authority"),
        ("elsewhere", {"ca": "authority.pem"}, "another host name"),
        ("expired", {"ca": "authority.pem"}, "has expired"),
        ("plain", {"ca": "authority.pem"}, "does not speak TLS"),
        ("tls", {}, "set mqtt.tls"),
        ("mutual", {"ca": "authority.pem"}, "client certificate"),
        ("account", {"ca": "authority.pem", "username": "coview", "password": "wrong"}, "password"),
        ("closed", {}, "connection was refused"),
        ("tls", {"ca": "absent.pem"}, "absent.pem, cannot be read (No such file"),
        ("tls", {"ca": "."}, "cannot be read (Is a directory"),
        ("tls", {"ca": "words.pem"}, "words.pem, holds no certificate in PEM"),
    ],
)
def test_a_failure_names_its_cause(rig, connect, caplog, port, settings, cause):
    problem = connect(port, **settings).problem
    assert cause in problem and f"127.0.0.1:{rig.ports[port]}" in problem
    assert caplog.messages == [problem]


@pytest.mark.parametrize(
    ("on_8883", "on_1883", "cause"),
    [
        ("tls", "plain", ""),
        ("closed", "tls", ""),
        ("account", "tls", ""),
        ("expired", "plain", "has expired"),
        ("closed", "plain", "does not speak TLS"),
    ],
)
def test_with_no_port_tls_is_tried_on_both(rig, connect, monkeypatch, on_8883, on_1883, cause):
    monkeypatch.setattr("coview.outputs.broker._TLS_PORT", rig.ports[on_8883])
    monkeypatch.setattr("coview.outputs.broker._PLAIN_PORT", rig.ports[on_1883])
    monkeypatch.setenv("SSL_CERT_FILE", str(rig.folder / "authority.pem"))  # the system's
    broker = connect(None, tls=True)
    assert cause in broker.problem and broker.connected == (not cause)


def test_a_mended_file_is_read_without_a_restart(rig, connect):
    broker = connect("tls", "later.pem")
    assert not broker.connected
    (rig.folder / "later.pem").write_text((rig.folder / "authority.pem").read_text())
    until(lambda: broker.connected and not broker.problem)
