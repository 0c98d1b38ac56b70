"""When a zone is worth tuning again."""

from coview.recognise.knowledge import Knowledge
from coview_shared.messages import SECOND

_QUIET = 3 * SECOND  # lessons come in runs
_FIRST, _MOST = 16, 256  # samples from the stream between tunings


class TuningSchedule:
    """After teaching has paused, and whenever the stream has shown as much again."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._teachings = knowledge.teachings
        self._shown, self._step = knowledge.shown, _FIRST
        self._due: int | None = None if knowledge.tuning else 0

    def is_due(self, now: int) -> bool:
        known = self._knowledge
        if known.teachings != self._teachings:
            self._teachings, self._due = known.teachings, now + _QUIET
            self._step = _FIRST // 2
        grown = known.shown >= self._shown + self._step
        if not known.examples or not (grown if self._due is None else now >= self._due):
            return False
        self._due, self._shown, self._step = None, known.shown, min(2 * self._step, _MOST)
        return True
