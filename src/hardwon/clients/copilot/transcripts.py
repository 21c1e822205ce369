"""Reads Copilot CLI's transcripts: a log of events for each conversation, its subagents included."""

from collections.abc import Iterator
from pathlib import Path

from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import ToolCall, ToolResult
from hardwon.clients.copilot import read_result, to_tool_call
from hardwon.clients.health import client_config_folder, is_within_any
from hardwon.clients.payload import clip_output, object_field, text_field
from hardwon.clients.transcript import (
    Json,
    ReadProgress,
    SkippedLine,
    first_rows,
    parse_time,
    pop_pending_call,
    read_jsonl_events,
    read_jsonl_events_at,
    remember_pending_call,
)
from hardwon.clients.typed import text_typed_by_person


def find_transcripts(roots: list[Path]) -> list[Path]:
    paths = client_config_folder("copilot").glob("session-state/*/events.jsonl")
    return sorted(
        path
        for path in paths
        if is_within_any(text_field(object_field(_read_session_metadata(path), "context"), "cwd"), roots)
    )


def recognises(path: Path) -> bool:
    return any(
        row.get("type") in ("session.start", "user.message") and object_field(row, "data") for row in first_rows(path)
    )


def read_events(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    name = path.parent.name
    return read_jsonl_events(path, bookmark, lambda row, memory: _events_of_row(row, memory, name))


def read_events_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    return read_jsonl_events_at(path, places, lambda row, memory: _events_of_row(row, memory, ""))


def _read_session_metadata(path: Path) -> Json:
    return next((object_field(row, "data") for row in first_rows(path) if row.get("type") == "session.start"), {})


def _events_of_row(row: Json, memory: Json, name: str) -> Iterator[HookEvent]:
    kind, data = row.get("type"), object_field(row, "data")
    if kind in ("session.start", "session.resume"):
        memory.setdefault("conversation", text_field(data, "sessionId"))
        if context := object_field(data, "context"):
            memory.update(cwd=text_field(context, "cwd"), branch=text_field(context, "branch"))
    elif kind == "user.message" and not row.get("agentId") and text_field(data, "source") in ("", "user"):
        if words := text_typed_by_person(text_field(data, "content")):
            event = _make_event("prompt", row, memory, name)
            event.text = words
            yield event
    elif kind == "tool.execution_start":
        call = to_tool_call(text_field(data, "toolName"), data.get("arguments"), memory.get("cwd", ""))
        remember_pending_call(memory, text_field(data, "toolCallId"), call)
    elif kind == "tool.execution_complete" and (done := pop_pending_call(memory, text_field(data, "toolCallId"))):
        event = _make_event("after", row, memory, name)
        event.action, event.result = done, _read_result(data, done)
        yield event


def _read_result(data: Json, call: ToolCall) -> ToolResult:
    if data.get("success") is False:
        error = object_field(data, "error")
        code = text_field(error, "code")
        return ToolResult(
            code if code in ("denied", "rejected") else "failed", clip_output(text_field(error, "message"))
        )
    output = text_field(object_field(data, "result"), "content")
    if "Additional guidance from postToolUse hooks" in output:
        output = output.rpartition('\n\nTool "')[0]
    return read_result(call, output)


def _make_event(kind: str, row: Json, memory: Json, name: str) -> HookEvent:
    return HookEvent(
        kind,
        "copilot",
        memory.get("conversation") or name,
        cwd=memory.get("cwd", ""),
        subagent=text_field(row, "agentId"),
        at=parse_time(text_field(row, "timestamp")),
        branch=memory.get("branch", ""),
        id=text_field(row, "id"),
    )
