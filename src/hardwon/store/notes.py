"""Stores notes that an agent must not lose to a compaction. They are shown at every start until cleared."""

from typing import Any

from hardwon.base import clock
from hardwon.guard.secrets import redact
from hardwon.store.database import Store

KINDS = ("correction", "decision", "preference", "fact", "blocker")


def add(store: Store, kind: str, text: str, at: str = "") -> int:
    """Stores a note, and returns its id. Adding the same note again changes nothing."""
    text = redact(text)
    with store.transaction():
        sql = "SELECT id FROM notes WHERE kind = ? AND text = ? AND cleared_at = ''"
        if known := store.db.execute(sql, (kind, text)).fetchone():
            return int(known[0])
        row = (at or clock.iso_timestamp(), kind, text)
        return store.db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, '')", row).lastrowid or 0


def uncleared_notes(store: Store) -> list[dict[str, Any]]:
    return [dict(row) for row in store.db.execute("SELECT id, at, kind, text FROM notes WHERE cleared_at = ''")]


def clear(store: Store, number: int | None = None) -> int:
    """Clears one note, or all. Returns how many."""
    sql = "UPDATE notes SET cleared_at = :now WHERE cleared_at = '' AND (:id IS NULL OR id = :id)"
    return store.db.execute(sql, {"now": clock.iso_timestamp(), "id": number}).rowcount
