"""Known fixes for errors."""

from dataclasses import dataclass
from typing import Any

from hardwon.db.database import Store


@dataclass
class Fix:
    signature: str
    failed: str
    fixed: str


def add(store: Store, fix: dict[str, Any]) -> bool:
    """Stores a fix, once for each error and conversation. The texts must be redacted already."""
    sql = "INSERT OR IGNORE INTO fixes VALUES (:signature, :conversation, :at, :failed, :fixed, 0)"
    return bool(store.db.execute(sql, fix).rowcount)


def best(store: Store, signature: str) -> Fix | None:
    """The one that worked most often, then the latest."""
    sql = """SELECT signature, failed, fixed, max(at) AS latest FROM fixes WHERE signature = ?
        GROUP BY fixed ORDER BY count(*) DESC, latest DESC LIMIT 1"""
    row = store.db.execute(sql, (signature,)).fetchone()
    return Fix(*row[:3]) if row else None
