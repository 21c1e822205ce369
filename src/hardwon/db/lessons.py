"""Lessons in the database."""

import json
import sqlite3
from dataclasses import asdict, fields
from typing import Any

from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.lesson import Lesson
from hardwon.model.redaction import redact_all

_COLUMNS = [field.name for field in fields(Lesson) if field.name not in ("seen", "applied")]
_COUNT = "coalesce((SELECT count FROM totals WHERE target = 'lesson:' || lessons.id AND type = 'lesson_{0}'), 0) AS {0}"
_SELECT = f"SELECT {', '.join(_COLUMNS)}, {_COUNT.format('seen')}, {_COUNT.format('applied')} FROM lessons"


def add(store: Store, lesson: Lesson) -> Lesson:
    """Gives the lesson an id, unless it brings its own. Record a `lesson_seen` event for each sighting."""
    with store.transaction():
        number = store.db.execute("SELECT coalesce(max(number), 0) + 1 FROM lessons").fetchone()[0]
        while get(store, str(number)):
            number += 1
        lesson.id = lesson.id or str(number)
        lesson.created_at = lesson.created_at or clock.stamp()
        sql = f"INSERT INTO lessons (number, {', '.join(_COLUMNS)}) VALUES (:number, :{', :'.join(_COLUMNS)})"
        store.db.execute(sql, {**_row(lesson), "number": number})
    return lesson


def update(store: Store, lesson: Lesson) -> None:
    store.db.execute(f"UPDATE lessons SET {', '.join(f'{n} = :{n}' for n in _COLUMNS)} WHERE id = :id", _row(lesson))


def get(store: Store, name: str) -> Lesson | None:
    row = store.db.execute(f"{_SELECT} WHERE id = ?", (name,)).fetchone()
    return _lesson(row) if row else None


def list_all(store: Store, *statuses: str) -> list[Lesson]:
    """Lists the lessons with a status, or all, oldest first."""
    where = "WHERE status IN (SELECT value FROM json_each(:statuses))" if statuses else ""
    rows = store.db.execute(f"{_SELECT} {where} ORDER BY number", {"statuses": json.dumps(statuses)})
    return [_lesson(row) for row in rows]


def titles(store: Store) -> dict[str, str]:
    return {row[0]: row[1] for row in store.db.execute("SELECT id, title FROM lessons ORDER BY number")}


def _row(lesson: Lesson) -> dict[str, Any]:
    row = asdict(lesson)
    row |= redact_all({name: row[name] for name in ("title", "category", "evidence", "tags", "feature", "source")})
    return row | {"tags": json.dumps(row["tags"]), "draft": json.dumps(row["draft"])}


def _lesson(row: sqlite3.Row) -> Lesson:
    return Lesson(**{**row, "tags": json.loads(row["tags"]), "draft": json.loads(row["draft"])})
