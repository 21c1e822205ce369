"""Copilot CLI's transcripts: a log of events for each conversation, its subagents included."""

from collections.abc import Iterator
from pathlib import Path

from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import Result, ToolCall
from hardwon.clients.copilot import action, finished
from hardwon.clients.health import home_of, within
from hardwon.clients.payload import clip, table, text
from hardwon.clients.transcript import (
    Json,
    Progress,
    Skipped,
    await_result,
    awaited,
    opening_rows,
    read_lines,
    read_lines_at,
    seconds,
)
from hardwon.clients.typed import typed


def find(roots: list[Path]) -> list[Path]:
    paths = home_of("copilot").glob("session-state/*/events.jsonl")
    return sorted(path for path in paths if within(text(table(_start(path), "context"), "cwd"), roots))


def recognises(path: Path) -> bool:
    return any(
        row.get("type") in ("session.start", "user.message") and table(row, "data") for row in opening_rows(path)
    )


def read(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | Skipped | Progress]:
    name = path.parent.name
    return read_lines(path, bookmark, lambda row, memory: _moments(row, memory, name))


def read_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    return read_lines_at(path, places, lambda row, memory: _moments(row, memory, ""))


def _start(path: Path) -> Json:
    return next((table(row, "data") for row in opening_rows(path) if row.get("type") == "session.start"), {})


def _moments(row: Json, memory: Json, name: str) -> Iterator[HookEvent]:
    kind, data = row.get("type"), table(row, "data")
    if kind in ("session.start", "session.resume"):
        memory.setdefault("conversation", text(data, "sessionId"))
        if context := table(data, "context"):
            memory.update(cwd=text(context, "cwd"), branch=text(context, "branch"))
    elif kind == "user.message" and not row.get("agentId") and text(data, "source") in ("", "user"):
        if words := typed(text(data, "content")):
            moment = _moment("prompt", row, memory, name)
            moment.text = words
            yield moment
    elif kind == "tool.execution_start":
        call = action(text(data, "toolName"), data.get("arguments"), memory.get("cwd", ""))
        await_result(memory, text(data, "toolCallId"), call)
    elif kind == "tool.execution_complete" and (done := awaited(memory, text(data, "toolCallId"))):
        moment = _moment("after", row, memory, name)
        moment.action, moment.result = done, _result(data, done)
        yield moment


def _result(data: Json, call: ToolCall) -> Result:
    if data.get("success") is False:
        error = table(data, "error")
        code = text(error, "code")
        return Result(code if code in ("denied", "rejected") else "failed", clip(text(error, "message")))
    output = text(table(data, "result"), "content")
    if "Additional guidance from postToolUse hooks" in output:
        output = output.rpartition('\n\nTool "')[0]
    return finished(call, output)


def _moment(kind: str, row: Json, memory: Json, name: str) -> HookEvent:
    return HookEvent(
        kind,
        "copilot",
        memory.get("conversation") or name,
        cwd=memory.get("cwd", ""),
        subagent=text(row, "agentId"),
        at=seconds(text(row, "timestamp")),
        branch=memory.get("branch", ""),
        id=text(row, "id"),
    )
