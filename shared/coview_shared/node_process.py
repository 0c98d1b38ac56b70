"""Starts `coview-node` as a child, which ends when this process does."""

import contextlib
import subprocess
import sys
from typing import IO, Self

from coview_shared.jobs import Job


class NodeProcess:
    def __init__(
        self, arguments: list[str], job: Job, stdout: int, stderr: IO[bytes] | int | None = None
    ) -> None:
        # In a session of its own, Ctrl-C reaches it only through us, and in good order.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "coview_node", *arguments],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        assert self.process.stdin
        self.process.stdin.write(job.model_dump_json(exclude_unset=True).encode() + b"\n")
        self.process.stdin.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.process:
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                self.process.wait(2)
            self.process.kill()
