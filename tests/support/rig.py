"""Drives a core with made-up nodes: no sockets, no sleep."""

import numpy as np

from coview.types.entries import Clock, Revised, Started
from coview.zone.core import Core
from coview.zone.lessons import Lesson
from coview.zone.status import zone_status
from coview.zone.summary import Summary
from coview_shared.hints import Hints
from coview_shared.messages import (
    PROTOCOL,
    SECOND,
    Block,
    Content,
    Echo,
    Flag,
    Hello,
    Layout,
    Observation,
    ViewInfo,
    encode,
)
from coview_shared.settings import ZoneSettings
from coview_shared.things import pack_things

TICK = SECOND // 5
LAYOUT = Layout(name="test", version=1, blocks=(Block(name="all", length=32, spread=150_000),))
USUAL = Hints(level=0.5, detail=0.4, fill=0.15)


def view_info(name, events=False, **fields):
    defaults = {"zone": "default", "kind": "objects", "layout": LAYOUT, "fingerprint": "a" * 16}
    sense = "sound" if events else "pictures"
    return ViewInfo(name=name, sense=sense, events=events, **defaults | fields)


def hello(boot, *views, node="test"):
    return Hello(protocol=PROTOCOL, boot=boot, node=node, version="0", views=views)


def look(view, thing, rng=None, blur=10):
    """Each thing looks its own way to each view, a little differently every time."""
    centre = np.random.default_rng(list(f"{view}/{thing}".encode())).uniform(40, 215, 32)
    if rng:
        centre = centre + rng.normal(0, blur, 32)
    return centre.clip(0, 255).astype(np.uint8).tobytes()


def blend(a, b, share):
    a, b = (np.frombuffer(x, np.uint8) for x in (a, b))
    return ((1 - share) * a + share * b).astype(np.uint8).tobytes()


class Rig:
    """Every view is its own node. A name that starts with `mic` reports events."""

    def __init__(self, *views, **settings):
        self.settings = ZoneSettings(**settings)
        self.core = Core(Started(every_zone=self.settings, zones={}), 0)
        self.now, self.rng, self.blur = 0, np.random.default_rng(0), 10
        self.boots, self.sequences, self.steps = {}, {}, []
        self._next_id, self.tick = 1, round(SECOND / self.settings.rate)
        for view in views:
            self.join(view)

    @property
    def zone(self):
        return self.core.zones["default"]

    @property
    def result(self):
        return self.steps[-1].result

    def status(self):
        return zone_status(self.core.ingest, "default", Summary.of(self.zone), self.zone.result)

    def states(self):
        return {name: view.state for name, view in self.result.views.items()}

    def feed(self, entry, at=None):
        self.core.feed(entry, self.now if at is None else at)
        self.steps += self.core.take_steps()

    def join(self, view, **fields):
        boot = self.boots[view] = len(self.core.ingest.sessions) + 1
        self.sequences[view] = 0
        fields.setdefault("background", "taught" if self.settings.kind == "objects" else "none")
        info = view_info(view, view.startswith("mic"), kind=self.settings.kind, **fields)
        self.feed(encode(hello(boot, info)))
        self.feed(encode(Echo(boot=boot, sent=self.now, stamp=self.now)))

    def message(self, view, content, stamp=None, **fields):
        self.sequences[view] += 1
        fields = {"period": self.tick // 1000, "sequence": self.sequences[view]} | fields
        stamp = self.now if stamp is None else stamp
        return encode(
            Observation(boot=self.boots[view], view=0, stamp=stamp, content=content, **fields)
        )

    def show(self, thing=None, ticks=5, hints=None, tracks=None, **instead):
        """All views sense the thing, unless given another, None, "dark", "lost" or a descriptor.

        A list has a descriptor for each tick. A microphone hears its thing in the second tick.
        `tracks` has what the cameras follow at each tick. Returns the results.
        """
        first = len(self.steps)
        things = {view: instead.get(view, thing) for view in self.boots}
        looks = {
            v: t if isinstance(t, bytes | list) else look(v, t, self.rng, self.blur)
            for v, t in things.items()
        }
        for tick in range(ticks):
            self.now += self.tick
            self.feed(Clock())
            for view, seen in things.items():
                described = {
                    "descriptor": seen[tick] if isinstance(seen, list) else looks[view],
                    "hints": (hints or {}).get(view, USUAL).pack(),
                }
                if seen == "lost":
                    self.sequences[view] += 1
                elif seen in (None, "dark") or (view.startswith("mic") and tick != 1):
                    self.feed(
                        self.message(view, Content.NOTHING, flags=int(seen == "dark" and Flag.DARK))
                    )
                elif view.startswith("mic"):
                    self.feed(self.message(view, Content.EVENT, began=200, ended=20, **described))
                else:
                    followed = pack_things(tracks[tick]) if tracks else b""
                    self.feed(self.message(view, Content.NEW, things=followed, **described))
        return [step.result for step in self.steps[first:]]

    def visit(self, thing, **options):
        """Show it, then clear the zone. Returns the last result while it was there."""
        result = self.show(thing, **options)[-1]
        if self.settings.kind == "objects":
            self.show(None, ticks=2)
        return result

    def teach(self, *labels, times=1, thing=None, blocked=None, **options):
        for label in labels * times:
            length = options.get("ticks", 5) * self.tick
            lesson = Lesson(label, self.now + 1, self.now + length + 1, blocked)
            self.zone.lessons.begin(lesson)
            self.visit(thing or label, **options)
            self.zone.lessons.end(lesson)
            examples = lesson.examples(self.zone.views, 0)
            numbers = [
                {"id": self._next_id + i, "lesson": self._next_id} for i in range(len(examples))
            ]
            self._next_id += len(examples)
            added = [e.model_copy(update=n) for e, n in zip(examples, numbers, strict=True)]
            self.feed(Revised(zone="default", added=added))
