"""Shows how far a long job has come: a bar in a terminal, and elsewhere a line now and then."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from coview.outputs.tables import make_console

_EVERY = 5.0  # seconds between lines

log = logging.getLogger(__name__)


@contextmanager
def progress(what: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes how many are done, and how many there are."""
    if (console := make_console(stderr=True)).is_terminal:
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(what.capitalize(), total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    due, last = time.monotonic() + _EVERY, 0

    def say(done: int, total: int) -> None:
        nonlocal due, last
        if (last := done) < total and time.monotonic() >= due:
            due = time.monotonic() + _EVERY
            log.info("%s: %d of %d", what, done, total)

    yield say
    log.info("%s: %d done", what, last)
