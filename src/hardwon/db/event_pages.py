"""Paged reads of events and calls for `track` and `extract`, with only the columns that they need."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from hardwon.db import events
from hardwon.db.database import Store
from hardwon.model.event import FIRINGS


class Entry(NamedTuple):
    """`text` is the tags, the start of the problem, and the solution."""

    id: int
    type: str
    category: str
    problem: str
    text: str


def page(store: Store, after: int, through: int, since: Mapping[str, str]) -> list[Entry]:
    """The events within a span of ids that are of one of these types, and no older than the time given for it."""
    sql = f"""SELECT id, type, category, problem,
            coalesce((SELECT group_concat(value, ' ') FROM json_each(tags)), '')
                || ' ' || substr(problem, 1, 1000) || ' ' || solution
        FROM events WHERE id > ? AND id <= ? AND +at >= CASE +type {"WHEN ? THEN ? " * len(since)} END ORDER BY id"""
    return list(map(Entry._make, store.db.execute(sql, (after, through, *chain.from_iterable(since.items())))))


def first_id(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(min(id), 1) FROM events").fetchone()[0]
    return number


def texts_around(store: Store, at: str, types: Sequence[str], limit: int) -> Iterator[str]:
    """Yields the texts of the `limit` nearest events of each type, on either side of a time."""
    for kind in types:
        for side in ("at >= ? ORDER BY at", "at < ? ORDER BY at DESC"):
            sql = f"SELECT problem || ' ' || solution FROM events WHERE type = ? AND {side} LIMIT ?"
            yield from (row[0] for row in store.db.execute(sql, (kind, at, limit)))


def arrivals(store: Store) -> dict[str, int]:
    """Returns, for each rule and lesson, the id of the last event stored before it."""
    return dict(store.db.execute("SELECT target, last_event FROM arrivals").fetchall())


def counted_through(store: Store, target: str, kind: str) -> str:
    """The last day that a total migrated from learning-loop already counts."""
    sql = """SELECT coalesce(substr(max(at), 1, 10), '') FROM events
        WHERE target != '' AND target = ? AND type = ? AND source = 'learning-loop'"""
    day: str = store.db.execute(sql, (target, kind)).fetchone()[0]
    return day


def is_known(store: Store, *keys: str) -> bool:
    """Whether an event with one of these keys was ever stored."""
    sql = "SELECT 1 FROM seen WHERE key IN (SELECT value FROM json_each(?))"
    return store.db.execute(sql, (json.dumps([events.digest(key) for key in keys]),)).fetchone() is not None


def fired_in(store: Store, target: str) -> set[str]:
    """The conversations in which a rule has fired."""
    sql = """SELECT DISTINCT conversation FROM events
        WHERE target != '' AND target = ? AND type IN (SELECT value FROM json_each(?)) AND conversation != ''"""
    return {row[0] for row in store.db.execute(sql, (target, json.dumps(FIRINGS)))}


def last_call(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(max(id), 0) FROM calls").fetchone()[0]
    return number


def earliest_call(store: Store, after: int) -> str | None:
    """Returns when the oldest of the calls stored after the one with this id was made."""
    at: str | None = store.db.execute("SELECT min(at) FROM calls WHERE id > ?", (after,)).fetchone()[0]
    return at


def calls_since(store: Store, stored_at: str) -> int:
    number: int = store.db.execute("SELECT count(*) FROM calls WHERE stored_at >= ?", (stored_at,)).fetchone()[0]
    return number
