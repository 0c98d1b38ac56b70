"""The aggregator: receive -> record -> clock -> align -> indicators -> HBCT -> decide."""

from pkgutil import resolve_name
from typing import Any

from coview_shared import __version__

# Loaded on first use, so that the commands start quickly and scikit-learn stays optional.
_PUBLIC = {
    "Client": "coview.client",
    "HBCTClassifier": "coview.estimators.hbct",
    "PublishedHBCTClassifier": "coview.estimators.published",
    "BayesianCoTrainingClassifier": "coview.estimators.bayesian_cotraining",
    "FilterCoTrainingClassifier": "coview.estimators.filter_cotraining",
    "KernelCombinationClassifier": "coview.estimators.kernel_combination",
    "SingleViewGPClassifier": "coview.estimators.single_view",
    "SummedScoresClassifier": "coview.estimators.summed_scores",
    "Kernel": "coview.hbct.kernels",
    "Rbf": "coview.hbct.kernels",
    "PyramidMatch": "coview.hbct.kernels",
}
__all__ = ["__version__", *_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'coview' has no attribute {name!r}")
    return resolve_name(f"{_PUBLIC[name]}:{name}")
