"""For the values that pass between processes at every tick."""

from operator import attrgetter
from typing import Any


class ByFields:
    """A dataclass with slots that is pickled as its fields' values, in order."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), attrgetter(*self.__slots__)(self)
