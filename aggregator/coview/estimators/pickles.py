"""The migration of a pickled `HBCTClassifier` from release 1c35cbf, which judged rows otherwise."""

import sys
from types import ModuleType
from typing import Any

from coview.estimators.judge import Judge


class _Derived:
    """Stands for a part that is gone. It followed from the examples, which the pickle has too."""


for _name, _class in (("top_scores", "TopScores"), ("support", "Support")):
    _module = sys.modules[f"{__package__}.{_name}"] = ModuleType(_name)
    setattr(_module, _class, _Derived)


def migrated(state: dict[str, Any]) -> dict[str, Any]:
    if "_top_scores" in state:
        del state["_top_scores"]
        state["_weigh"] = Judge(state["_learner"], state["indicators"])
    return state
