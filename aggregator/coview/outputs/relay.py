"""Passes on what a child says, so that it appears above a live panel and is not drawn over."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def relayed_stderr() -> Iterator[int]:
    """Yield a file descriptor for children's standard error. End them before leaving."""
    source, sink = os.pipe()
    thread = threading.Thread(target=_copy, args=(source,), daemon=True)
    thread.start()
    try:
        yield sink
    finally:
        os.close(sink)
        thread.join(2)


def _copy(source: int) -> None:
    with os.fdopen(source, errors="replace") as lines:
        for line in lines:
            with suppress(OSError):  # keep draining, or the child would stall
                print(line, end="", file=sys.stderr, flush=True)
