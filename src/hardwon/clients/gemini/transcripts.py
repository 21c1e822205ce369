"""Reads Gemini CLI's transcripts.

Newer ones are JSON Lines that repeat a message as it changes; older ones are one JSON object.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import ToolCall, ToolResult
from hardwon.clients.gemini import read_result, to_tool_call
from hardwon.clients.health import client_config_folder, is_within_any
from hardwon.clients.payload import clip_output, content_text, object_field, object_list, parse_object, text_field
from hardwon.clients.transcript import (
    MAX_LINE_BYTES,
    Json,
    ReadProgress,
    SkippedLine,
    first_rows,
    parse_time,
    read_jsonl_events,
    read_jsonl_events_at,
)
from hardwon.clients.typed import text_typed_by_person

_REMEMBERED = 200


def find_transcripts(roots: list[Path]) -> list[Path]:
    hashes = {hashlib.sha256(bytes(path)).hexdigest() for root in roots for path in (root, root.resolve())}
    return sorted(
        path
        for path in client_config_folder("gemini").glob("tmp/*/chats/**/*.json*")
        if path.suffix in (".json", ".jsonl")
        and (is_within_any(_project_folder(path), roots) or not hashes.isdisjoint((*path.parts, _project_hash(path))))
    )


def recognises(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            opening = file.read(512).removeprefix(b"\xef\xbb\xbf").lstrip()
    except OSError:
        return False
    return opening.startswith(b"{") and b'"sessionId"' in opening and b'"projectHash"' in opening


def read_events(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    cwd = _project_folder(path)
    if path.suffix == ".json":
        return _read_single_json_file(path, bookmark, cwd)
    return read_jsonl_events(path, bookmark, lambda row, memory: _events_of_row(row, memory, cwd))


def read_events_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    if path.suffix == ".json":
        return (
            one for one in _read_single_json_file(path, {}, "") if isinstance(one, HookEvent) and one.place in places
        )
    return read_jsonl_events_at(path, places, lambda row, memory: _events_of_row(row, memory, ""))


def _project_hash(path: Path) -> str:
    row = next(first_rows(path), {}) if path.suffix == ".jsonl" else {}
    return text_field(row, "projectHash")


def _project_folder(path: Path) -> str:
    for folder in path.parents[1:3]:
        try:
            return (folder / ".project_root").read_text(encoding="utf-8-sig").strip()
        except (OSError, ValueError):
            continue
    return ""


def _read_single_json_file(path: Path, bookmark: Json, cwd: str) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_LINE_BYTES + 1)
    except OSError as error:
        yield SkippedLine(0, f"cannot be read: {error.strerror}")
        return
    if len(source) > MAX_LINE_BYTES:
        yield SkippedLine(1, f"longer than {MAX_LINE_BYTES >> 20} MB")
    elif record := parse_object(source.decode("utf-8-sig", "replace")):
        memory: Json = {}
        events = [
            event for row in (record, *object_list(record, "messages")) for event in _events_of_row(row, memory, cwd)
        ]
        for place, event in enumerate(events):
            event.place = place
        done = bookmark.get("done", 0) if bookmark.get("conversation") == memory.get("conversation") else 0
        yield from events[done if done <= len(events) else 0 :]
        bookmark.update(conversation=memory.get("conversation"), done=len(events))
    else:
        yield SkippedLine(1, "not valid JSON")
    yield ReadProgress(len(source))


def _events_of_row(row: Json, memory: Json, cwd: str) -> Iterator[HookEvent]:
    if "projectHash" in row:
        memory.update(conversation=text_field(row, "sessionId"), subagent=row.get("kind") == "subagent")
    elif row.get("type") == "user" and not memory.get("subagent"):
        words = text_typed_by_person(content_text(row, "displayContent") or content_text(row, "content"))
        if words and _mark_seen_if_new(text_field(row, "id"), memory):
            event = _make_event("prompt", row, memory, cwd)
            event.text = words
            yield event
    for step in object_list(row, "toolCalls"):
        if step.get("status") in ("success", "error", "cancelled") and _mark_seen_if_new(
            text_field(step, "id"), memory
        ):
            event = _make_event("after", row | step, memory, cwd)
            event.action = to_tool_call(text_field(step, "name"), object_field(step, "args"), cwd)
            event.result = _read_result(step, event.action)
            yield event


def _mark_seen_if_new(id: str, memory: Json) -> bool:
    seen = memory.setdefault("seen", [])
    if id and id in seen:
        return False
    seen.append(id)
    del seen[:-_REMEMBERED]
    return True


def _read_result(step: Json, call: ToolCall) -> ToolResult:
    if step["status"] == "cancelled":
        return ToolResult("rejected")
    response = object_field(object_field(next(iter(object_list(step, "result")), {}), "functionResponse"), "response")
    error = text_field(response, "error")
    if error.startswith(("Tool execution blocked", "Tool execution denied")):
        return ToolResult("denied", clip_output(error))
    return read_result(
        call, text_field(response, "output") or error, error or ("failed" if step["status"] == "error" else "")
    )


def _make_event(kind: str, row: Json, memory: Json, cwd: str) -> HookEvent:
    conversation = memory.get("conversation", "")
    subagent = conversation if memory.get("subagent") else ""
    at = parse_time(text_field(row, "timestamp"))
    return HookEvent(kind, "gemini", conversation, cwd=cwd, subagent=subagent, at=at, id=text_field(row, "id"))
