"""Plays a take in real time through a node, and teaches it with `coview teach`."""

import signal
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.processes import Process, Site, until


def played_live(files, lessons, kind="objects"):
    """`lessons` are (start, end, label). Returns the results, in the files' time."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(words):
            process = Process(words)
            stack.callback(process.end, signal.SIGTERM)
            return process

        site = Site(Path(folder), start)
        aggregator = site.aggregator("serve", "--kind", kind)
        until(lambda: aggregator.said)
        site.coview("status")  # later commands then start without delay
        node = site.node(*(f"{name}={file}" for name, file in files.items()))
        until(lambda: node.said)  # it starts the files, and says at once that it has connected
        began = time.time()
        for first, last, label in lessons:
            time.sleep(max(0, began + last - time.time()))
            site.coview("teach", label, "--last", f"{last - first:.2f}s")
        node.wait()
    return [result | {"time": result["time"] - began} for result in aggregator.results()]
