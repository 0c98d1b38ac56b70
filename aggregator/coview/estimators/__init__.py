"""Classifiers for arrays, in scikit-learn's style."""

from importlib.util import find_spec

if not find_spec("sklearn"):
    raise ModuleNotFoundError(
        "Coview's estimators need scikit-learn: pip install scikit-learn", name="sklearn"
    )
