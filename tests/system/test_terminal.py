"""What a person sees and is told at the command line."""

import os
import pty
import select
import subprocess
import sys

import pytest

from tests.support.processes import command, coview, until


@pytest.mark.slow
def test_a_nodes_complaint_is_not_drawn_over_by_the_panel(tmp_path):
    ports = [f"--set=aggregator.{name}_port=0" for name in ("node", "observation", "http")]
    words = command("coview", "up", "cam=camera:/dev/null", *ports, "--home", tmp_path)
    screen, terminal = pty.openpty()
    shown = bytearray()

    def shows(text):
        if select.select([screen], [], [], 0.1)[0]:
            shown.extend(os.read(screen, 65_536))
        return text in shown

    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, stdout=terminal, stderr=terminal, env=environment) as up:
        try:
            until(lambda: shows(b"it is not a camera"))
        finally:
            up.kill()
            os.close(screen)
            os.close(terminal)
    assert b"\x1b[2Kcoview-node: view cam: camera:" in shown  # the panel was wiped first


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("serve cam=camera:0", "serve takes no sources"),
        ("teach mug --for 2m", "up to 60 s, not 120 s"),
        ("rename mug", "expected OLD NEW"),
    ],
)
def test_a_slip_is_explained_in_one_line(words, cause):
    [line] = coview(*words.split(), status=2).stderr.splitlines()
    assert cause in line


def test_up_names_a_zone_that_has_no_view(site):
    up = site.aggregator("up", "cam=missing.mp4", "--kind", "cam=states")
    up.end()
    assert "no view here is in zone cam" in up.said[0]


def test_a_demo_that_is_too_short_says_so():
    assert "too short to score" in coview("demo", "--seconds", 1).stdout


@pytest.mark.parametrize("program", ["coview", "coview_node"])
def test_numpy_is_held_to_one_thread(program):
    script = f"""
import atexit, runpy, threadpoolctl
atexit.register(lambda: print({{pool["num_threads"] for pool in threadpoolctl.threadpool_info()}}))
runpy.run_module("{program}", run_name="__main__")
"""
    unset = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    shown = subprocess.check_output([sys.executable, "-c", script, "--help"], env=unset, text=True)
    assert shown.endswith("{1}\n")
