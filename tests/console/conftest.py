"""Each slow test runs in one of two ways that differ in everything.

COVIEW_BROWSERS=all runs every test in eight.
"""

import itertools
import os
import zlib

import pytest
from playwright.sync_api import sync_playwright

from coview import Client
from tests.support.console import SCREENS, Console, Way, launch
from tests.support.processes import until
from tests.support.slow_link import SlowLink

USUAL = [Way("chromium", "phone", "mouse", "quick"), Way("firefox", "desktop", "keyboard", "slow")]
ALL = [
    Way(*parts, "slow" if index.bit_count() % 2 else "quick")
    for index, parts in enumerate(
        itertools.product(("chromium", "firefox"), SCREENS, ("mouse", "keyboard"))
    )
]


def pytest_generate_tests(metafunc):
    if "way" in metafunc.fixturenames:
        slow = metafunc.definition.get_closest_marker("slow")
        ways = [USUAL[zlib.crc32(metafunc.function.__name__.encode()) % 2 if slow else 0]]
        ways = ALL if os.environ.get("COVIEW_BROWSERS") == "all" else ways
        metafunc.parametrize("way", ways, ids=str)


@pytest.fixture(scope="module")
def browsers():
    """Each is started when it is first asked for."""
    with sync_playwright() as playwright:
        started = {}
        yield lambda name: started.get(name) or started.setdefault(name, launch(playwright, name))


@pytest.fixture
def console(browsers, way, site):
    """A script's error, or a breach of the content policy, fails the test."""
    faults, slowness = [], (0.15, 200_000) if way.link == "slow" else ()
    with browsers(way.browser).new_context(viewport=SCREENS[way.screen]) as context:
        page, link = context.new_page(), SlowLink(site.ports["http"], *slowness)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said))
        yield Console(page, way, link)
    link.close()
    assert not faults


class Bench:
    """A running aggregator whose cameras look at the stage."""

    def __init__(self, site, stage):
        self.site, self.stage, self.client = site, stage, Client(site.url)

    def start(self, *words, **cameras):
        """Each camera is given with its zone. Without any, there is `cam` in `bench`."""
        self.cameras = cameras or {"cam": "bench"}
        places = [f"--set={name}.zone={zone}" for name, zone in self.cameras.items()]
        self.up = self.site.aggregator("up", *map(self.stage.source, self.cameras), *places, *words)
        for name, zone in self.cameras.items():
            self.up.awaits(zone=zone, **{name: "clean"})
        return self

    def show(self, thing, seconds=0.5):
        """For so long by the results' times. Returns the last of the first zone."""
        zone = next(iter(self.cameras.values()))
        self.stage.thing = thing

        def latest():
            return self.up.results(zone)[-1]

        if self.client.status().zones[0].kind == "objects":
            until(lambda: (latest()["label"] == "empty") == (thing is None))
        since = latest()["time"]
        until(lambda: latest()["time"] > since + seconds)
        return latest()

    def visit(self, thing):
        self.show(thing, 0.8)
        self.show(None, 0.7)

    def teach(self, thing, label=None, zone="bench", seconds=0.4):
        self.show(None, 0)
        self.show(thing, 0.2)
        return self.client.teach(label or thing, zone, seconds)

    def lessons(self, zone="bench"):
        return {row.label: row.lessons for row in self.client.classes(zone)}


@pytest.fixture
def bench(site, stage):
    return Bench(site, stage)
