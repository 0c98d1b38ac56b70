"""The SQLite file in which the history is kept."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from coview.types.results import Result, Visit
from coview_shared.errors import InputError

FORMAT = 1
FILE_NAME = "history.sqlite"
_MOST_ROWS = 1_000_000
_SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS changes (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, zone TEXT NOT NULL, result TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS visits (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, zone TEXT NOT NULL, label TEXT, visit TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS visits_by_time ON visits (time);
CREATE TABLE IF NOT EXISTS totals (
    zone TEXT, label TEXT, visits INTEGER NOT NULL, last INTEGER NOT NULL, PRIMARY KEY (zone, label)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def append(path: Path, items: Sequence[Result | Visit]) -> None:
    """The oldest rows make room, and the totals go on."""
    changes = [(r.time, r.zone, r.to_json()) for r in items if isinstance(r, Result)]
    visits = [visit for visit in items if isinstance(visit, Visit)]
    with closing(sqlite3.connect(path)) as db, db:
        if "totals" not in _tables(db, path):
            db.executescript(_SCHEMA)
        db.executemany("INSERT INTO changes VALUES (NULL, ?, ?, ?)", changes)
        db.executemany(
            "INSERT INTO visits VALUES (NULL, ?, ?, ?, ?)",
            [(visit.start, visit.zone, visit.label, visit.to_json()) for visit in visits],
        )
        db.executemany(
            "INSERT INTO totals VALUES (?, ?, 1, ?) "
            "ON CONFLICT DO UPDATE SET visits = visits + 1, last = excluded.last",
            [(visit.zone, visit.label or "", visit.id) for visit in visits],
        )
        for table in ("changes", "visits"):
            newest = f"(SELECT max(id) FROM {table})"
            db.execute(f"DELETE FROM {table} WHERE id <= {newest} - ?", [_MOST_ROWS])


def select(path: Path, table: str, query: str, *values: object) -> list[Any]:
    """A file or a table that is not there yet has no rows."""
    if not path.exists():
        return []
    try:
        with closing(sqlite3.connect(path)) as db:
            return db.execute(query, values).fetchall() if table in _tables(db, path) else []
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}") from None


def _tables(db: sqlite3.Connection, path: Path) -> set[str]:
    names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if names and (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(f"{path}: expected format {FORMAT}, got {version}")
    return names
