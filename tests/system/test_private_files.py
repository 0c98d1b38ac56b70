"""What sensors took in is not for the other users of the machine."""

import os
import signal

import pytest

from coview import Client


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.slow
def test_new_files_are_private_and_so_become_those_of_an_earlier_release(site, stage, tmp_path):
    names = ("store.sqlite", "history.sqlite", "recordings", "backgrounds")
    paths = [site.home / name for name in names]
    for number in range(2):
        up = site.aggregator("up", stage.source("cam"), "--record", tmp_path / f"{number}.mcap")
        up.awaits("empty", cam="clean")
        if not number:
            Client(site.url).record(True)
            site.teach(stage, up, "disc")
            stage.thing = None
        assert up.end(signal.SIGINT) == 0
        assert [
            p.name for p in (*paths, tmp_path / f"{number}.mcap") if p.stat().st_mode & 0o77
        ] == []
        for path in paths:
            path.chmod(path.stat().st_mode | 0o44)
