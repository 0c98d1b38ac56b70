"""The playbook, against two machines in namespaces. Each runs an aggregator, and one a node."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import cv2
import pytest

from tests.support import rpicam_vid
from tests.support.machines import Machine
from tests.support.media import scene
from tests.support.processes import until

ROOT = Path(__file__).parents[2]
STATUS = "/opt/coview/bin/coview status --json --home /var/lib/coview"
NODES = "/opt/coview/bin/coview nodes --json --home /var/lib/coview"
KEY = "/etc/coview-node/enrolment.toml"


def copy_checkout(to):
    for name in ("aggregator", "node", "shared", "deploy"):
        shutil.copytree(ROOT / name, to / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "constraints.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, to)
    return to


def download_wheels(to):
    """The machines have no way out, so they install from a folder."""
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pip = [sys.executable, "-m", "pip", "--python=/usr/bin/python3", "download", "-q", "-d", to]
    subprocess.run([*pip, "-c", ROOT / "constraints.txt", *needs], check=True, timeout=300)
    return to


def sees(machine, zone):
    """Whether results say that the node's camera is clean and its scene empty."""
    results = [z["result"] for z in json.loads(machine.run(STATUS))["zones"] if z["name"] == zone]
    return any(
        r and (r["label"], r["views"]["cam"]["state"]) == ("empty", "clean") for r in results
    )


@pytest.mark.slow
def test_one_run_installs_a_second_changes_nothing_and_a_third_upgrades(network, start, tmp_path):
    checkout, wheels = copy_checkout(tmp_path / "checkout"), download_wheels(tmp_path / "wheels")
    server = Machine(network.server, tmp_path / "server", start)
    field = Machine(network.field, tmp_path / "field", start)
    jpeg = cv2.imencode(".jpg", scene())[1].tobytes()
    rpicam_vid.install(field.path("/usr/local/bin"), jpeg, "/usr/bin/python3")
    (tmp_path / "models").mkdir()
    shutil.copy(ROOT / "tests/golden/vocabulary-1.npz", tmp_path / "models/words.npz")
    views = {
        "cam": {"source": "picam:0", "zone": "bench", "vocabulary": "models/words.npz"},
        "door": {"source": "rtsp://me:{{ password }}@127.0.0.1:554/a", "zone": "bench"},
    }
    hosts = {
        name: {
            "ansible_host": machine.address,
            "ansible_ssh_executable": str(machine.ssh),
            "coview_zones": {zone: {"rate": 2}},
        }
        for name, machine, zone in (("server", server, "bench"), ("field", field, "gate"))
    }
    everywhere = {
        "ansible_user": "root",
        "ansible_python_interpreter": "/usr/bin/python3",
        "ansible_ssh_transfer_method": "piped",
        "ansible_pipelining": True,
        "coview_pip_options": ["--no-index", "--no-compile", f"--find-links={wheels}"],
        "coview_aggregator_settings": {"mqtt": {"password": "{{ password }}"}},
    }
    (tmp_path / "secrets.yml").write_text("password: hunter2\n")
    (tmp_path / "vault-password").write_text("open")
    environment = os.environ | {
        "ANSIBLE_HOME": str(tmp_path / "ansible"),
        "ANSIBLE_REMOTE_TMP": str(tmp_path / "ansible/remote"),
        "ANSIBLE_SSH_CONTROL_PATH_DIR": str(tmp_path / "ansible/control"),
        "ANSIBLE_VAULT_PASSWORD_FILE": str(tmp_path / "vault-password"),
        "LC_ALL": "C.UTF-8",
    }

    def ansible(program, *words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "ansible", program, *words],
            cwd=tmp_path,
            env=environment,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        (tmp_path / "ansible.log").write_text(done.stdout)
        assert done.returncode == status, done.stdout[-5000:]
        return done.stdout

    def play(*words, status=0):
        inventory = {
            "all": {"vars": everywhere},
            "aggregators": {"hosts": hosts},
            "nodes": {"hosts": {"field": {"coview_views": views}}},
        }
        (tmp_path / "inventory.yml").write_text(json.dumps(inventory))
        given = ["-i", "inventory.yml", "-e", "@secrets.yml", "--diff", "-vvv", *words]
        said = ansible("playbook", checkout / "deploy/ansible/site.yml", *given, status=status)
        key = tomllib.loads(field.path(KEY).read_text())["key"]["secret"]
        assert "hunter2" not in said
        assert key not in said
        return said

    def state():
        pids = [(server, "coview"), (field, "coview"), (field, "coview-node")]
        return [m.path(f"/run/{unit}.pid").read_text() for m, unit in pids]

    ansible("vault", "encrypt", "secrets.yml")
    play()
    until(lambda: sees(server, "bench"))
    assert json.loads(field.run(NODES)) == []
    assert "me:hunter2@" in field.path("/etc/coview-node/node.toml").read_text()
    for file in (KEY, "/etc/coview-node/node.toml", "/etc/coview/aggregator.toml"):
        assert field.path(file).stat().st_mode & 0o777 == 0o600
    assert not server.run("grep -rl '^secret = ' /var/lib/coview /root/.ansible || true")

    before, key = state(), field.path(KEY).read_text()
    assert re.findall(r" changed=(\d+) ", play()) == ["0", "0"]
    assert state() == before

    # New code under the same version number, and the node's zone moves to the other aggregator.
    with (checkout / "shared/coview_shared/__init__.py").open("a") as file:
        file.write("UPGRADED = True\n")
    hosts["field"]["coview_zones"] |= hosts["server"].pop("coview_zones")
    play()
    for machine in (server, field):
        machine.run("/opt/coview/bin/python -Ic 'from coview_shared import UPGRADED'")
    assert all(now != then for now, then in zip(state(), before, strict=True))
    assert (json.loads(server.run(NODES)), field.path(KEY).read_text() == key) == ([], False)
    until(lambda: sees(field, "bench"))

    before, views["cam"]["rotaton"] = state(), 90
    assert "Did you mean 'rotation'" in play("--limit=field", status=2)
    assert "rotaton" not in field.path("/etc/coview-node/node.toml").read_text()
    assert state() == before
