"""Recorded tool calls, over which a rule can be replayed."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hardwon.db import events
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.tool_call import FileChange, ToolCall

MAX_CALLS = 200_000
_UNQUOTED = "lower(replace(replace(replace(command, char(92), ''), char(39), ''), char(34), '') || cwd || changes)"
_INSERT = """INSERT INTO calls VALUES
    (NULL, :key, :at, :stored_at, :client, :conversation, :cwd, :branch, :command, :changes, :status, :error)"""


@dataclass
class RecordedCall:
    """A recorded call. Its folder and paths are relative to the workspace root, and `created` lists new files."""

    id: int
    at: str
    conversation: str
    branch: str
    status: str
    error: str
    action: ToolCall
    created: list[str]

    @property
    def ran(self) -> bool:
        return self.status not in ("denied", "rejected")


def add(store: Store, call: dict[str, Any], copy: str = "") -> bool:
    """`call` is as `capture.calls.entry` makes it. A later sight of the same call only fills in its result."""
    row = {**call, "key": events.digest(call["key"]), "stored_at": clock.stamp()}
    row["changes"] = json.dumps(call["changes"])
    if events.is_new(store, call["key"], copy):
        store.db.execute(_INSERT, row)
        return True
    if call["status"] != "unknown":
        unsettled = "status IN ('unknown', 'denied') OR :status = 'failed'"
        store.db.execute(f"UPDATE calls SET status = :status, error = :error WHERE key = :key AND ({unsettled})", row)
    return False


def count(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM calls").fetchone()[0]
    return number


def replay(store: Store, words: list[str] | None = None, latest: int | None = None) -> Iterator[RecordedCall]:
    """In order within each conversation. With `words`, only calls that hold one, in any letter case and quoting."""
    where = ""
    if words is not None:
        where = f"WHERE EXISTS (SELECT 1 FROM json_each(:words) WHERE instr({_UNQUOTED}, lower(value)))"
    source = "(SELECT * FROM calls ORDER BY id DESC LIMIT :latest)" if latest else "calls"
    sql = f"SELECT * FROM {source} {where} ORDER BY conversation, at, id"
    return map(_past, store.db.execute(sql, {"words": json.dumps(words), "latest": latest}))


def before(store: Store, conversation: str, at: str, limit: int = 8) -> list[RecordedCall]:
    """The calls that led up to a moment, newest first."""
    sql = "SELECT * FROM calls WHERE conversation = ? AND at <= ? ORDER BY at DESC, id DESC LIMIT ?"
    return [_past(row) for row in store.db.execute(sql, (conversation, at, limit))]


def after(store: Store, number: int) -> Iterator[RecordedCall]:
    """The commands stored after the call with this id, in order within each conversation."""
    sql = "SELECT * FROM calls WHERE id > ? AND command != '' ORDER BY +conversation, at, id"
    return map(_past, store.db.execute(sql, (number,)))


def expire(store: Store, stored_before: str) -> int:
    """Forgets old calls, and the oldest beyond MAX_CALLS. Their count stays in the roll-ups."""
    sql = "DELETE FROM calls WHERE stored_at < ? OR id IN (SELECT id FROM calls ORDER BY at DESC LIMIT -1 OFFSET ?)"
    return store.db.execute(sql, (stored_before, MAX_CALLS)).rowcount


def _past(row: sqlite3.Row) -> RecordedCall:
    stored = json.loads(row["changes"])
    changes = [FileChange(one["path"], one["kind"], one["after"], one["before"]) for one in stored]
    action = ToolCall(row["command"], changes, cwd="" if changes else row["cwd"])
    created = [one["path"] for one in stored if one["new"]]
    return RecordedCall(
        row["id"], row["at"], row["conversation"], row["branch"], row["status"], row["error"], action, created
    )
