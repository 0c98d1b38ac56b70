"""The command for missing packages. tests/hosts/installs.py runs it in real installations."""

import re
import shlex
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

from coview_shared.extras import EXTRAS, advice_on_missing

ROOT = Path(__file__).parents[2]


def test_the_table_has_the_packages_of_each_extra():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for extra, modules in EXTRAS.items():
        needs = [need for need in declared["optional-dependencies"][extra] if ";" not in need]
        assert [re.match(r"[\w-]+", need)[0] for need in needs] == list(modules.values())
    assert advice_on_missing(*EXTRAS) == ""


def test_only_what_is_missing_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    assert advice_on_missing("neural", "plot").startswith("needs safetensors. Run: ")


def test_an_environment_with_no_installer_is_given_pip_first(tmp_path):
    venv.create(folder := tmp_path / "a b", symlinks=True)
    python = str(folder / "bin/python")
    ask = "from coview_shared.extras import *; print(advice_on_missing('plot'))"
    said = subprocess.check_output(
        [python, "-c", ask], env={"PYTHONPATH": ROOT / "shared", "PATH": tmp_path}, text=True
    )
    assert shlex.split(said.partition("Run: ")[2]) == [
        *(python, "-m", "ensurepip", "&&"),
        *(python, "-m", "pip", "install", "matplotlib"),
    ]


def test_no_page_or_message_asks_an_index_for_coview():
    folders = ("aggregator", "node", "shared", "docs")
    files = [p for f in folders for p in (ROOT / f).rglob("*") if p.suffix in (".py", ".md", ".js")]
    asks = re.compile(r"""(pipx?|tool) install ['"]?coview\b(?!\S* @)""")
    assert [p for p in [ROOT / "README.md", *files] if asks.search(p.read_text())] == []
