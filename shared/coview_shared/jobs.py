"""What the aggregator hands to a node process that it starts: one line of JSON on standard input.

Nothing goes on the command line, where other users could read a camera's password.
"""

from coview_shared.messages import Frozen, LearnEmpty
from coview_shared.settings import Settings


class Job(Frozen):
    settings: Settings
    boot: int = 0
    empty: tuple[LearnEmpty, ...] = ()
    taught: dict[str, tuple[str, ...]] = {}  # by view, the fingerprints of its examples
    origin: float | None = None  # the time in `times` files that is 0 for all jobs
