"""Remembers which messages were forgotten, so that reading their transcripts again does not bring them back."""

import sqlite3
from collections.abc import Callable
from typing import Any

from hardwon.db import event_archive, events, marks
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.event import message_key

GONE = "[forgotten]"
_EARLIER = "forgotten before format 3"
_SAME_TIME = 2  # seconds between the hook's time for a message and the transcript's


def add(db: sqlite3.Connection, text: str) -> None:
    db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (_digest(text),))


def test(store: Store) -> Callable[[dict[str, Any]], bool] | None:
    """Returns a test of whether a quoted message was forgotten, or None if none ever was."""
    digests = {row[0] for row in store.db.execute("SELECT digest FROM forgotten")}
    earlier = _earlier(store)

    def is_forgotten(quote: dict[str, Any]) -> bool:
        if _digest(quote["text"]) in digests:
            return True
        times = earlier.get(quote["conversation"], [])
        is_near = any(abs(clock.seconds(at) - clock.seconds(quote["at"])) < _SAME_TIME for at in times)
        return is_near or (bool(times) and _lost_its_event(store, quote))

    return is_forgotten if digests or earlier else None


def _earlier(store: Store) -> dict[str, list[str]]:
    """Returns the times, by conversation, of the messages that were forgotten with no digest of their text."""
    found: dict[str, list[str]] | None = marks.get(store, _EARLIER)
    if found is None:
        sql = "SELECT conversation, at FROM events WHERE type IN ('correction', 'feedback') AND problem = ?"
        rows = store.db.execute(sql, (GONE,)).fetchall()
        archived = (one for one in event_archive.newest_first(store) if one.get("source") == "person")
        found = {}
        for name, at in [*rows, *((one["conversation"], one["at"]) for one in archived if not one.get("problem"))]:
            found.setdefault(name, []).append(at)
        if store.writable:
            marks.put(store, _EARLIER, found)
    return found


def _lost_its_event(store: Store, quote: dict[str, Any]) -> bool:
    sql = """SELECT 1 FROM seen WHERE key = :key AND NOT EXISTS (SELECT 1 FROM events
        WHERE type IN ('correction', 'feedback') AND conversation = :conversation AND problem = :text)"""
    key = events.digest(message_key(quote["conversation"], quote["text"]))
    return store.db.execute(sql, quote | {"key": key}).fetchone() is not None


def _digest(text: str) -> int:
    return events.digest(" ".join(text.split()))
