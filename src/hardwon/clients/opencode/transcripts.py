"""Reads OpenCode's history, which is one SQLite file for all projects. Its tables of credentials are never read."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from hardwon.base.hook_event import HookEvent
from hardwon.clients.health import folder_from_env_or_home, is_within_any
from hardwon.clients.opencode import error_result, read_result, to_tool_call, user_text_from_parts
from hardwon.clients.payload import object_field, parse_object, text_field
from hardwon.clients.transcript import MAX_LINE_BYTES, PROGRESS_BYTES, Json, ReadProgress, SkippedLine
from hardwon.clients.typed import text_typed_by_person

_FEEDBACK = "with the following feedback: "
_SESSIONS = "SELECT id, parent_id, directory FROM session ORDER BY time_created, id"
# By the time of the last change, so that a call which was still running is met again once it ends.
_PARTS = """
    SELECT p.rowid, p.id, p.time_created, p.time_updated, length(p.data),
           CASE WHEN length(p.data) <= :limit THEN p.data END,
           CASE WHEN json_valid(m.data) THEN json_extract(m.data, '$.role') END
    FROM part p JOIN message m ON m.id = p.message_id
    WHERE p.session_id = :session AND (p.time_updated, p.id) > (:time, :id)
    ORDER BY p.time_updated, p.id
"""
_PARTS_AT = "SELECT rowid, data FROM part WHERE rowid IN (SELECT value FROM json_each(?)) AND length(data) <= ?"


def find_transcripts(roots: list[Path]) -> list[Path]:
    databases = sorted((folder_from_env_or_home("XDG_DATA_HOME", ".local/share") / "opencode").glob("opencode*.db"))
    return [path for path in databases if any(is_within_any(str(row[2]), roots) for row in _list_sessions(path) or ())]


def recognises(path: Path) -> bool:
    return _list_sessions(path) is not None


def read_events(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    done = reported = 0
    try:
        with closing(_open_database(path)) as database:
            for session, parent, folder in database.execute(_SESSIONS).fetchall():
                if roots and not is_within_any(str(folder), roots):
                    continue
                time, id = bookmark.get(session, (0, ""))
                wanted = {"session": session, "time": time, "id": id, "limit": MAX_LINE_BYTES}
                for row, id, created, updated, size, data, role in database.execute(_PARTS, wanted):
                    if part := parse_object(data if isinstance(data, str) else ""):
                        for event in _events_of_part(part, str(folder), by_person=role == "user" and not parent):
                            event.conversation, event.subagent = parent or session, session if parent else ""
                            event.at, event.id = created / 1000 if isinstance(created, int) else None, id
                            event.place = row
                            yield event
                    else:
                        yield SkippedLine(row, f"part {id} is not a JSON object of at most {MAX_LINE_BYTES >> 20} MB")
                    bookmark[session], done = [updated, id], done + (size or 0)
                    if done - reported >= PROGRESS_BYTES:
                        yield ReadProgress(reported := done)
        yield ReadProgress(path.stat().st_size)
    except (sqlite3.Error, OSError) as error:
        yield SkippedLine(0, f"cannot be read: {error}")


def read_events_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    with suppress(sqlite3.Error, OSError), closing(_open_database(path)) as database:
        for row, data in database.execute(_PARTS_AT, (json.dumps(list(places)), MAX_LINE_BYTES)):
            for event in _events_of_part(parse_object(str(data)), "", by_person=True):
                event.place = row
                yield event


def _open_database(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def _list_sessions(path: Path) -> list[tuple[str, str | None, str]] | None:
    try:
        with closing(_open_database(path)) as database:
            database.execute("SELECT message_id FROM part LIMIT 0")
            return database.execute(_SESSIONS).fetchall()
    except sqlite3.Error:
        return None


def _events_of_part(part: Json, folder: str, *, by_person: bool) -> Iterator[HookEvent]:
    state, words = object_field(part, "state"), user_text_from_parts([part]) if by_person else ""
    if part.get("type") == "tool" and state.get("status") in ("completed", "error"):
        call = to_tool_call(text_field(part, "tool"), object_field(state, "input"), folder, text_field(part, "callID"))
        result = (
            read_result(call, state) if state["status"] == "completed" else error_result(text_field(state, "error"))
        )
        yield HookEvent("after", "opencode", "", cwd=folder, action=call, result=result)
        words = (
            text_typed_by_person(text_field(state, "error").partition(_FEEDBACK)[2])
            if result.status == "rejected"
            else ""
        )
    if words:
        yield HookEvent("prompt", "opencode", "", cwd=folder, text=words)
