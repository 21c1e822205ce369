"""Events in the database."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence

from hardwon.db.database import Store
from hardwon.model.event import Event
from hardwon.model.redaction import redact_all

_COLUMNS = [name for name in vars(Event("", at="-")) if name not in ("id", "key")]
_INSERT = f"INSERT INTO events ({', '.join(_COLUMNS)}) VALUES ({', '.join(':' + name for name in _COLUMNS)})"


def add(store: Store, event: Event, copy: str = "") -> int | None:
    """The new event's id, or None if its key, or the key `copy` that a forked transcript shares, was seen before."""
    row = {name: redact_all(getattr(event, name)) for name in _COLUMNS if name not in ("target", "conversation")}
    row |= {"target": event.target, "conversation": event.conversation}
    row |= {"tags": json.dumps(list(dict.fromkeys(row["tags"]))), "data": json.dumps(row["data"])}
    with store.transaction():
        return store.db.execute(_INSERT, row).lastrowid if is_new(store, event.key, copy) else None


def link(store: Store, event: Event, kind: str, target: str) -> bool:
    """Records, once, what an event means for a rule or lesson: a violation, a precedent, a validation, a use."""
    linked = Event(kind, at=event.at, target=target, feature=event.feature, source="link", data={"event": event.id})
    linked.key, linked.count = f"link {event.id} {kind} {target}", event.count
    return add(store, linked) is not None


def is_new(store: Store, *keys: str) -> bool:
    """Whether none of these keys was seen before. It also marks them all as seen."""
    rows = [(digest(key),) for key in keys if key]
    return store.db.executemany("INSERT OR IGNORE INTO seen VALUES (?)", rows).rowcount == len(rows)


def digest(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True)


def get(store: Store, number: int) -> Event | None:
    row = store.db.execute("SELECT * FROM events WHERE id = ?", (min(number, 2**62),)).fetchone()
    return from_row(row) if row else None


def latest(store: Store, types: Sequence[str] = (), target: str = "", limit: int = 50) -> list[Event]:
    """Returns the latest events, newest first. A limit of -1 means no limit."""
    if not types:
        where, order = ("WHERE target != '' AND target = :target", "at DESC, id") if target else ("", "id")
        sql = f"SELECT * FROM events {where} ORDER BY {order} DESC LIMIT :limit"
        return [from_row(row) for row in store.db.execute(sql, {"target": target, "limit": limit})]
    # One query a type, so that each walks its index and stops at the limit.
    where = "type = :type" + (" AND target != '' AND target = :target" if target else "")
    sql = f"SELECT * FROM events WHERE {where} ORDER BY at DESC, id DESC LIMIT :limit"
    rows = [row for one in types for row in store.db.execute(sql, {"type": one, "target": target, "limit": limit})]
    rows.sort(key=lambda row: (row["at"], row["id"]), reverse=True)
    return [from_row(row) for row in (rows if limit < 0 else rows[:limit])]


def after(store: Store, number: int, types: Sequence[str]) -> Iterator[Event]:
    """The events of these types that were stored after the one with this id, in order."""
    # The + keeps SQLite on the ids, which is the short way when little is new.
    sql = "SELECT * FROM events WHERE id > ? AND +type IN (SELECT value FROM json_each(?)) ORDER BY id"
    return map(from_row, store.db.execute(sql, (number, json.dumps(list(types)))))


def has_newer(store: Store, number: int, kind: str) -> bool:
    """Whether an event of a rare type was stored after the one with this id."""
    sql = "SELECT 1 FROM events INDEXED BY events_by_type WHERE type = ? AND +id > ? ORDER BY at DESC LIMIT 1"
    return store.db.execute(sql, (kind, number)).fetchone() is not None


def last_id(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(max(id), 0) FROM events").fetchone()[0]
    return number


def from_row(row: sqlite3.Row) -> Event:
    return Event(**{**row, "tags": json.loads(row["tags"]), "data": json.loads(row["data"])})
