"""Files of labelled spans: what to teach, and what is true."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from coview.replay.span_files import span_rows
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.names import check_new_label
from coview_shared.tables import Row

_TOTALS = {"total", "totals", "sum", "grand total"}


class Span(NamedTuple):
    start: float
    end: float
    label: str
    zone: str
    origin: str  # the file and row, for messages


def read_spans(path: Path, zones: Collection[str]) -> list[Span]:
    """In order of time. The `zone` column is needed only when there are several."""
    spans = []
    for row in _without_total(span_rows(path)):
        start, end, zone = row.seconds("start"), row.seconds("end"), row.cells["zone"]
        if end <= start:
            raise row.fault(f"it ends at {end:g} s, which is not after its start at {start:g} s")
        if not zone and len(zones) > 1:
            raise row.fault(f"it needs a zone, as there are several: {', '.join(sorted(zones))}")
        if zone and zone not in zones:
            raise row.fault(f"no zone is named {zone!r}. {nearest(zone, zones)}")
        try:
            label = check_new_label(row.cells["label"])
        except InputError as error:
            raise row.fault(error) from None
        spans.append(Span(start, end, label, zone or next(iter(zones)), f"{path}, row {row.line}"))
    if not spans:
        raise InputError(f"{path}: has no rows with a span")
    spans.sort()
    longest: dict[str, Span] = {}
    for span in spans:
        last = longest.setdefault(span.zone, span)
        if span.start < last.end and span.label != last.label:
            raise InputError(
                f"{span.origin}: {span.label!r} overlaps {last.label!r} ({last.origin})"
            )
        longest[span.zone] = max(last, span, key=lambda span: span.end)
    return spans


def _without_total(rows: list[Row]) -> list[Row]:
    """A spreadsheet's last row may sum its columns. A class can still be named `total`."""
    if len(rows) < 2:
        return rows
    *above, last = rows
    words = {column: cell.casefold().rstrip(":") for column, cell in last.cells.items()}

    def is_no_time(column: str) -> bool:
        if not words[column] or words[column] in _TOTALS:
            return True
        total = sum(row.seconds(column) for row in above)
        return math.isclose(last.seconds(column), total, abs_tol=0.01)

    says_total = not _TOTALS.isdisjoint(words.values())
    return above if says_total and is_no_time("start") and is_no_time("end") else rows
