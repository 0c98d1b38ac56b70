"""Warnings about the rows of a file, which may be many."""

import logging
from collections import Counter
from typing import Self

_SHOWN = 3  # of each kind

log = logging.getLogger(__name__)


class FewWarnings:
    """The first few of each kind are logged at once, and the rest as a count at the end."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def warn(self, where: str, what: str) -> None:
        self._counts[what] += 1
        if self._counts[what] <= _SHOWN:
            log.warning("%s: %s", where, what)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for what, count in self._counts.items():
            if count > _SHOWN:
                log.warning("and %d more: %s", count - _SHOWN, what)
