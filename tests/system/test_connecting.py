"""A node reaches its aggregator by IPv6, and says truly why it cannot."""

import socket

import pytest

from coview_node.handshake import why_no_handshake
from tests.support.namespaces import need_root
from tests.support.processes import command, need, until


@pytest.fixture
def _ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on loopback")


@pytest.mark.usefixtures("_ipv6")
def test_ipv6(site, stage, start):
    settings = "--set=aggregator.host=[::1]", "--set=aggregator.keys=true"
    file = site.enrol("shed", host="[::1]")
    up = site.aggregator("up", stage.source("own"), *settings)
    start(command("coview-node", "run", file, stage.source("far"), "--home", site.home))
    up.awaits(own="clean", far="clean")


@pytest.mark.slow
@pytest.mark.usefixtures("_ipv6")
def test_a_name_that_has_only_an_ipv6_address(site, stage, start, tmp_path):
    need_root()
    (hosts := tmp_path / "hosts").write_text("::1 hub.localhost\n")
    file = site.enrol("shed", host="hub.localhost")
    aggregator = site.aggregator("serve", "--set=aggregator.host=::1", "--set=aggregator.keys=true")
    own_hosts = [
        need("unshare"),
        "--mount",
        "sh",
        "-c",
        'mount --bind "$0" /etc/hosts && exec "$@"',
    ]
    node = command("coview-node", "run", file, stage.source("cam"), "--home", site.home)
    start([*own_hosts, hosts, *node])
    aggregator.awaits(cam="clean")


def test_only_a_fault_of_keys_is_blamed_on_keys(site, stage, start):
    aggregator = site.aggregator("serve", forked=True)
    until(lambda: aggregator.said)

    def cause(port, has_key=False):
        return why_no_handshake(f"127.0.0.1:{port}", has_key)

    assert "another kind of program" in cause(site.ports["http"])
    assert "uses none" in cause(site.ports["node"], has_key=True)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "gives no answer" in cause(mute.getsockname()[1], has_key=True)
    wrong = f"--aggregator=127.0.0.1:{site.ports['results']}"
    node = start(command("coview-node", "run", stage.source("cam"), wrong))
    until(lambda: "not the aggregator's node_port" in "".join(node.said))
    assert "key" not in "".join(node.said)
