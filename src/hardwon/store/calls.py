"""Stores and queries recorded tool calls, for replaying rules, and the known fixes for their errors."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from hardwon.base import clock, quick_json
from hardwon.base.tool_call import FileChange, ToolCall
from hardwon.store import events
from hardwon.store.database import Store

MAX_CALLS = 200_000
_SELECT = "SELECT * FROM calls LEFT JOIN call_details ON call = id"
_SETTLE = """UPDATE calls SET status = :status, error = :error, causes = :causes WHERE key = :key
    AND (status IN ('unknown', 'denied') OR :status = 'failed') AND instr(command || error, '[forgotten]') = 0"""
_FACTS = itemgetter("client", "conversation", "cwd", "branch", "command")
_LISTED = "IN (SELECT value FROM json_each(?))"
_LATEST = f"""WHERE id IN (SELECT * FROM (SELECT id FROM calls ORDER BY id DESC LIMIT ?)
    UNION SELECT id FROM calls WHERE conversation {_LISTED})"""


@dataclass
class RecordedCall:
    """A recorded tool call. Its folder and paths are relative to the workspace root, and `created` lists new files.

    `files` is what was stored of each file that it changed. `is_resolved` is set if the hook read them before the call
    ran, and `has_more` if there were too many to store.
    """

    id: int
    at: str
    conversation: str
    branch: str
    status: str
    error: str
    action: ToolCall
    created: list[str]
    files: list[dict[str, Any]] = field(default_factory=list)
    is_resolved: bool = False
    has_more: bool = False
    has_input: bool = False

    @property
    def ran(self) -> bool:
        return self.status not in ("denied", "rejected")


def add(store: Store, entries: list[dict[str, Any]]) -> int:
    """Stores calls, and returns how many were new. Adding a call again only fills in its result."""
    rows, details, results, now = [], [], [], clock.iso_timestamp()
    are_new = [events.mark_keys_seen(store, entry["call"]["key"], entry.get("copy", "")) for entry in entries]
    for entry, is_new in zip(entries, are_new, strict=True):
        call = entry["call"]
        key, causes = events.hash_key(call["key"]), quick_json.dumps(call["causes"]) if "causes" in call else None
        result = (call["status"], call["error"], causes)
        if is_new:
            rows.append((key, call["at"], now, *_FACTS(call), quick_json.dumps(call["changes"]), *result))
            details += [(quick_json.dumps(call["details"]), key)] if call.get("details") else []
        elif call["status"] != "unknown":
            results.append(call | {"key": key, "causes": causes})
    store.db.executemany("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    store.db.executemany("INSERT INTO call_details SELECT id, ? FROM calls WHERE key = ?", details)
    store.db.executemany(_SETTLE, results)
    return len(rows)


def count(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM calls").fetchone()[0]
    return number


def calls_for_replay(
    store: Store, latest: int | None = None, conversations: Sequence[str] = ()
) -> Iterator[RecordedCall]:
    """Yields all the calls, or the `latest` and those of some conversations, in order within each conversation."""
    sql = f"{_SELECT} {_LATEST if latest else ''} ORDER BY conversation, at, id"
    return map(_from_row, store.db.execute(sql, (latest, json.dumps(conversations)) if latest else ()))


def count_calls_for_replay(store: Store, latest: int, conversations: Sequence[str] = ()) -> int:
    """Counts the calls that `calls_for_replay` yields."""
    number: int = store.db.execute(
        f"SELECT count(*) FROM calls {_LATEST}", (latest, json.dumps(conversations))
    ).fetchone()[0]
    return number


def of_conversation(store: Store, conversation: str) -> Iterator[RecordedCall]:
    return map(_from_row, store.db.execute(f"{_SELECT} WHERE conversation = ? ORDER BY at, id", (conversation,)))


def get_many(store: Store, ids: list[int]) -> list[RecordedCall]:
    sql = f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))"
    return [_from_row(row) for row in store.db.execute(sql, (json.dumps(ids),))]


def calls_before(
    store: Store, conversation: str, at: str, limit: int = 8, only_acts: bool = True
) -> list[RecordedCall]:
    """Returns a conversation's last calls before the time `at`, newest first.

    With `only_acts`, those that run a command or change a file.
    """
    acts = "AND (command != '' OR changes != '[]')" if only_acts else ""
    sql = f"{_SELECT} WHERE conversation = ? AND at <= ? {acts} ORDER BY at DESC, id DESC LIMIT ?"
    return [_from_row(row) for row in store.db.execute(sql, (conversation, at, limit))]


def failed_calls(store: Store) -> Iterator[tuple[RecordedCall, list[str] | None]]:
    """Yields each call that met an error, oldest first, with the lines that name it if those were kept."""
    for row in store.db.execute(f"{_SELECT} WHERE error != '' AND error != '[forgotten]' ORDER BY +at, id"):
        yield _from_row(row), json.loads(row["causes"]) if row["causes"] else None


def next_calls_in_conversation(store: Store, call: RecordedCall, limit: int) -> list[RecordedCall]:
    sql = f"{_SELECT} WHERE conversation = ? AND (at, id) > (?, ?) ORDER BY at, id LIMIT ?"
    return [_from_row(row) for row in store.db.execute(sql, (call.conversation, call.at, call.id, limit))]


def successful_calls_with_word(store: Store, word: str) -> Iterator[RecordedCall]:
    """Yields the successful calls whose command or details hold this word."""
    sql = f"{_SELECT} WHERE status = 'ok' AND (instr(command, ?1) OR instr(details, ?1))"
    return map(_from_row, store.db.execute(sql, (word,)))


def call_summaries(store: Store, conversation: str) -> Iterator[tuple[str, int, str, str, str]]:
    """Yields the time, id, command, changed paths and first tool name of each call that ran, in order."""
    sql = """SELECT at, id, substr(command, 1, 300),
        iif(changes = '[]', '', (SELECT group_concat(json_extract(value, '$.path'), char(10)) FROM json_each(changes))),
        coalesce(json_extract(details, '$.tools[0]'), '') FROM calls LEFT JOIN call_details ON call = id
        WHERE conversation = ? AND status NOT IN ('denied', 'rejected') ORDER BY at, id"""
    return iter(store.db.execute(sql, (conversation,)))


def expire(store: Store, stored_before: str) -> int:
    """Deletes old calls, and the oldest beyond MAX_CALLS. They stay counted in the daily totals."""
    sql = "DELETE FROM calls WHERE stored_at < ? OR id IN (SELECT id FROM calls ORDER BY at DESC LIMIT -1 OFFSET ?)"
    return store.db.execute(sql, (stored_before, MAX_CALLS)).rowcount


def _from_row(row: sqlite3.Row) -> RecordedCall:
    stored = json.loads(row["changes"]) if row["changes"] != "[]" else []
    details = json.loads(row["details"]) if row["details"] else {}
    changes = [FileChange(one["path"], one["kind"], one["after"], one["before"]) for one in stored]
    reads, cwd = details.get("reads"), row["cwd"] if row["command"] else ""
    action = ToolCall(row["command"], changes, reads, cwd, tools=details.get("tools"), input=details.get("input"))
    files = stored + details.get("files", [])
    facts = (row["id"], row["at"], row["conversation"], row["branch"], row["status"], row["error"])
    kept = ("resolved" in details, "more" in details, "input" in details)
    return RecordedCall(*facts, action, [one["path"] for one in files if one["new"]], files, *kept)


def latest_time(store: Store) -> str | None:
    """Returns the time of the last recorded call. If that call has expired, returns the end of its day."""
    expired = "SELECT max(day) || 'T23:59:59.999Z' FROM daily_types WHERE type = 'call'"
    at: str | None = store.db.execute(f"SELECT coalesce((SELECT max(at) FROM calls), ({expired}))").fetchone()[0]
    return at


def last_id(store: Store) -> int:
    number: int = store.db.execute("SELECT coalesce(max(id), 0) FROM calls").fetchone()[0]
    return number


def key_of(store: Store, number: int) -> int:
    """Returns the key of the call with this id, or 0 if it is gone. After a restore, an id may name another call."""
    row = store.db.execute("SELECT key FROM calls WHERE id = ?", (number,)).fetchone()
    return row[0] if row else 0


def count_up_to_id(store: Store, number: int) -> int:
    sql = "SELECT (SELECT count(*) FROM calls) - (SELECT count(*) FROM calls WHERE id > ?)"
    count: int = store.db.execute(sql, (number,)).fetchone()[0]
    return count


def all_ids(store: Store) -> set[int]:
    return {row[0] for row in store.db.execute("SELECT id FROM calls")}


def conversations_since_call(store: Store, number: int) -> list[tuple[str, int]]:
    """Returns the conversations that have a call with this id or a later one, in order of their last call."""
    sql = "SELECT conversation, max(id) FROM calls WHERE id >= ? GROUP BY +conversation ORDER BY 2"
    return [tuple(row) for row in store.db.execute(sql, (number,))]


def ids_in_conversations(store: Store, names: list[str]) -> set[int]:
    rows = store.db.execute(f"SELECT id FROM calls WHERE conversation {_LISTED}", (json.dumps(names),))
    return {row[0] for row in rows}


def count_by_day(store: Store, ids: list[int], until: str, skipped: list[str]) -> list[tuple[str, int]]:
    """Counts the given calls by day, leaving out refused ones, those after `until`, and `skipped` conversations."""
    sql = f"""SELECT substr(at, 1, 10), count(*) FROM calls WHERE id {_LISTED} AND at <= ?
        AND status NOT IN ('denied', 'rejected') AND NOT conversation {_LISTED} GROUP BY 1"""
    return [tuple(row) for row in store.db.execute(sql, (json.dumps(ids), until, json.dumps(skipped)))]


def count_without_objection(store: Store, ids: Iterable[int], objections: Mapping[str, str]) -> int:
    """Counts the given calls that the person did not object to. `objections` maps conversations to times."""
    sql = f"""SELECT count(*) FROM calls WHERE id {_LISTED} AND status NOT IN ('denied', 'rejected')
        AND (conversation, at) NOT IN (SELECT conversation, at FROM json_each(?) AS said
            JOIN calls ON conversation = said.key AND at <= said.value)"""
    count: int = store.db.execute(sql, (json.dumps(list(ids)), json.dumps(dict(objections)))).fetchone()[0]
    return count


def earliest_time_by_conversation(store: Store, ids: list[int]) -> dict[str, str]:
    """Returns the time of the earliest of these calls in each conversation."""
    sql = f"SELECT conversation, min(at) FROM calls WHERE id {_LISTED} GROUP BY +conversation"
    return dict(store.db.execute(sql, (json.dumps(ids),)).fetchall())


def count_conversations(store: Store, latest: int | None = None, conversations: Sequence[str] = ()) -> int:
    """Counts the conversations with recorded calls: all, or those of the `latest` calls plus `conversations`."""
    sql = f"SELECT count(DISTINCT conversation) FROM calls {_LATEST if latest else ''}"
    count: int = store.db.execute(sql, (latest, json.dumps(conversations)) if latest else ()).fetchone()[0]
    return count


def count_of_kind(store: Store, kind: str, most: int) -> int:
    """Counts the recorded calls that a match entry of this kind applies to, stopping at `most`."""
    committing, writing = "command LIKE '%git%commit%'", "changes != '[]'"
    tests = {"command": "command != ''", "commit": committing, "message": committing, "reply": "0"}
    tests |= {"read": "command != '' OR details LIKE '%\"reads\"%'", "tool": "command = ''"}
    joined = "calls LEFT JOIN call_details ON call = id"
    sql = f"SELECT count(*) FROM (SELECT 1 FROM {joined} WHERE {tests.get(kind, writing)} LIMIT ?)"
    count: int = store.db.execute(sql, (most,)).fetchone()[0]
    return count


@dataclass
class ErrorFix:
    signature: str
    failed: str
    fixed: str


def add_fix(store: Store, fix: dict[str, Any]) -> bool:
    """Stores a fix, once for each error and conversation. The texts must be redacted already."""
    sql = "INSERT OR IGNORE INTO fixes VALUES (:signature, :conversation, :at, :failed, :fixed, 0)"
    return bool(store.db.execute(sql, fix).rowcount)


def best_fix(store: Store, signature: str) -> ErrorFix | None:
    """Returns the fix for an error that worked most often, and among equals the latest."""
    sql = """SELECT signature, failed, fixed, max(at) AS latest FROM fixes WHERE signature = ?
        GROUP BY fixed ORDER BY count(*) DESC, latest DESC LIMIT 1"""
    row = store.db.execute(sql, (signature,)).fetchone()
    return ErrorFix(*row[:3]) if row else None
