"""What others may know of a zone without asking it."""

from dataclasses import dataclass, field
from typing import Self

from coview.types.examples import last_used, newest_fingerprints
from coview.zone.zone import Zone
from coview_shared.names import EMPTY


@dataclass(frozen=True)
class Summary:
    classes: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()  # all that it can answer
    ignored: frozenset[str] = frozenset()
    examples: int = 0
    window: int = 0
    doubts: int = 0
    retired: dict[str, int] = field(default_factory=dict)  # examples, by view
    # Of each view's examples, and of what it has learnt from the other views.
    fingerprints: dict[str, tuple[str, ...]] = field(default_factory=dict)
    idle: frozenset[str] = frozenset()  # the views that add nothing
    revision: int = 0  # counts changes to the examples and views
    fits: int = 0  # counts the model's, of which each change and each tuning causes one

    @property
    def counted(self) -> frozenset[str]:
        """The labels that a visit can have."""
        return self.classes - self.ignored - {EMPTY}

    @classmethod
    def of(cls, zone: Zone) -> Self:
        taught, window = zone.taught, zone.model.window
        classes = frozenset(taught.classes)
        return cls(
            classes,
            classes | {EMPTY} if zone.settings.kind == "objects" else classes,
            zone.ignored,
            len(taught.examples),
            len(window),
            len(zone.stream.doubts),
            dict(taught.retired),
            newest_fingerprints(taught.last_used() | last_used(window.values())),
            zone.idle,
            taught.revision,
            zone.model.fits,
        )
