"""Stores the append-only history of rules, lessons, brains and features, and the notices shown to the person."""

import json
from typing import Any

from hardwon.base import clock
from hardwon.guard.secrets import redact, redact_json
from hardwon.store.database import Store


def start_new_entry(
    store: Store, target: str, event_type: str, reason: str = "", feature: str = "", **data: Any
) -> int:
    """Adds a new history entry for a target, closing its current one. Returns the new entry's id."""
    end_current_entry(store, target, "superseded")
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
    row = (target, event_type, start_at or clock.iso_timestamp(), end_at, state, redact(reason), feature)
    sql = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    return store.db.execute(sql, (*row, json.dumps(redact_json(data or {})))).lastrowid or 0


def end_current_entry(store: Store, target: str, state: str) -> None:
    # An entry never ends before it starts, even if the clock has jumped back.
    sql = "UPDATE history SET end_at = max(start_at, ?), state = ? WHERE target = ? AND end_at IS NULL"
    store.db.execute(sql, (clock.iso_timestamp(), state, target))


def entries(store: Store, *targets: str) -> list[dict[str, Any]]:
    """Returns the history of a target, or of all, oldest first."""
    where = "WHERE target IN (SELECT value FROM json_each(:targets))" if targets else ""
    rows = store.db.execute(f"SELECT * FROM history {where} ORDER BY id", {"targets": json.dumps(targets)})
    return [{**row, "data": json.loads(row["data"])} for row in rows]


def add_notice(store: Store, level: str, topic: str, message: str) -> None:
    """Stores a notice for the person. It is shown at once in a terminal, or else at the next start."""
    message = redact(message)
    if store.announce:
        store.announce(level, f"{topic}: {message}")
    row = (clock.iso_timestamp(), level, redact(topic), message, store.announce is not None)
    store.db.execute("INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?)", row)


def take_unshown_notices(store: Store) -> list[str]:
    sql = "SELECT message FROM notices WHERE NOT shown ORDER BY id"
    if not store.db.execute(sql).fetchone():
        return []
    with store.transaction():
        messages = [row[0] for row in store.db.execute(sql)]
        store.db.execute("UPDATE notices SET shown = 1 WHERE NOT shown")
    return list(dict.fromkeys(messages))


def latest_notices(store: Store, limit: int = 50) -> list[dict[str, str]]:
    sql = "SELECT at, level, topic, message FROM notices ORDER BY id DESC LIMIT ?"
    return [dict(row) for row in store.db.execute(sql, (limit,))]
