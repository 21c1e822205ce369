"""Reading AIOSON's database."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

TABLES = ("project_learnings", "execution_events", "evolution_log")
_LOADS = "event_type IN ('rule_loaded', 'brain_loaded')"


def read(path: Path) -> tuple[dict[str, list[dict[str, Any]]], int]:
    """The rows of each table, with only the loads among its events, and the count of other events. Raises ValueError.

    It opens a copy, since even a reader leaves files beside a database that has a write-ahead log.
    """
    with tempfile.TemporaryDirectory() as folder:
        for file in (path, path.with_name(f"{path.name}-wal"), path.with_name(f"{path.name}-journal")):
            if file.is_file():
                shutil.copyfile(file, Path(folder, file.name))
        try:
            with closing(sqlite3.connect(Path(folder, path.name))) as db:
                db.row_factory = sqlite3.Row
                db.text_factory = lambda data: data.decode(errors="replace")
                return _rows(db)
        except sqlite3.Error as error:
            raise ValueError(str(error)) from None


def _rows(db: sqlite3.Connection) -> tuple[dict[str, list[dict[str, Any]]], int]:
    present = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in TABLES}
    others = 0
    for name in present.intersection(TABLES):
        where = _LOADS if name == "execution_events" else "true"
        rows[name] = [dict(row) for row in db.execute(f"SELECT * FROM {name} WHERE {where} ORDER BY rowid")]
        others += db.execute(f"SELECT count(*) FROM {name} WHERE NOT ({where})").fetchone()[0]
    return rows, others
