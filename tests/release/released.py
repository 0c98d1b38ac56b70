"""A released Coview, taken from git and run by today's interpreter."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support.processes import Site, coview, need, until

RELEASES = ("36b0cc7", "1c35cbf")
_ROOT = Path(__file__).parents[2]
_PACKAGES = {"aggregator": "coview", "node": "coview_node", "shared": "coview_shared"}


class Release:
    def __init__(self, commit, folder):
        """Users may lack the commit, as in a shallow clone. CI may not."""
        archive = subprocess.run(
            [need("git"), "-C", _ROOT, "archive", commit, *_PACKAGES], capture_output=True
        )
        if archive.returncode:
            reason = f"needs the commit {commit}: {archive.stderr.decode().strip()}"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        subprocess.run([need("tar"), "-x"], input=archive.stdout, cwd=folder, check=True)
        self._path = os.pathsep.join(str(folder / name) for name in _PACKAGES)
        # If the installed packages came first, today's code would be tested against itself.
        for name, package in _PACKAGES.items():
            found = self.python(f"import {package}; print(*{package}.__path__, end='')")
            assert found == str(folder / name / package)

    @property
    def environment(self):
        return os.environ | {"PYTHONPATH": self._path}

    def coview(self, *words, **options):
        return coview(*words, env=self.environment, **options)

    def python(self, code, *words):
        """Run some code, and return what it printed."""
        done = subprocess.run(
            [sys.executable, "-P", "-c", code, *map(str, words)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


class ReleasedSite(Site):
    """Runs the released programs, with the folder and ports of one of today's sites."""

    def __init__(self, release, site, start):
        super().__init__(site.home.parent, partial(start, env=release.environment))
        self.ports, self.url, self._release = site.ports, site.url, release

    def coview(self, *words, **options):
        return self._release.coview(*words, "--home", self.home, **options)


def teach(site, stage, aggregator, thing, label=None):
    """Put the thing on a cleared stage, and teach it with the site's own command."""
    show(stage, aggregator, None, "empty")
    stage.thing = thing
    until(lambda: _all_views_see_something(aggregator.results()[-1]))
    site.coview("teach", label or thing, "--for", "0.6s")
    aggregator.awaits(label or thing)


def show(stage, aggregator, thing, label):
    """Put the thing on the stage, and wait for a result that has this label."""
    stage.thing = thing
    return aggregator.awaits(label)


def _all_views_see_something(result):
    return all(
        view["label"] != "empty" and view["state"] != "occluded"
        for view in result["views"].values()
    )
