"""The store's file: its tables, how it is made, and how it is known for one."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from coview_shared.errors import InputError

FORMAT = 1
_APPLICATION = 0x436F7677  # "Covw"
_SCHEMA = f"""
BEGIN;
CREATE TABLE views (zone TEXT, name TEXT, info TEXT NOT NULL, PRIMARY KEY (zone, name));
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    zone TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, blocked INTEGER NOT NULL
);
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lesson INTEGER NOT NULL REFERENCES lessons, label TEXT NOT NULL, time REAL NOT NULL
);
CREATE INDEX examples_by_time ON examples (time);
CREATE TABLE readings (
    example INTEGER REFERENCES examples ON DELETE CASCADE, view TEXT,
    fingerprint TEXT NOT NULL, descriptor BLOB NOT NULL, hints BLOB NOT NULL,
    flags INTEGER NOT NULL,
    PRIMARY KEY (example, view)
);
CREATE TABLE memories (
    zone TEXT, id INTEGER, anchor INTEGER REFERENCES examples ON DELETE CASCADE, body BLOB NOT NULL,
    PRIMARY KEY (zone, id)
);
CREATE INDEX memories_by_anchor ON memories (anchor);
CREATE TABLE kinds (zone TEXT PRIMARY KEY, kind TEXT NOT NULL);
CREATE TABLE thumbnails (zone TEXT, time REAL, jpeg BLOB NOT NULL, PRIMARY KEY (zone, time));
CREATE TABLE tunings (zone TEXT PRIMARY KEY, tuning TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# These are made when they are first needed.
IGNORED = "CREATE TABLE IF NOT EXISTS ignored (zone TEXT, label TEXT)"
FACTS = """
CREATE TABLE IF NOT EXISTS facts (zone TEXT, name TEXT, value TEXT, PRIMARY KEY (zone, name))
"""
REGIONS = """
CREATE TABLE IF NOT EXISTS regions (
    zone TEXT, view TEXT, fingerprint TEXT, roi TEXT NOT NULL, PRIMARY KEY (zone, view, fingerprint)
)
"""
# A store that lacks it had nodes keep every lesson that it has.
FOOTAGE = """
CREATE TABLE footage AS SELECT DISTINCT zone, start FROM lessons
"""
FIRST_READINGS = """
CREATE TABLE IF NOT EXISTS first_readings (
    example INTEGER REFERENCES examples ON DELETE CASCADE, view TEXT,
    fingerprint TEXT NOT NULL, descriptor BLOB NOT NULL, hints BLOB NOT NULL,
    flags INTEGER NOT NULL,
    PRIMARY KEY (example, view)
)
"""


def create(path: Path) -> None:
    """It gets its name only when whole, so a store of 0 bytes is always one that was damaged."""
    draft = path.with_name(f"{path.name}.new")
    try:
        for left_over in (draft, Path(f"{draft}-journal"), Path(f"{path}-journal")):
            left_over.unlink(missing_ok=True)
        draft.touch(0o600)
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(_SCHEMA)
        draft.rename(path)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            draft.unlink()
        raise InputError(f"cannot create {path}: {getattr(error, 'strerror', error)}") from None


def check(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{path}: not a file of Coview examples")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(f"{path}: expected format {FORMAT}, got {version}. Upgrade Coview.")
    if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(f"damaged: {verdict}")
