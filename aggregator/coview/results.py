"""Where programs written against the first release import results from."""

from coview.types.results import Result, State, ViewResult

__all__ = ["Result", "State", "ViewResult"]
