"""When a zone is worth tuning again."""

from coview.stream.knowledge import Knowledge
from coview_shared.messages import SECOND

_QUIET = 3 * SECOND  # lessons come in runs
_FIRST_WINDOW = 40  # samples


class TuningSchedule:
    """After teaching has paused, and whenever the window has doubled."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._teachings = knowledge.teachings
        self._window = len(knowledge.window)
        self._due: int | None = None if knowledge.tuning else 0

    def is_due(self, now: int) -> bool:
        known = self._knowledge
        if known.teachings != self._teachings:
            self._teachings, self._due = known.teachings, now + _QUIET
        grown = len(known.window) >= max(_FIRST_WINDOW, 2 * self._window)
        if not known.examples or not (grown if self._due is None else now >= self._due):
            return False
        self._due, self._window = None, len(known.window)
        return True
