"""Commands that replace a file keep the older one if the new one cannot be written."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support.clutter import COLOURS, SMALL_FIT, write_album
from tests.support.processes import command

GOLDEN = Path(__file__).parents[1] / "golden"


@pytest.mark.parametrize(
    ("older", "words"),
    [
        ("vocabulary-1.npz", ["fit-vocabulary", "--depth=1", "--set=cam.focus=frame"]),
        ("parts-1.npz", ["fit-parts", "--background=clutter", *SMALL_FIT]),
    ],
)
def test_a_fit_that_cannot_be_saved_leaves_only_what_was_there(tmp_path, older, words):
    write_album(tmp_path / "things", [*COLOURS])
    write_album(tmp_path / "clutter", [None] * 2, first_seed=100)
    (out := tmp_path / "out.npz").write_bytes((GOLDEN / older).read_bytes())
    before = set(tmp_path.iterdir())
    done = subprocess.run(
        command("coview-node", *words, "cam=things", "--out", out),
        cwd=tmp_path,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # the limit would cut those files too
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, done.stderr.rpartition(": ")[2]) == (2, "File too large\n")
    assert out.read_bytes() == (GOLDEN / older).read_bytes()
    assert set(tmp_path.iterdir()) == before
