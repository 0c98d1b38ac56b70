"""Plays a take in real time through a node, and teaches it with `coview teach`."""

import signal
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

from coview.cli.teach import teach
from tests.support.processes import Process, Site, until


@contextmanager
def taught_live(files, lessons, kind, *words):
    """`lessons` are (start, end, label), and `words` are for the node. It yields after the last."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(words):
            process = Process(words)
            stack.callback(process.end, signal.SIGTERM)
            return process

        site = Site(Path(folder), start)
        aggregator = site.aggregator("serve", "--kind", kind)
        until(lambda: aggregator.said)
        node = site.node(*(f"{name}={file}" for name, file in files.items()), *words)
        until(lambda: node.said)  # it starts the files, and says at once that it has connected
        began = time.time()
        for first, last, label in lessons:
            time.sleep(max(0, began + last - time.time()))
            # The command runs in this process: a lesson may be over before another has started.
            with redirect_stdout(sys.stderr):
                teach(label, last=f"{last - first:.2f}s", home=site.home)
        yield site, aggregator, node, began


def played_live(files, lessons, kind="objects", *words):
    """Returns the results, in the files' time."""
    with taught_live(files, lessons, kind, *words) as (_, aggregator, node, began):
        node.wait()
    return [result | {"time": result["time"] - began} for result in aggregator.results()]
