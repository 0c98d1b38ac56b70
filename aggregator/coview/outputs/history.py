"""Every change of a zone's label, in a SQLite file of its own."""

import csv
import io
import json
import logging
import sqlite3
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Literal

from coview.types.results import Result
from coview_shared.errors import InputError

FORMAT = 1
FILE_NAME = "history.sqlite"
Style = Literal["csv", "jsonl"]
_MOST_ROWS = 1_000_000
_SCHEMA = f"""
BEGIN;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, zone TEXT NOT NULL, result TEXT NOT NULL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

log = logging.getLogger(__name__)


class History:
    """Writes on its own thread, once a second. If that fails, recognition goes on without it."""

    def __init__(self, path: Path) -> None:
        self._path, self.problem = path, ""
        self._labels: dict[str, str | None] = {}
        self._waiting: deque[Result] = deque(maxlen=10_000)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, result: Result) -> None:
        if self._labels.get(result.zone, "") != result.label:
            self._labels[result.zone] = result.label
            self._waiting.append(result)

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        unsaved: list[Result] = []
        stopping = False
        while not stopping:
            stopping = self._stop.wait(1)
            unsaved = unsaved[-10_000:] + [
                self._waiting.popleft() for _ in range(len(self._waiting))
            ]
            try:
                if unsaved:
                    self._write(unsaved)
                unsaved, self.problem = [], ""
            except (sqlite3.Error, InputError) as error:
                if not self.problem:
                    log.error("the history is not being saved in %s: %s", self._path, error)
                self.problem = f"the history is not being saved: {error}"

    def _write(self, results: list[Result]) -> None:
        with closing(sqlite3.connect(self._path)) as db, db:
            if _is_blank(db):
                db.executescript(_SCHEMA)
            _check_format(db, self._path)
            rows = [(result.time, result.zone, result.to_json()) for result in results]
            db.executemany("INSERT INTO changes VALUES (NULL, ?, ?, ?)", rows)
            db.execute(
                "DELETE FROM changes WHERE id <= (SELECT max(id) FROM changes) - ?", [_MOST_ROWS]
            )


def export_history(
    path: Path, style: Style, zone: str | None, since: float, until: float
) -> Iterator[str]:
    """Raises at once for a file that cannot be read, before any of it has been promised."""
    pages = _pages(path, style, zone, since, until)
    header = "time,unix_time,zone,label,confidence,views_in_trouble\r\n" if style == "csv" else ""
    return chain([header + next(pages, "")], pages)


def _pages(path: Path, style: Style, zone: str | None, since: float, until: float) -> Iterator[str]:
    """Each is a query of its own, so that a slow reader holds no lock."""
    query = (
        "SELECT id, result FROM changes WHERE id > ? AND time >= ? AND time < ? "
        "AND zone = coalesce(?, zone) ORDER BY id LIMIT 2000"
    )
    last = 0
    while path.exists():
        try:
            with closing(sqlite3.connect(path)) as db:
                if _is_blank(db):
                    return
                _check_format(db, path)
                rows = db.execute(query, (last, since, until, zone)).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"{path}: {error}") from None
        if not rows:
            return
        last = rows[-1][0]
        yield "".join(_csv_line(result) if style == "csv" else f"{result}\n" for _, result in rows)


def _csv_line(text: str) -> str:
    result, line = json.loads(text), io.StringIO()
    trouble = "; ".join(
        f"{name} {view['state']}"
        for name, view in result["views"].items()
        if view["state"] != "clean"
    )
    when = datetime.fromtimestamp(result["time"], UTC).isoformat(timespec="milliseconds")
    csv.writer(line).writerow(
        [
            when,
            result["time"],
            result["zone"],
            _as_text(result["label"] or ""),
            result["confidence"],
            trouble,
        ]
    )
    return line.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def _is_blank(db: sqlite3.Connection) -> bool:
    return not db.execute("SELECT 1 FROM sqlite_master").fetchone()


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(f"{path}: expected format {FORMAT}, got {version}")
