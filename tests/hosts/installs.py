"""Installs Coview in each way, and runs the command that it prints for missing packages.

    .venv/bin/pytest tests/hosts/installs.py

It installs the last commit. It needs a package index, git, uv and pipx.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import need

ROOT = Path(__file__).parents[2]
VENV = "$PYTHON -m venv env && "
WAYS = {
    "clone": VENV + "env/bin/pip install ./clone",
    "editable": VENV + "env/bin/pip install -e ./clone",
    "wheel": VENV + "env/bin/pip wheel --no-deps ./clone && env/bin/pip install *.whl && rm *.whl",
    "git": VENV + 'env/bin/pip install "git+$CLONE"',
    "pipx": "pipx install --python $PYTHON ./clone",
    "uv tool": "uv tool install --python $PYTHON ./clone",
    "uv venv": "uv venv --python $PYTHON env && uv pip install --python env ./clone",
}


@pytest.mark.parametrize("way", WAYS)
def test_the_printed_command_installs_what_was_missing(way, tmp_path):
    for program in ("git", "pipx", "uv"):
        need(program)
    folder = tmp_path / "a b"
    subprocess.run(["git", "clone", "-q", ROOT, folder / "clone"], check=True)
    programs = folder / "env/bin"
    environment = os.environ | {
        "PYTHON": os.path.realpath(sys.executable),
        "CLONE": (folder / "clone").as_uri(),
        "PIPX_HOME": tmp_path / "pipx",
        "PIPX_BIN_DIR": programs,
        "PIPX_MAN_DIR": tmp_path / "man",
        "UV_TOOL_DIR": folder / "tools",
        "UV_TOOL_BIN_DIR": programs,
        "PIP_NO_COMPILE": "0",  # which is how pip spells --no-compile
    }

    def shell(line, cwd=tmp_path, status=0):
        done = subprocess.run(
            line, shell=True, cwd=cwd, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr

    shell(WAYS[way], folder)
    if way != "editable":
        shutil.rmtree(folder / "clone")
    (tmp_path / "weights").write_text("not the published ones")
    for line, next_fault in (
        (f"'{programs}/coview-node' fetch-model --weights weights", "not the published weights"),
        (f"'{programs}/coview' compare a.mcap --truth a.csv --plot a.png", "a.mcap"),
    ):
        _, asked, command = shell(line, status=2).partition(". Run: ")
        assert asked
        print(command)
        shell(command)
        assert next_fault in shell(line, status=2)
    shutil.rmtree(tmp_path)  # an installation is large
