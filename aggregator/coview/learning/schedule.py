"""When a zone is worth tuning again."""

from coview.learning.recent import Recent
from coview.learning.taught import Taught
from coview_shared.messages import SECOND

_QUIET = 3 * SECOND  # lessons come in runs
_FIRST, _MOST = 16, 256  # samples from the stream between tunings


class TuningSchedule:
    """After teaching has paused, and whenever the stream has shown as much again."""

    def __init__(self, taught: Taught, recent: Recent, tuned: bool) -> None:
        self._taught, self._recent = taught, recent
        self._revision, self._shown, self._step = taught.revision, recent.added, _FIRST
        if tuned:  # for the samples that it has, so a restart need not go through the early steps
            self._step = max(_FIRST, len(recent.samples))
        self._due: int | None = None if tuned else 0

    def is_due(self, now: int) -> bool:
        if self._taught.revision != self._revision:
            self._revision, self._due = self._taught.revision, now + _QUIET
            self._step = _FIRST // 2
        grown = self._recent.added >= self._shown + self._step
        if not self._taught.examples or not (grown if self._due is None else now >= self._due):
            return False
        self._due, self._shown, self._step = None, self._recent.added, min(2 * self._step, _MOST)
        return True
