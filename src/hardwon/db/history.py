"""The append-only history of rules, lessons, brains and features. The database refuses any other change to it."""

import json
from typing import Any

from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.redaction import redact, redact_all


def begin(store: Store, target: str, event_type: str, reason: str = "", feature: str = "", **data: Any) -> int:
    """Closes the target's open entry and opens the next. Returns the new entry's id."""
    close(store, target, "superseded")
    return add(store, target, event_type, reason, feature, data)


def add(
    store: Store,
    target: str,
    event_type: str,
    reason: str = "",
    feature: str = "",
    data: dict[str, Any] | None = None,
    start_at: str = "",
    end_at: str | None = None,
    state: str = "",
) -> int:
    state = state or ("complete" if end_at else "open")
    row = (target, event_type, start_at or clock.stamp(), end_at, state, redact(reason), feature)
    sql = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    return store.db.execute(sql, (*row, json.dumps(redact_all(data or {})))).lastrowid or 0


def close(store: Store, target: str, state: str) -> None:
    # An entry never ends before it starts, even if the clock has jumped back.
    sql = "UPDATE history SET end_at = max(start_at, ?), state = ? WHERE target = ? AND end_at IS NULL"
    store.db.execute(sql, (clock.stamp(), state, target))


def entries(store: Store, *targets: str) -> list[dict[str, Any]]:
    """Returns the history of a target, or of all, oldest first."""
    where = "WHERE target IN (SELECT value FROM json_each(:targets))" if targets else ""
    rows = store.db.execute(f"SELECT * FROM history {where} ORDER BY id", {"targets": json.dumps(targets)})
    return [{**row, "data": json.loads(row["data"])} for row in rows]
