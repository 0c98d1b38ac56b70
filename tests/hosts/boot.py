"""The playbook over SSH and sudo, and the units under Debian's own kernel and systemd.

    tests/hosts/image.sh FOLDER
    GUEST_IMAGE=FOLDER .venv/bin/pytest tests/hosts/boot.py

The sensors are the kernel's test drivers, vivid and snd-aloop, which make real device files.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.deploy.test_ansible import copy_checkout
from tests.hosts.guest import PATIENCE, Guest
from tests.support.processes import until

COVIEW = "runuser -u coview -- /opt/coview/bin/coview {} --home /var/lib/coview"
VIEWS = {
    "cam": {"source": "camera:0", "zone": "gate"},
    "mic": {"source": "mic:Loopback", "zone": "hall"},
}
# A program that opens more connections than systemd's default allows files, and then one more.
CROWD = """ulimit -n 4096; python3 - <<END
import socket
crowd = [socket.create_connection(("127.0.0.1", 7412)) for _ in range(1500)]
crowd[-1].sendall(b"GET /healthz HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n")
print(crowd[-1].makefile().readline())
END"""


def play(guest, checkout, folder):
    """Returns how many tasks changed something."""
    zone = {"kind": "states", "rate": 1, "deadline": 1}
    host = {
        "ansible_host": "127.0.0.1",
        "ansible_port": guest.port,
        "ansible_user": "admin",
        "ansible_ssh_common_args": " ".join(guest.options),
        "ansible_pipelining": True,
        "ansible_timeout": 60,
        "coview_pip_options": ["--no-index", "--find-links=/srv/wheels"],
        "coview_zones": {"gate": zone, "hall": zone},
        "coview_views": VIEWS,
    }
    inventory = {"aggregators": {"hosts": {"guest": host}}, "nodes": {"hosts": {"guest": {}}}}
    (folder / "inventory.yml").write_text(json.dumps(inventory))
    words = ["-i", folder / "inventory.yml", checkout / "deploy/ansible/site.yml"]
    with (folder / "ansible.log").open("w") as log:
        status = subprocess.run(
            [sys.executable, "-m", "ansible", "playbook", *words],
            env=os.environ | {"ANSIBLE_HOME": str(folder / "ansible"), "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            timeout=6 * PATIENCE,
        ).returncode
    said = (folder / "ansible.log").read_text()
    assert status == 0, said[-5000:]
    return int(re.search(r" changed=(\d+) ", said)[1])


def zones(guest):
    ask = "import urllib.request as u; print(u.urlopen('http://127.0.0.1:7412/api/status').read().decode())"
    answer = guest.attempt(f'python3 -c "{ask}"').stdout
    return {zone["name"]: zone for zone in json.loads(answer)["zones"]} if answer else {}


def awaits(guest, holds):
    """Waits until something holds of the latest results, by zone."""

    def found():
        results = {name: zone["result"] for name, zone in zones(guest).items()}
        return len(results) == len(VIEWS) and all(results.values()) and holds(results)

    try:
        until(found, PATIENCE / 2)
    except AssertionError:
        journal = guest.run("journalctl -b -n 40 -u coview -u coview-node")
        raise AssertionError(f"{zones(guest)}\n{journal}") from None


def heard_from(results):
    return {v for r in results.values() for v in r["views"] if r["views"][v]["state"] != "missing"}


def plug_in(guest):
    guest.run("modprobe vivid node_types=0x1 num_inputs=1 input_types=0; modprobe snd-aloop")
    awaits(guest, lambda results: heard_from(results) == VIEWS.keys())


def show(guest, unit, name):
    return guest.run(f"systemctl show --value -p {name} {unit}")


def test_a_new_machine_is_installed_and_answers_after_a_reboot(start, tmp_path):
    assert "GUEST_IMAGE" in os.environ, "set GUEST_IMAGE to the folder of tests/hosts/image.sh"
    guest = Guest(Path(os.environ["GUEST_IMAGE"]), tmp_path, start)
    checkout = copy_checkout(tmp_path / "checkout")
    assert play(guest, checkout, tmp_path) > 0
    assert play(guest, checkout, tmp_path) == 0

    plug_in(guest)
    guest.run(COVIEW.format("teach bars --zone gate --for 5s"))
    awaits(guest, lambda results: results["gate"]["label"] == "bars")

    # The sensors come only after the node has started, as they may on a slow hub.
    guest.reboot()
    assert guest.run("systemctl is-active coview coview-node").split() == ["active"] * 2
    assert not guest.run("find /dev -name 'video*' -o -name 'pcmC*'")
    plug_in(guest)
    awaits(guest, lambda results: results["gate"]["label"] == "bars")
    assert "200 OK" in guest.run(CROWD)

    for unit in ("coview-node", "coview"):
        assert show(guest, unit, "NRestarts") == "0"
        guest.run(f"kill -STOP {show(guest, unit, 'MainPID')}")
        until(lambda unit=unit: show(guest, unit, "NRestarts") == "1", PATIENCE)
        assert "Watchdog timeout" in guest.run(f"journalctl -b -u {unit}")
        until(lambda unit=unit: show(guest, unit, "ActiveState") == "active", PATIENCE)
        awaits(guest, lambda results: results["gate"]["label"] == "bars")

    guest.run("systemctl stop coview-node coview")
    assert [show(guest, unit, "Result") for unit in ("coview", "coview-node")] == ["success"] * 2
    journal = guest.run("journalctl -u coview -u coview-node")
    (tmp_path / "journal.log").write_text(journal)
    assert "Traceback" not in journal
