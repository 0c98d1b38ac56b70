"""Runs a node over files, and reads what it writes. A pipe, unlike ZeroMQ, drops nothing."""

import logging
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgpack

from coview_shared.errors import InputError
from coview_shared.jobs import Job
from coview_shared.node_process import NodeProcess

log = logging.getLogger(__name__)


@contextmanager
def node_output(command: str, job: Job) -> Iterator[Iterator[Any]]:
    """The node's bad input is raised here, and its warnings are logged once it has ended."""
    with (
        tempfile.TemporaryFile() as errors,
        NodeProcess([command], job, subprocess.PIPE, errors) as node,
    ):
        yield _items(command, node, errors)


def _items(command: str, node: NodeProcess, errors: IO[bytes]) -> Iterator[Any]:
    yield from msgpack.Unpacker(node.process.stdout, read_size=4096)
    status = node.process.wait()
    errors.seek(0)
    said = errors.read().decode(errors="replace").strip()
    if status == 2:
        raise InputError(said.rpartition("coview-node: ")[2])
    if status:
        raise RuntimeError(f"coview-node {command} ended with status {status}:\n{said}")
    for line in said.splitlines():
        if line.startswith("coview-node: "):
            log.warning("%s", line.removeprefix("coview-node: "))
