"""Where programs written against the first release import the client's replies from."""

from coview.types.reports import (
    AccuracyReport,
    ChangeReport,
    ClassReport,
    DoubtReport,
    ExampleReport,
    RecordingReport,
    RoiReport,
    Status,
    TeachReport,
    Timeline,
    ViewStatus,
    ZoneStatus,
)

__all__ = [
    "AccuracyReport",
    "ChangeReport",
    "ClassReport",
    "DoubtReport",
    "ExampleReport",
    "RecordingReport",
    "RoiReport",
    "Status",
    "TeachReport",
    "Timeline",
    "ViewStatus",
    "ZoneStatus",
]
