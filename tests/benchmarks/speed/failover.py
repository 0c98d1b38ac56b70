"""How soon a zone answers from another machine. It needs root, and the program nomad."""

import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from tests.support.cluster import Cluster
from tests.support.failover import Failover
from tests.support.processes import Process, until


def seconds_without_the_zone():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(words):
            stack.callback((process := Process(words)).end, 9)
            return process

        cluster = stack.enter_context(closing(Cluster(Path(folder), start)))
        site = Failover(cluster, Path(folder), start, machines=2)
        began = time.monotonic()
        cluster.pull_the_plug(site.first)
        until(lambda: site.answering("disc", cluster.machines.keys() - {site.first}), 120)
        return time.monotonic() - began


def rows():
    times = ", ".join(f"{seconds_without_the_zone():.1f}" for _ in range(3))
    yield "from a machine's death to its zone's answer from another", f"{times} s", "", ""
