"""Stores the location, but never the text, of each message that a person typed, and which ones were forgotten."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from hardwon.base import clock
from hardwon.base.event import message_dedup_key
from hardwon.store import calls, event_archive, events, marks
from hardwon.store.database import Store
from hardwon.store.items import Evidence

_LISTED = "IN (SELECT value FROM json_each(?))"
_INSERT = """INSERT INTO messages (key, conversation, at, last_call, client, transcript, place, checksum)
    VALUES (:key, :conversation, :at, :last_call, :client, :transcript, :place, :checksum)"""
# A fork holds copies of its parent's messages, which stay the parent's.
_MOVE = """UPDATE messages SET transcript = iif(conversation = :conversation, :transcript, transcript),
    place = iif(conversation = :conversation, :place, place) WHERE key = :key"""
_LOCATE = """UPDATE messages SET key = :key, transcript = :transcript, place = :place WHERE id = (
    SELECT min(id) FROM messages WHERE conversation = :conversation AND checksum = :checksum AND key IS NULL)"""
GONE = "[forgotten]"
_EARLIER = "forgotten before format 3"
_SAME_TIME = 2  # seconds between the hook's time for a message and the transcript's


@dataclass(slots=True)
class MessageLocation:
    """The position of a person's message in its transcript.

    `steps` is JSON for what the agent did next, or None until that has been computed.
    """

    id: int
    conversation: str
    at: str
    client: str
    transcript: str
    place: int
    checksum: int
    steps: str | None
    sent: int


def add(store: Store, message: dict[str, Any]) -> bool:
    """Stores a message's location, and returns whether it is new. A row that the hook stored is updated instead."""
    row = {"place": None} | message | {"key": events.hash_key(message["key"]) if "key" in message else None}
    if row["key"] and (store.db.execute(_MOVE, row).rowcount or store.db.execute(_LOCATE, row).rowcount):
        return False
    if message.get("if_seen"):
        return False
    store.db.execute(_INSERT, row | {"last_call": calls.last_id(store)})
    return True


def latest(store: Store, limit: int) -> list[MessageLocation]:
    """Returns the latest messages whose location is known, oldest first."""
    return _query_locations(store, "ORDER BY at DESC, id DESC LIMIT ?", limit)[::-1]


def get_many(store: Store, ids: list[int]) -> list[MessageLocation]:
    return _query_locations(store, f"AND id {_LISTED} ORDER BY at, id", json.dumps(ids))


def count(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM messages").fetchone()[0]
    return number


def turn_starts(store: Store, conversation: str) -> list[tuple[str, int, int]]:
    """Returns where each turn of a conversation starts, as (time, id of the previous call, message id)."""
    sql = "SELECT at, last_call, id FROM messages WHERE conversation = ? ORDER BY at, id"
    return [tuple(row) for row in store.db.execute(sql, (conversation,))]


def turn_grouping_version(store: Store) -> int:
    """Returns a counter that increases when stored calls are regrouped into turns, which invalidates cached replays."""
    return int(marks.get(store, "turns version", 0))


def bump_turn_grouping_version(store: Store) -> None:
    marks.put(store, "turns version", turn_grouping_version(store) + 1)


def conversations_with_unlocated_messages(store: Store) -> list[tuple[str, str, str]]:
    """Returns (client, conversation, transcript) for messages whose place in the transcript is not yet known."""
    sql = "SELECT DISTINCT client, conversation, transcript FROM messages WHERE place IS NULL"
    return [tuple(row) for row in store.db.execute(sql)]


def mark_not_in_transcript(store: Store, conversations: list[str]) -> None:
    """Stops looking for the messages of these conversations that have not been found in a transcript so far."""
    sql = f"UPDATE messages SET place = -1 WHERE place IS NULL AND conversation {_LISTED}"
    store.db.execute(sql, (json.dumps(conversations),))


def store_agent_steps(store: Store, steps: dict[int, str]) -> None:
    store.db.executemany("UPDATE messages SET steps = ? WHERE id = ?", [(one, number) for number, one in steps.items()])


def mark_sent_to_model(store: Store, ids: Iterable[int]) -> None:
    store.db.execute(f"UPDATE messages SET sent = 1 WHERE id {_LISTED}", (json.dumps(list(ids)),))


def _query_locations(store: Store, rest: str, value: object) -> list[MessageLocation]:
    sql = f"SELECT {', '.join(MessageLocation.__slots__)} FROM messages WHERE place >= 0 {rest}"
    return [MessageLocation(*row) for row in store.db.execute(sql, (value,))]


def record_forgotten_message(db: sqlite3.Connection, text: str) -> None:
    db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (_message_hash(text),))


def make_forgotten_filter(store: Store) -> Callable[[Evidence], bool] | None:
    """Returns a function that tests whether a message was erased by `forget`, or None if none ever was."""
    digests = {row[0] for row in store.db.execute("SELECT digest FROM forgotten")}
    earlier = _times_of_unhashed_forgotten_messages(store)

    def is_forgotten(quote: Evidence) -> bool:
        if _message_hash(quote["text"]) in digests:
            return True
        times = earlier.get(quote["conversation"], [])
        is_near = any(
            abs(clock.to_epoch_seconds(at) - clock.to_epoch_seconds(quote["at"])) < _SAME_TIME for at in times
        )
        return is_near or (bool(times) and _event_was_forgotten(store, quote))

    return is_forgotten if digests or earlier else None


def _times_of_unhashed_forgotten_messages(store: Store) -> dict[str, list[str]]:
    """Returns the times, by conversation, of the messages that were forgotten with no digest of their text."""
    found: dict[str, list[str]] | None = marks.get(store, _EARLIER)
    if found is None:
        sql = "SELECT conversation, at FROM events WHERE type IN ('correction', 'feedback') AND problem = ?"
        rows = store.db.execute(sql, (GONE,)).fetchall()
        archived = (one for one in event_archive.read_all_newest_first(store) if one.get("source") == "person")
        found = {}
        for name, at in [*rows, *((one["conversation"], one["at"]) for one in archived if not one.get("problem"))]:
            found.setdefault(name, []).append(at)
        if store.writable:
            marks.put(store, _EARLIER, found)
    return found


def _event_was_forgotten(store: Store, quote: Evidence) -> bool:
    sql = """SELECT 1 FROM seen WHERE key = :key AND NOT EXISTS (SELECT 1 FROM events
        WHERE type IN ('correction', 'feedback') AND conversation = :conversation AND problem = :text)"""
    key = events.hash_key(message_dedup_key(quote["conversation"], quote["text"]))
    return store.db.execute(sql, quote | {"key": key}).fetchone() is not None


def _message_hash(text: str) -> int:
    return events.hash_key(" ".join(text.split()))
