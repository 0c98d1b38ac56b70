"""Puts what a backlog showed into the history, so that each thing is there once.

The zone may have given a visit already: from the views that were not cut off, or cut short at an
end of the outage, or from an earlier go at the same backlog. Such a visit is completed.
"""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace

from coview.history import gaps
from coview.history.visit_rows import (
    FIRST_LOOK,
    VisitRow,
    delete_visit,
    rows_where,
    together,
    write_visit,
)
from coview.types.backlogs import BEFORE, Gap, Outage, Recovered
from coview.types.moments import SampledVisit
from coview.types.results import Crossing, Visit

_SLACK = 0.5  # seconds by which two runs may time one thing differently, as their ticks differ
_SOON = 3.0  # seconds by which a gap is noticed late, as after a view has said that it is quiet
_END = "json_extract(visit, '$.end')"


class LateVisits:
    """For one go at one outage. `reserve` gives so many ids that the zone will not use."""

    def __init__(self, outage: Outage, reserve: Callable[[int], Sequence[int]]) -> None:
        self._outage, self._reserve = outage, reserve
        self._older: list[int] | None = None  # the rows that reach into the outage from before it
        self._rows: dict[int, VisitRow] = {}  # by the id that the rerun gave
        self._crossed: set[tuple[float, str]] = set()  # the crossings that are accounted for

    def add(self, db: sqlite3.Connection, part: Recovered, room: int) -> list[Visit]:
        """Returns those that are new."""
        zone, views, start, end = self._outage
        new: list[SampledVisit] = []
        for sampled in part.visits:
            if sampled.visit.end >= start - _SOON and sampled.visit.start <= end + _SLACK:
                visit = replace(sampled.visit, crossings=self._crossings(db, sampled.visit))
                if known := self._known(db, visit):
                    self._complete(db, known, visit)
                else:
                    new = [each for each in new if each.visit.id != visit.id]  # it has resumed
                    new.append(sampled._replace(visit=visit))
        ids = self._reserve(len(new)) if new else ()
        late = [self._insert(db, each, key, room) for each, key in zip(new, ids, strict=True)]
        gaps.fill(db, zone, part.stretches)
        for view in views if part.settled > start else ():
            gaps.close(db, Gap(zone, view, start, min(part.settled, end)))
        long_ago = part.settled - BEFORE
        self._rows = {k: r for k, r in self._rows.items() if r.visit.cut or r.visit.end > long_ago}
        self._crossed = {key for key in self._crossed if key[0] > long_ago}
        return late

    def _insert(self, db: sqlite3.Connection, sampled: SampledVisit, key: int, room: int) -> Visit:
        visit = replace(sampled.visit, id=key, late=True)
        row = write_visit(db, None, visit, sampled if room else None, self._joint(visit))
        self._rows[sampled.visit.id] = VisitRow(row, visit)
        return visit

    def _known(self, db: sqlite3.Connection, visit: Visit) -> VisitRow | None:
        def apart(each: VisitRow) -> tuple[bool, float]:
            start = max(each.visit.start, self._outage.start - BEFORE)
            return each.visit.label != visit.label, abs(start - visit.start)

        return self._rows.get(visit.id) or min(self._during(db, visit), key=apart, default=None)

    def _during(self, db: sqlite3.Connection, visit: Visit) -> list[VisitRow]:
        """Those of its time that no other has been taken for."""
        zone, _, start, end = self._outage
        if self._older is None:
            reaching = f"zone = ? AND time < ? AND {_END} >= ?"
            rows = rows_where(db, reaching, zone, start, start - _SOON - _SLACK)
            self._older = [each.row for each in rows]
        since = max(start, visit.start - BEFORE)
        latest = min(visit.end, end + FIRST_LOOK)
        rows = rows_where(db, "zone = ? AND time BETWEEN ? AND ?", zone, since, latest)
        rows += rows_where(db, f"id IN ({','.join(map(str, self._older))})")
        taken = {each.row for each in self._rows.values()}
        return [r for r in rows if r.row not in taken and r.visit.end >= visit.start]

    def _complete(self, db: sqlite3.Connection, known: VisitRow, rerun: Visit) -> None:
        self._rows[rerun.id] = known
        old = known.visit
        if old.cut and (rest := self._rest(db, old, rerun)):
            delete_visit(db, rest.row)
            old = together(replace(rest.visit, id=old.id, start=old.start, late=old.late), old)
        lacks_views = not set(old.views) <= set(self._outage.views)
        last = old if old.end > rerun.end and (rerun.cut or lacks_views) else rerun
        surer = old if old.label and (lacks_views or not rerun.label) else rerun
        visit = replace(
            together(last, together(rerun, old)),
            id=old.id,
            start=min(old.start, rerun.start),
            label=surer.label,
            confidence=surer.confidence,
            late=old.late,
        )
        awaited = old.late or old.end < self._outage.end - _SLACK
        write_visit(db, known.row, visit, None, self._joint(visit) if awaited else None)
        self._rows[rerun.id] = VisitRow(known.row, visit)

    def _rest(self, db: sqlite3.Connection, first: Visit, rerun: Visit) -> VisitRow | None:
        """What the zone took for another visit, when it found the thing still there."""
        return next(
            (
                each
                for each in self._during(db, replace(rerun, start=self._outage.end))
                if each.visit.label == rerun.label
                and each.visit.start >= max(first.end, self._outage.end - _SOON)
            ),
            None,
        )

    def _joint(self, visit: Visit) -> float | None:
        return self._outage.end if visit.cut and visit.end >= self._outage.end else None

    def _crossings(self, db: sqlite3.Connection, visit: Visit) -> tuple[Crossing, ...]:
        """One that is saved already keeps its time, which is its key, and any visit that it has."""
        query = """
            SELECT time, visit FROM crossings WHERE zone = ?1 AND line = ?2 AND direction = ?3
            AND time BETWEEN ?4 - ?5 AND ?4 + ?5 ORDER BY abs(time - ?4)
        """
        own = []
        for each in visit.crossings:
            if (each.time, each.line) in self._crossed:  # of the first part of a resumed visit
                own.append(each)
                continue
            near = db.execute(query, (visit.zone, each.line, each.direction, each.time, _SLACK))
            free = (row for row in near.fetchall() if (row[0], each.line) not in self._crossed)
            time, owner = next(free, (each.time, None))
            self._crossed.add((time, each.line))
            own += [] if owner else [replace(each, time=time)]
        return tuple(own)
