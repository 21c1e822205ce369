"""Recorded tool calls, over which a rule can be replayed."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from hardwon.db import events
from hardwon.db.database import Store
from hardwon.model import clock, quick_json
from hardwon.model.tool_call import FileChange, ToolCall

MAX_CALLS = 200_000
_SELECT = "SELECT * FROM calls LEFT JOIN call_details ON call = id"
_SETTLE = """UPDATE calls SET status = :status, error = :error, causes = :causes WHERE key = :key
    AND (status IN ('unknown', 'denied') OR :status = 'failed') AND instr(command || error, '[forgotten]') = 0"""
_FACTS = itemgetter("client", "conversation", "cwd", "branch", "command")


@dataclass
class RecordedCall:
    """A recorded call. Its folder and paths are relative to the workspace root, and `created` lists new files.

    `files` is what was kept of each file that it changes. With `is_resolved`, the hook looked at them before the call
    ran; with `has_more`, there were too many to keep.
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
    """Returns how many were new. Entries come from `capture.calls`. Adding a call again only fills in its result."""
    rows, details, results, now = [], [], [], clock.stamp()
    are_new = [events.is_new(store, entry["call"]["key"], entry.get("copy", "")) for entry in entries]
    for entry, is_new in zip(entries, are_new, strict=True):
        call = entry["call"]
        key, causes = events.digest(call["key"]), quick_json.dumps(call["causes"]) if "causes" in call else None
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


def replay(store: Store, latest: int | None = None) -> Iterator[RecordedCall]:
    """Yields all the calls, or so many of the `latest`, in order within each conversation."""
    where = "WHERE id IN (SELECT id FROM calls ORDER BY id DESC LIMIT :latest)" if latest else ""
    return map(_past, store.db.execute(f"{_SELECT} {where} ORDER BY conversation, at, id", {"latest": latest}))


def of_conversation(store: Store, conversation: str) -> Iterator[RecordedCall]:
    return map(_past, store.db.execute(f"{_SELECT} WHERE conversation = ? ORDER BY at, id", (conversation,)))


def get_many(store: Store, ids: list[int]) -> list[RecordedCall]:
    sql = f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))"
    return [_past(row) for row in store.db.execute(sql, (json.dumps(ids),))]


def before(store: Store, conversation: str, at: str, limit: int = 8, only_acts: bool = True) -> list[RecordedCall]:
    """The calls that led up to a moment, newest first. With `only_acts`, those that run a command or change a file."""
    acts = "AND (command != '' OR changes != '[]')" * only_acts
    sql = f"{_SELECT} WHERE conversation = ? AND at <= ? {acts} ORDER BY at DESC, id DESC LIMIT ?"
    return [_past(row) for row in store.db.execute(sql, (conversation, at, limit))]


def after(store: Store, number: int) -> Iterator[RecordedCall]:
    """The commands stored after the call with this id, in order within each conversation."""
    sql = f"{_SELECT} WHERE id > ? AND command != '' ORDER BY +conversation, at, id"
    return map(_past, store.db.execute(sql, (number,)))


def failed(store: Store) -> Iterator[tuple[RecordedCall, list[str] | None]]:
    """Yields each call that met an error, oldest first, with the lines that name it if those were kept."""
    for row in store.db.execute(f"{_SELECT} WHERE error != '' AND error != '[forgotten]' ORDER BY +at, id"):
        yield _past(row), json.loads(row["causes"]) if row["causes"] else None


def following(store: Store, call: RecordedCall, limit: int) -> list[RecordedCall]:
    sql = f"{_SELECT} WHERE conversation = ? AND (at, id) > (?, ?) ORDER BY at, id LIMIT ?"
    return [_past(row) for row in store.db.execute(sql, (call.conversation, call.at, call.id, limit))]


def succeeded_with(store: Store, word: str) -> Iterator[RecordedCall]:
    """Yields the successful calls whose command or details hold this word."""
    sql = f"{_SELECT} WHERE status = 'ok' AND (instr(command, ?1) OR instr(details, ?1))"
    return map(_past, store.db.execute(sql, (word,)))


def acts(store: Store, conversation: str) -> Iterator[tuple[str, int, str, str, str]]:
    """Yields the time, id, command, changed paths and first tool name of each call that ran, in order."""
    sql = """SELECT at, id, substr(command, 1, 300),
        iif(changes = '[]', '', (SELECT group_concat(json_extract(value, '$.path'), char(10)) FROM json_each(changes))),
        coalesce(json_extract(details, '$.tools[0]'), '') FROM calls LEFT JOIN call_details ON call = id
        WHERE conversation = ? AND status NOT IN ('denied', 'rejected') ORDER BY at, id"""
    return iter(store.db.execute(sql, (conversation,)))


def expire(store: Store, stored_before: str) -> int:
    """Forgets old calls, and the oldest beyond MAX_CALLS. Their count stays in the roll-ups."""
    sql = "DELETE FROM calls WHERE stored_at < ? OR id IN (SELECT id FROM calls ORDER BY at DESC LIMIT -1 OFFSET ?)"
    return store.db.execute(sql, (stored_before, MAX_CALLS)).rowcount


def _past(row: sqlite3.Row) -> RecordedCall:
    stored = json.loads(row["changes"]) if row["changes"] != "[]" else []
    details = json.loads(row["details"]) if row["details"] else {}
    changes = [FileChange(one["path"], one["kind"], one["after"], one["before"]) for one in stored]
    reads, cwd = details.get("reads"), row["cwd"] if row["command"] else ""
    action = ToolCall(row["command"], changes, reads, cwd, tools=details.get("tools"), input=details.get("input"))
    files = stored + details.get("files", [])
    facts = (row["id"], row["at"], row["conversation"], row["branch"], row["status"], row["error"])
    kept = ("resolved" in details, "more" in details, "input" in details)
    return RecordedCall(*facts, action, [one["path"] for one in files if one["new"]], files, *kept)
