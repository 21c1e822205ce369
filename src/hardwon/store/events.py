"""Stores and queries events, a rule's firings, and the firings that a person marked wrong."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from hardwon.base.event import FIRINGS, Event
from hardwon.guard.secrets import redact_json
from hardwon.store.database import Store

_COLUMNS = [name for name in vars(Event("", at="-")) if name not in ("id", "key")]
_INSERT = f"INSERT INTO events ({', '.join(_COLUMNS)}) VALUES ({', '.join(':' + name for name in _COLUMNS)})"
# One arm a type, so that SQLite merges their indexes and stops at the limit.
_FIRINGS = " UNION ALL ".join(
    f"SELECT at, id FROM events WHERE target != '' AND target = :target AND type = '{kind}'" for kind in FIRINGS
)
_ENDS_A_SAVE = "('override', 'warning', 'violation', 'wrong')"


def add(store: Store, event: Event, copy: str = "") -> int | None:
    """Stores an event and returns its id, or None if it is a duplicate.

    It is a duplicate if its key, or its `copy` key from a forked transcript, was seen before.
    """
    row = {name: redact_json(getattr(event, name)) for name in _COLUMNS if name not in ("target", "conversation")}
    row |= {"target": event.target, "conversation": event.conversation}
    row |= {"tags": json.dumps(list(dict.fromkeys(row["tags"]))), "data": json.dumps(row["data"])}
    with store.transaction():
        return store.db.execute(_INSERT, row).lastrowid if mark_keys_seen(store, event.key, copy) else None


def link_to_rule_or_lesson(store: Store, event: Event, kind: str, target: str) -> bool:
    """Links an event to a rule or lesson, as a violation, precedent, validation or use.

    Returns False if that link already exists.
    """
    linked = Event(kind, at=event.at, target=target, feature=event.feature, source="link", data={"event": event.id})
    linked.key, linked.count = f"link {event.id} {kind} {target}", event.count
    return add(store, linked) is not None


def mark_keys_seen(store: Store, *keys: str) -> bool:
    """Returns whether none of these keys was seen before. It also marks them all as seen."""
    rows = [(hash_key(key),) for key in keys if key]
    return store.db.executemany("INSERT OR IGNORE INTO seen VALUES (?)", rows).rowcount == len(rows)


def hash_key(key: str) -> int:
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


def events_after(store: Store, number: int, types: Sequence[str]) -> Iterator[Event]:
    """Returns the events of these types that were stored after the one with this id, in order."""
    # The + keeps SQLite on the ids, which is the short way when little is new.
    sql = "SELECT * FROM events WHERE id > ? AND +type IN (SELECT value FROM json_each(?)) ORDER BY id"
    return map(from_row, store.db.execute(sql, (number, json.dumps(list(types)))))


def has_event_after(store: Store, number: int, kind: str) -> bool:
    """Returns whether an event of this type was stored after the given id. It is fast only for rare types."""
    sql = "SELECT 1 FROM events INDEXED BY events_by_type WHERE type = ? AND +id > ? ORDER BY at DESC LIMIT 1"
    return store.db.execute(sql, (kind, number)).fetchone() is not None


def last_id(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(max(id), 0) FROM events").fetchone()[0]
    return number


def from_row(row: sqlite3.Row) -> Event:
    return Event(**{**row, "tags": json.loads(row["tags"]), "data": json.loads(row["data"])})


class LinkableEvent(NamedTuple):
    """The parts of an event that are needed to link it to rules and lessons.

    `text` joins the tags, the start of the problem, and the solution.
    """

    id: int
    type: str
    category: str
    problem: str
    text: str


def events_in_range(store: Store, after: int, through: int, since: Mapping[str, str]) -> list[LinkableEvent]:
    """Returns the events in a range of ids. `since` maps each wanted type to the earliest time to include."""
    sql = f"""SELECT id, type, category, problem,
            coalesce((SELECT group_concat(value, ' ') FROM json_each(tags)), '')
                || ' ' || substr(problem, 1, 1000) || ' ' || solution
        FROM events WHERE id > ? AND id <= ? AND +at >= CASE +type {"WHEN ? THEN ? " * len(since)} END ORDER BY id"""
    return list(map(LinkableEvent._make, store.db.execute(sql, (after, through, *chain.from_iterable(since.items())))))


def first_id(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(min(id), 1) FROM events").fetchone()[0]
    return number


def nearest_event_texts(store: Store, at: str, types: Sequence[str], limit: int) -> Iterator[str]:
    """Yields the texts of the `limit` events of each type just before a time, and of those just after it."""
    for kind in types:
        for side in ("at >= ? ORDER BY at", "at < ? ORDER BY at DESC"):
            sql = f"SELECT problem || ' ' || solution FROM events WHERE type = ? AND {side} LIMIT ?"
            yield from (row[0] for row in store.db.execute(sql, (kind, at, limit)))


def last_event_id_before_creation(store: Store) -> dict[str, int]:
    """Maps each rule and lesson to the id of the last event that was stored before it was created."""
    return dict(store.db.execute("SELECT target, last_event FROM arrivals").fetchall())


def last_migrated_day(store: Store, target: str, kind: str) -> str:
    """Returns the last day already covered by a count imported from learning-loop, so that it is not counted twice."""
    sql = """SELECT coalesce(substr(max(at), 1, 10), '') FROM events
        WHERE target != '' AND target = ? AND type = ? AND source = 'learning-loop'"""
    day: str = store.db.execute(sql, (target, kind)).fetchone()[0]
    return day


def any_key_seen(store: Store, *keys: str) -> bool:
    """Returns whether an event with one of these keys was ever stored."""
    sql = "SELECT 1 FROM seen WHERE key IN (SELECT value FROM json_each(?))"
    return store.db.execute(sql, (json.dumps([hash_key(key) for key in keys]),)).fetchone() is not None


def conversations_fired_in(store: Store, target: str) -> set[str]:
    """Returns the conversations in which a rule has fired."""
    sql = """SELECT DISTINCT conversation FROM events
        WHERE target != '' AND target = ? AND type IN (SELECT value FROM json_each(?)) AND conversation != ''"""
    return {row[0] for row in store.db.execute(sql, (target, json.dumps(FIRINGS)))}


def earliest_call_time(store: Store, after: int) -> str | None:
    """Returns the earliest time among the calls that were stored after the given call id."""
    at: str | None = store.db.execute("SELECT min(at) FROM calls WHERE id > ?", (after,)).fetchone()[0]
    return at


def count_calls_since(store: Store, stored_at: str) -> int:
    number: int = store.db.execute("SELECT count(*) FROM calls WHERE stored_at >= ?", (stored_at,)).fetchone()[0]
    return number


def count_firings(store: Store, target: str) -> int:
    """Counts the firings that compaction has not yet archived."""
    number: int = store.db.execute(f"SELECT count(*) FROM ({_FIRINGS})", {"target": target}).fetchone()[0]
    return number


def firings(store: Store, target: str, offset: int, limit: int) -> list[Event]:
    """Returns a rule's firings, newest first."""
    page = f"{_FIRINGS} ORDER BY at DESC, id DESC LIMIT :limit OFFSET :offset"
    sql = f"SELECT * FROM events WHERE id IN (SELECT id FROM ({page})) ORDER BY at DESC, id DESC"
    return list(map(from_row, store.db.execute(sql, {"target": target, "limit": limit, "offset": offset})))


def wrong_firing_ids(store: Store, target: str) -> set[int]:
    """Returns the ids of a rule's firings that were marked as wrong."""
    sql = "SELECT json_extract(data, '$.event') FROM events WHERE target != '' AND target = ? AND type = 'wrong'"
    return {row[0] for row in store.db.execute(sql, (target,))}


def validated_days(store: Store, target: str) -> list[str]:
    sql = "SELECT DISTINCT day FROM daily_targets WHERE target = ? AND type IN ('validated', 'save') AND count > 0"
    return sorted(row[0] for row in store.db.execute(sql, (target,)))


def mark_wrong(store: Store, firing: Event) -> bool:
    """Marks a firing as wrong. Returns False if it was marked already."""
    mark = Event("wrong", target=firing.target, conversation=firing.conversation, problem=firing.problem)
    mark.source, mark.key, mark.data = "person", f"wrong {firing.id}", {"event": firing.id}
    return add(store, mark) is not None


def wrong_firing_marks(store: Store, target: str) -> list[Event]:
    """Returns the events that mark a rule's firings as wrong, newest first. `data["event"]` is the firing's id."""
    return latest(store, ["wrong"], target, -1)


def unmark_wrong(store: Store, mark: Event) -> None:
    values = vars(mark) | {"key": hash_key(f"wrong {mark.data['event']}")}
    same = "target != '' AND target = :target AND conversation = :conversation"
    for sql in (
        "DELETE FROM events WHERE id = :id",
        "DELETE FROM seen WHERE key = :key",
        "INSERT INTO tally VALUES (:at, :type, :category, :sentiment, :target, -:count, 0)",
        f"""INSERT OR IGNORE INTO saves SELECT target, conversation, at FROM events WHERE {same} AND type = 'stopped'
            AND id > (SELECT coalesce(max(id), 0) FROM events WHERE {same} AND type IN {_ENDS_A_SAVE})
            ORDER BY id LIMIT 1""",
    ):
        store.db.execute(sql, values)
