"""When the matter of each proposal came up, and the conversations to count that against."""

import json
from collections.abc import Iterable

from hardwon.db.database import Store

_READ = """SELECT (SELECT json_array(count(*), max(id)) FROM messages WHERE place >= 0), (SELECT max(id) FROM calls),
    (SELECT count(*) FROM calls WHERE error != '' AND error != '[forgotten]'), (SELECT count(*) FROM forgotten)"""
_DECIDED = """SELECT (SELECT max(id) FROM proposals), count(*) FROM items
    WHERE status IN ('settled', 'dismissed') OR kind = 'correction'"""


def stamp(store: Store) -> list[list[object]]:
    """Returns values for what was read and for what was decided. When one changes, repeats are looked for again."""
    return [list(store.db.execute(sql).fetchone()) for sql in (_READ, _DECIDED)]


def has_enough(store: Store) -> bool:
    """Whether three conversations have a message or a failure."""
    sql = """SELECT count(*) FROM (SELECT conversation FROM messages
        UNION SELECT conversation FROM calls WHERE error != '' LIMIT 3)"""
    return bool(store.db.execute(sql).fetchone()[0] == 3)


def add(store: Store, found: Iterable[tuple[int, str, str]]) -> None:
    """Stores repeats, each as its proposal's id, its conversation and its time."""
    store.db.executemany("INSERT OR IGNORE INTO repeats VALUES (?, ?, ?)", found)
    store.db.execute("DELETE FROM repeats WHERE proposal NOT IN (SELECT id FROM proposals)")


def of_proposals(store: Store, ids: list[int]) -> list[tuple[str, str]]:
    sql = "SELECT conversation, at FROM repeats WHERE proposal IN (SELECT value FROM json_each(?))"
    return [tuple(row) for row in store.db.execute(sql, (json.dumps(ids),))]


def conversations(store: Store, by_calls: bool = False) -> dict[str, tuple[str, str]]:
    """Returns the first and last time of each conversation whose messages were read, or that has calls."""
    rows = "calls" if by_calls else "messages WHERE place >= 0"
    sql = f"SELECT conversation, min(at), max(at) FROM {rows} GROUP BY conversation"
    return {name: (first, last) for name, first, last in store.db.execute(sql)}
