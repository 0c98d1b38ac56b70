"""Made-up zones, full to N = 500, and a node that keeps all their views changing."""

import heapq
import itertools
import sys
import time
from contextlib import closing

import numpy as np
import zmq

from coview.teaching.store import FILE_NAME, Store
from coview.types.entries import Restored
from coview.types.examples import Example, Memory, Reading, Tuning
from coview_node.link.quiet import Quiet
from coview_shared.messages import (
    Block,
    Content,
    Echo,
    Layout,
    Observation,
    Probe,
    Welcome,
    decode,
    encode,
)
from tests.support.rig import USUAL, hello, view_info

LENGTH, CLASSES, RECENT = 270, 10, 128
LAYOUT = Layout(name="load", version=1, blocks=(Block(name="all", length=LENGTH, spread=1.4e6),))
RNG = np.random.default_rng(0)
LOOKS = RNG.uniform(40, 215, (40, CLASSES, LENGTH))  # by view and class


def infos(zone, views):
    return [view_info(f"v{j}", zone=zone, layout=LAYOUT, background="taught") for j in range(views)]


def sight(view, thing):
    return LOOKS[view, thing] + RNG.normal(0, 14, LENGTH)


def packed(point):
    return point.clip(0, 255).astype(np.uint8).tobytes()


def known(zone, views=4, examples=300, window=200):
    def readings(thing):
        return {
            f"v{j}": Reading(
                fingerprint="a" * 16, descriptor=packed(sight(j, thing)), hints=USUAL.pack()
            )
            for j in range(views)
        }

    taught = [
        Example(
            id=i,
            lesson=i,
            label=f"c{i % CLASSES}",
            time=0,
            start=0,
            end=0,
            readings=readings(i % CLASSES),
        )
        for i in range(examples)
    ]
    seen = [
        Memory(id=i, time=0, anchor=i % CLASSES, readings=readings(i % CLASSES))
        for i in range(window)
    ]
    seen += [
        Memory(id=window + i, time=0, recent=True, readings=readings(i % CLASSES))
        for i in range(min(window, RECENT))
    ]
    return Restored(
        zone=zone,
        views=infos(zone, views),
        examples=taught,
        memories=seen,
        tuning=Tuning(),
    )


def fill(home, zones):
    home.mkdir()
    with closing(Store(home / FILE_NAME)) as store:
        for zone in range(zones):
            given = known(f"z{zone}")
            added = store.add(given.zone, [[example] for example in given.examples], given.views)
            memories = [
                m if m.recent else m.model_copy(update={"anchor": added[m.anchor].id})
                for m in given.memories
            ]
            store.remember(given.model_copy(update={"memories": memories}))


def observations(boot, view, rate=5, lead=0):
    """Is sent each stamp. Every frame is new, and a new visit begins at every tenth.

    The first visit is `lead` frames short.
    """
    sequence, message = 0, None
    while True:
        visit, gone = divmod(sequence + lead, 10)
        resting = sight(view, (visit + boot) % CLASSES)
        for _ in range(10 - gone):
            stamp, sequence = (yield message), sequence + 1
            descriptor = packed(resting + RNG.normal(0, 2, LENGTH))
            message = encode(
                Observation(
                    boot=boot,
                    view=view,
                    sequence=sequence,
                    stamp=stamp,
                    period=1000 // rate,
                    content=Content.NEW,
                    hints=USUAL.pack(),
                    descriptor=descriptor,
                )
            )


def unchanging(boot, view, rate, empty, welcomed):
    """As `observations`, of one thing that stays, or of nothing. `welcomed` says when."""
    message, age, descriptor = None, 0, packed(sight(view, boot % CLASSES))
    (quiet := Quiet()).welcomed(True)
    for sequence in itertools.count(1):
        stamp = yield message
        age = age + 1 if time.monotonic() > welcomed.get(boot, np.inf) + 1 else 0
        said = {"content": Content.NEW, "hints": USUAL.pack(), "descriptor": descriptor}
        if empty or age:
            said = {"content": Content.NOTHING} if empty else {"content": Content.SAME, "age": age}
        seen = Observation(
            boot=boot, view=view, sequence=sequence, stamp=stamp, period=1000 // rate, **said
        )
        message = (sent := quiet.passed(seen)) and encode(sent)


def main(port, zones, rate, scene):
    """One node a zone, each view in its own phase. Each zone's visits begin at their own times."""
    context, poller, nodes, due, welcomed = zmq.Context(), zmq.Poller(), {}, [], {}
    for boot in range(zones):
        control, out = context.socket(zmq.DEALER), context.socket(zmq.PUB)
        control.connect(f"tcp://127.0.0.1:{port}")
        control.send(encode(hello(boot, *infos(f"z{boot}", 4), node=f"n{boot}")))
        poller.register(control, zmq.POLLIN)
        nodes[control] = (boot, out)
        began, lead = time.monotonic() + 1, int(RNG.integers(10))
        for view in range(4):
            stream = observations(boot, view, rate, lead)
            if scene != "busy":
                stream = unchanging(boot, view, rate, scene == "empty", welcomed)
            next(stream)
            heapq.heappush(due, (began + RNG.uniform(0, 1 / rate), boot, view, out, stream))
    while True:
        for control, _ in poller.poll(max(0, due[0][0] - time.monotonic()) * 1000 + 1):
            (boot, out), message = nodes[control], decode(control.recv())
            if isinstance(message, Probe):
                control.send(
                    encode(Echo(boot=boot, sent=message.sent, stamp=time.monotonic_ns() // 1000))
                )
            elif isinstance(message, Welcome):
                if boot not in welcomed:
                    out.connect(f"tcp://127.0.0.1:{message.port}")
                welcomed[boot] = time.monotonic()
        while due[0][0] <= time.monotonic():
            at, boot, view, out, stream = due[0]
            if message := stream.send(round(at * 1e6)):
                out.send(message)
            heapq.heapreplace(due, (at + 1 / rate, boot, view, out, stream))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:4]), sys.argv[4])
