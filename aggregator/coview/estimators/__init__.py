"""Classifiers for arrays, in scikit-learn's style."""

from coview_shared.extras import advice_on_missing

if _advice := advice_on_missing("sklearn"):
    raise ModuleNotFoundError(f"each of Coview's estimators {_advice}", name="sklearn")
