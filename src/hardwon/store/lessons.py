"""Stores and queries lessons: things learned that are not yet rules."""

import json
import sqlite3
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from hardwon.base import clock
from hardwon.guard.secrets import redact_json
from hardwon.store.database import Store

_COUNT = "coalesce((SELECT count FROM totals WHERE target = 'lesson:' || lessons.id AND type = 'lesson_{0}'), 0) AS {0}"
LESSON_TYPES = ("process", "quality", "domain", "preference")
_TOUCHED = """(feature = :feature COLLATE NOCASE OR 'lesson:' || id IN (
    SELECT target FROM events WHERE type IN ('lesson_seen', 'lesson_applied') AND feature = :feature COLLATE NOCASE))"""


@dataclass
class Lesson:
    """Something learned that may become a rule.

    `status` is "active", "promoted" (to `rule`), "archived" or "merged". `draft` holds rule fields.

    `seen` and `applied` are derived from events. A lesson whose `source` is "failure" comes from tool output.
    """

    title: str
    type: str = "process"
    category: str = ""
    evidence: str = ""
    tags: list[str] = field(default_factory=list)
    feature: str = ""
    draft: dict[str, Any] = field(default_factory=dict)
    confidence: float = 0.9
    source: str = ""
    status: str = "active"
    rule: str = ""
    created_at: str = ""
    id: str = ""
    seen: int = 0
    applied: int = 0

    @property
    def target(self) -> str:
        return f"lesson:{self.id}"


_COLUMNS = [field.name for field in fields(Lesson) if field.name not in ("seen", "applied")]
_SELECT = f"SELECT {', '.join(_COLUMNS)}, {_COUNT.format('seen')}, {_COUNT.format('applied')} FROM lessons"


def add(store: Store, lesson: Lesson) -> Lesson:
    """Stores a lesson, giving it an id unless it has one. The caller records a `lesson_seen` event."""
    with store.transaction():
        number = store.db.execute("SELECT coalesce(max(number), 0) + 1 FROM lessons").fetchone()[0]
        while get(store, str(number)):
            number += 1
        lesson.id = lesson.id or str(number)
        lesson.created_at = lesson.created_at or clock.iso_timestamp()
        sql = f"INSERT INTO lessons (number, {', '.join(_COLUMNS)}) VALUES (:number, :{', :'.join(_COLUMNS)})"
        store.db.execute(sql, {**_to_row(lesson), "number": number})
    return lesson


def update(store: Store, lesson: Lesson) -> None:
    store.db.execute(f"UPDATE lessons SET {', '.join(f'{n} = :{n}' for n in _COLUMNS)} WHERE id = :id", _to_row(lesson))


def get(store: Store, name: str) -> Lesson | None:
    row = store.db.execute(f"{_SELECT} WHERE id = ?", (name,)).fetchone()
    return _from_row(row) if row else None


def list_all(store: Store, *statuses: str) -> list[Lesson]:
    """Lists the lessons with a status, or all, oldest first."""
    where = "WHERE status IN (SELECT value FROM json_each(:statuses))" if statuses else ""
    rows = store.db.execute(f"{_SELECT} {where} ORDER BY number", {"statuses": json.dumps(statuses)})
    return [_from_row(row) for row in rows]


def titles(store: Store) -> dict[str, str]:
    return {row[0]: row[1] for row in store.db.execute("SELECT id, title FROM lessons ORDER BY number")}


def _to_row(lesson: Lesson) -> dict[str, Any]:
    row = asdict(lesson)
    row |= redact_json({name: row[name] for name in ("title", "category", "evidence", "tags", "feature", "source")})
    return row | {"tags": json.dumps(row["tags"]), "draft": json.dumps(row["draft"])}


def _from_row(row: sqlite3.Row) -> Lesson:
    return Lesson(**{**row, "tags": json.loads(row["tags"]), "draft": json.loads(row["draft"])})


def ready_to_promote(store: Store, threshold: int, feature: str = "") -> list[str]:
    """Returns the ids of the active lessons that were seen or applied at least `threshold` times, the most first.

    With a feature, those that belong only to other features are left out.
    """
    sql = f"""SELECT id FROM totals JOIN lessons ON id = substr(target, 8)
        WHERE target > 'lesson:' AND target < 'lesson;' AND totals.type IN ('lesson_seen', 'lesson_applied')
            AND count >= :threshold AND status = 'active' AND (:feature = '' OR feature IN ('', :branch) OR {_TOUCHED})
        GROUP BY number ORDER BY max(count) DESC, number"""
    values = {"threshold": min(threshold, 2**62), "feature": feature, "branch": store.workspace.branch}
    return [row[0] for row in store.db.execute(sql, values)]


def latest_lessons(store: Store, limit: int, feature: str = "") -> list[str]:
    """Returns the ids of the newest active or promoted lessons, optionally only those used in one feature."""
    sql = f"""SELECT id FROM lessons WHERE status IN ('active', 'promoted') AND (:feature = '' OR {_TOUCHED})
        ORDER BY number DESC LIMIT :limit"""
    return [row[0] for row in store.db.execute(sql, {"feature": feature, "limit": limit})]


def move_counts(store: Store, source: str, destination: str) -> None:
    """Moves one lesson's daily counts to another, so that the project's totals stay the same."""
    added = "count = count + excluded.count, tokens = tokens + excluded.tokens"
    for sql in (
        f"""INSERT INTO daily_targets SELECT :to, type, day, count, tokens FROM daily_targets WHERE target = :from
            ON CONFLICT DO UPDATE SET {added}""",
        f"""INSERT INTO totals SELECT :to, type, count, tokens, last_at FROM totals WHERE target = :from
            ON CONFLICT DO UPDATE SET {added}, last_at = max(last_at, excluded.last_at)""",
        "DELETE FROM daily_targets WHERE target = :from",
        "DELETE FROM totals WHERE target = :from",
        "UPDATE OR IGNORE saves SET target = :to WHERE target = :from",
        "UPDATE proposals SET target = :to WHERE target = :from AND target GLOB 'lesson:*'",
        "UPDATE lessons SET rule = substr(:to, 6) WHERE :from GLOB 'rule:*' AND rule = substr(:from, 6)",
    ):
        store.db.execute(sql, {"from": source, "to": destination})
