"""The migration of pickled kernels and classifiers, which name the modules of their release."""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_IN_HBCT = ("consensus", "kernels", "learner", "samples", "solver", "tuning")
_MOVED = {f"coview.model.{name}": f"coview.hbct.{name}" for name in _IN_HBCT} | {
    "coview.model.balance": "coview.estimators.balance",
    **dict.fromkeys(("coview.model.backing", "coview.model.support"), ""),
    **dict.fromkeys(("coview.estimators.top_scores", "coview.estimators.support"), ""),
}


class Derived:
    """Stands for a part that is gone. It followed from the examples, which the pickle has too."""


def _moved(module: str, name: str) -> Any:
    """Looked up on first use, since the estimators need scikit-learn and the kernels do not."""
    if name.startswith("__"):
        raise AttributeError(name)
    return resolve_name(f"{module}:{name}") if module else Derived


for _old, _new in _MOVED.items():
    _alias = sys.modules[_old] = ModuleType(_old)
    vars(_alias)["__getattr__"] = partial(_moved, _new)
