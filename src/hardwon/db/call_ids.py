"""Questions about recorded calls by id, for results that are kept between runs."""

import json
from collections.abc import Iterable, Mapping

from hardwon.db.database import Store

_LISTED = "IN (SELECT value FROM json_each(?))"


def last(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(max(id), 0) FROM calls").fetchone()[0]
    return number


def key_of(store: Store, number: int) -> int:
    """Tells whether an id still names the same call, as it may not after a backup was restored. 0 if it is gone."""
    row = store.db.execute("SELECT key FROM calls WHERE id = ?", (number,)).fetchone()
    return row[0] if row else 0


def count_through(store: Store, number: int) -> int:
    sql = "SELECT (SELECT count(*) FROM calls) - (SELECT count(*) FROM calls WHERE id > ?)"
    count: int = store.db.execute(sql, (number,)).fetchone()[0]
    return count


def every(store: Store) -> set[int]:
    return {row[0] for row in store.db.execute("SELECT id FROM calls")}


def conversations_from(store: Store, number: int) -> list[tuple[str, int]]:
    """Those with a call of this id or later, each with its last id. The one that ended first leads."""
    sql = "SELECT conversation, max(id) FROM calls WHERE id >= ? GROUP BY +conversation ORDER BY 2"
    return [tuple(row) for row in store.db.execute(sql, (number,))]


def of_conversations(store: Store, names: list[str]) -> set[int]:
    rows = store.db.execute(f"SELECT id FROM calls WHERE conversation {_LISTED}", (json.dumps(names),))
    return {row[0] for row in rows}


def count_by_day(store: Store, ids: list[int], until: str, skipped: list[str]) -> list[tuple[str, int]]:
    """Counts, by day, those of these calls that ran by a time, outside the `skipped` conversations."""
    sql = f"""SELECT substr(at, 1, 10), count(*) FROM calls WHERE id {_LISTED} AND at <= ?
        AND status NOT IN ('denied', 'rejected') AND NOT conversation {_LISTED} GROUP BY 1"""
    return [tuple(row) for row in store.db.execute(sql, (json.dumps(ids), until, json.dumps(skipped)))]


def count_unopposed(store: Store, ids: Iterable[int], objections: Mapping[str, str]) -> int:
    """Returns how many of these calls ran with no objection after them. `objections` has its time by conversation."""
    sql = f"""SELECT count(*) FROM calls WHERE id {_LISTED} AND status NOT IN ('denied', 'rejected')
        AND (conversation, at) NOT IN (SELECT conversation, at FROM json_each(?) AS said
            JOIN calls ON conversation = said.key AND at <= said.value)"""
    count: int = store.db.execute(sql, (json.dumps(list(ids)), json.dumps(dict(objections)))).fetchone()[0]
    return count


def first_by_conversation(store: Store, ids: list[int]) -> dict[str, str]:
    """Returns the time of the earliest of these calls in each conversation."""
    sql = f"SELECT conversation, min(at) FROM calls WHERE id {_LISTED} GROUP BY +conversation"
    return dict(store.db.execute(sql, (json.dumps(ids),)).fetchall())


def count_conversations(store: Store, latest: int | None = None) -> int:
    """Counts the conversations that have calls, or one of the `latest` calls."""
    rows = "(SELECT conversation FROM calls ORDER BY id DESC LIMIT :latest)" if latest else "calls"
    count: int = store.db.execute(f"SELECT count(DISTINCT conversation) FROM {rows}", {"latest": latest}).fetchone()[0]
    return count


def count_of_kind(store: Store, kind: str, most: int) -> int:
    """Counts up to `most` calls that an entry of this kind looks at."""
    committing, writing = "command LIKE '%git%commit%'", "changes != '[]'"
    tests = {"command": "command != ''", "commit": committing, "message": committing, "reply": "0"}
    tests |= {"read": "command != '' OR details LIKE '%\"reads\"%'", "tool": "command = ''"}
    joined = "calls LEFT JOIN call_details ON call = id"
    sql = f"SELECT count(*) FROM (SELECT 1 FROM {joined} WHERE {tests.get(kind, writing)} LIMIT ?)"
    count: int = store.db.execute(sql, (most,)).fetchone()[0]
    return count
