"""The aggregator: receive -> record -> clock -> align -> indicators -> HBCT -> decide."""

from pkgutil import resolve_name
from typing import Any

from coview_shared import __version__

# Loaded on first use, so that the commands start quickly and scikit-learn stays optional.
_PUBLIC = {
    "HBCTClassifier": "coview.estimators.hbct",
}
__all__ = ["__version__", *_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'coview' has no attribute {name!r}")
    return resolve_name(f"{_PUBLIC[name]}:{name}")
