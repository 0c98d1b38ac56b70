import subprocess
import sys
from pathlib import Path

import pytest

from coview_shared.configure import configure
from tests.support.processes import need

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.mark.parametrize("name", ["coview.service", "coview-node.service"])
def test_systemd_accepts_the_unit_and_finds_it_hardened(name, tmp_path):
    text = (DEPLOY / "systemd" / name).read_text()
    assert {"Type=notify", "Restart=always"} <= set(text.splitlines())
    assert "\nWatchdogSec=" in text
    unit = tmp_path / name  # `verify` wants the program to exist
    unit.write_text(text.replace("/opt/coview/bin", str(Path(sys.executable).parent)))
    for words in ("verify --recursive-errors=no", "security --offline=true --threshold=25"):
        done = subprocess.run(
            [need("systemd-analyze"), *words.split(), unit], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_example_configurations_load(tmp_path):
    examples = DEPLOY / "examples"
    assert configure(examples / "aggregator.toml").aggregator.needs_keys
    (tmp_path / "node.toml").write_text((examples / "node.toml").read_text())
    key = "0" * 40
    (tmp_path / "enrolment.toml").write_text(f"[key]\nsecret = '{key}'\naggregator = '{key}'\n")
    variable, value = (examples / "environment").read_text().splitlines()[-1].split("=", 1)
    node = configure(tmp_path / "node.toml", environment={variable: value})
    assert (node.views["yard"].source, node.key.secret) == (value, key)
