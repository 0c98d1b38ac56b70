"""Lets kernels and estimators that were pickled by the first release find their classes."""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_IN_HBCT = ("consensus", "kernels", "learner", "samples", "solver", "tuning")
_MOVED = {name: f"coview.hbct.{name}" for name in _IN_HBCT} | {
    "backing": "coview.estimators.top_scores",
    "balance": "coview.estimators.balance",
    "support": "coview.estimators.support",
}
_RENAMED = {"Backing": "TopScores"}


def _moved(module: str, name: str) -> Any:
    """Looked up on first use, since the estimators need scikit-learn and the kernels do not."""
    if name.startswith("__"):
        raise AttributeError(name)
    return resolve_name(f"{module}:{_RENAMED.get(name, name)}")


for _old, _new in _MOVED.items():
    _alias = sys.modules[f"{__name__}.{_old}"] = ModuleType(f"{__name__}.{_old}")
    vars(_alias)["__getattr__"] = partial(_moved, _new)
