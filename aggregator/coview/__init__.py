"""The aggregator: receive -> record -> clock -> align -> indicators -> HBCT -> decide."""

from coview_shared import __version__

__all__ = ["__version__"]
