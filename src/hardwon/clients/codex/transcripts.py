"""Reads Codex's transcripts. Newer ones report each finished item; older ones only calls and their outputs."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients.codex import to_tool_call
from hardwon.clients.health import client_config_folder, is_within_any
from hardwon.clients.patch import edits_from_hunks
from hardwon.clients.payload import (
    clip_output,
    content_text,
    int_field,
    object_field,
    result_from_exit_code,
    text_field,
)
from hardwon.clients.transcript import (
    Json,
    ReadProgress,
    SkippedLine,
    first_rows,
    parse_json_string,
    parse_time,
    pop_pending_call,
    read_jsonl_events,
    read_jsonl_events_at,
    remember_pending_call,
)
from hardwon.clients.typed import text_typed_by_person

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_EXIT_CODE = re.compile(r"(?:^Exit code:|^Process exited with code|exec error, exit code:) (-?\d{1,9})", re.MULTILINE)
_CWD = re.compile(r"<cwd>([^<]*)</cwd>")


def find_transcripts(roots: list[Path]) -> list[Path]:
    paths = [
        path
        for folder in ("sessions", "archived_sessions")
        for path in (client_config_folder("codex") / folder).rglob("*.jsonl*")
    ]
    return sorted(
        path
        for path in paths
        if path.suffix in (".jsonl", ".zst") and is_within_any(_conversation_start_folder(path), roots)
    )


def recognises(path: Path) -> bool:
    kinds = ("session_meta", "response_item", "event_msg")
    return any(
        (row.get("type") in kinds and object_field(row, "payload")) or "record_type" in row for row in first_rows(path)
    )


def read_events(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    name = path.name.removesuffix(".zst").removesuffix(".jsonl")
    return read_jsonl_events(path, bookmark, lambda row, memory: _events_of_row(row, memory, name))


def read_events_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    return read_jsonl_events_at(path, places, lambda row, memory: _events_of_row(row, memory, ""))


def _conversation_start_folder(path: Path) -> str:
    return next(
        filter(
            None,
            (text_field(object_field(row, "payload"), "cwd") or _cwd_from_message(row) for row in first_rows(path)),
        ),
        "",
    )


def _cwd_from_message(message: Json) -> str:
    """Extracts the working folder from a message to the model. The oldest transcripts record it nowhere else."""
    found = _CWD.search(content_text(message, "content"))
    return found[1] if found else ""


def _events_of_row(row: Json, memory: Json, name: str) -> Iterator[HookEvent]:
    body = object_field(row, "payload") or row  # the oldest rows have no envelope
    kind = body.get("type")
    if kind in ("token_count", "reasoning", "agent_message"):  # about half of all rows
        return
    if row.get("type") == "session_meta" or (kind is None and "instructions" in row):
        _remember_session_metadata(body, memory)
    elif row.get("type") == "turn_context":
        memory["cwd"] = text_field(body, "cwd") or memory.get("cwd", "")
    elif kind == "user_message":
        yield from _prompt_events(row, memory, name, "event", text_field(body, "message"))
    elif kind == "message" and body is row and row.get("role") == "user":
        memory["cwd"] = memory.get("cwd") or _cwd_from_message(row)
        yield from _prompt_events(row, memory, name, "message", content_text(row, "content"))
    elif kind == "item_completed":
        yield from _events_of_item(row, object_field(body, "item"), memory, name)
    elif kind in _CALLS:
        given = (
            object_field(body, "arguments")
            or parse_json_string(text_field(body, "arguments"))
            or object_field(body, "action")
            or {"input": body.get("input")}
        )
        cwd = os.path.join(memory.get("cwd", ""), text_field(given, "workdir")).rstrip("/")
        tool = text_field(body, "name") or "local_shell"
        if (server := text_field(body, "namespace")).startswith("mcp__"):
            tool = f"{server.removesuffix('__')}__{tool}"
        if tool not in ("exec", "write_stdin"):  # these only carry other calls
            id = text_field(body, "call_id")
            remember_pending_call(memory, id, to_tool_call(tool, given, cwd, id))
    elif kind in _OUTPUTS and (call := pop_pending_call(memory, text_field(body, "call_id"))):
        output = content_text(body, "output") or content_text(object_field(body, "output"), "content")
        result = _read_result(output, call)
        # A command that is still running gets an item of its own when it ends.
        if not (memory.get("itemised") and call.command and result.status == "unknown"):
            yield _result_event(row, memory, name, call, result)
            memory["reported"] = call.id


def _remember_session_metadata(meta: Json, memory: Json) -> None:
    if "conversation" not in memory:  # a fork repeats its parent's header after its own
        memory.update(
            conversation=text_field(meta, "session_id", "id"),
            cwd=text_field(meta, "cwd"),
            branch=text_field(object_field(meta, "git"), "branch"),
            subagent=text_field(meta, "id") if "subagent" in object_field(meta, "source") else "",
            began=text_field(meta, "timestamp"),
        )


def _events_of_item(row: Json, item: Json, memory: Json, name: str) -> Iterator[HookEvent]:
    kind, id = item.get("type"), text_field(item, "id")
    if kind == "UserMessage":
        yield from _prompt_events(row, memory, name, "item", content_text(item, "content"), id)
        memory["itemised"] = True
    elif kind in ("CommandExecution", "FileChange", "McpToolCall") and id != memory.get("reported"):
        if item.get("source") == "user_shell":
            return
        asked = pop_pending_call(memory, id)
        status, code = item.get("status"), int_field(item, "exit_code")
        if kind == "CommandExecution":
            call = to_tool_call("Bash", item, _folder_from_uri(text_field(item, "cwd")) or memory.get("cwd", ""), id)
            result = ToolResult(result_from_exit_code(code), clip_output(text_field(item, "aggregated_output")), code)
        elif kind == "McpToolCall":
            call = to_tool_call(
                f"mcp__{text_field(item, 'server')}__{text_field(item, 'tool')}", {}, memory.get("cwd", ""), id
            )
            result = ToolResult("ok" if status == "completed" else "failed")
        else:
            changes = list(_file_changes(object_field(item, "changes")))
            call = asked or ToolCall(changes=changes, cwd=memory.get("cwd", ""), id=id, tools=["apply_patch"])
            result = (
                ToolResult("ok")
                if status == "completed"
                else ToolResult("failed", clip_output(text_field(item, "stderr")))
            )
        yield _result_event(row, memory, name, call, ToolResult("rejected") if status == "declined" else result)


def _folder_from_uri(place: str) -> str:
    return unquote(place.removeprefix("file://")) if place.startswith("file://") else place


def _file_changes(files: Json) -> Iterator[FileChange]:
    for path in files:
        change = object_field(files, path)
        if change.get("type") == "update":
            yield from edits_from_hunks(
                path, text_field(change, "unified_diff").split("\n"), text_field(change, "move_path")
            )
        elif change.get("type") == "delete":
            yield FileChange(path, "delete")
        else:
            yield FileChange(path, "write", text_field(change, "content"))


def _read_result(output: str, call: ToolCall) -> ToolResult:
    if wrapped := object_field(whole := parse_json_string(output), "metadata"):
        code, output = int_field(wrapped, "exit_code"), text_field(whole, "output")
    else:
        header, divided, rest = output.partition("Output:\n")
        found = _EXIT_CODE.search(header[:300])
        code, output = int(found[1]) if found else None, rest if divided and found else output
    if code is not None:
        return ToolResult(
            result_from_exit_code(code),
            clip_output(output) if call.command or code else "",
            code if call.command else None,
        )
    opening = output[:200].partition("\n")[0]
    if "blocked by PreToolUse hook" in opening:
        return ToolResult("denied", clip_output(output))
    if "rejected by user" in opening or "aborted" in opening:
        return ToolResult("rejected")
    if opening.startswith(("error:", "failed in sandbox", "execution error", "apply_patch verification failed")):
        return ToolResult("failed", clip_output(output))
    return ToolResult("unknown", clip_output(output) if call.command else "")


def _prompt_events(row: Json, memory: Json, name: str, source: str, message: str, id: str = "") -> Iterator[HookEvent]:
    words = text_typed_by_person(message)
    if not words or memory.get("subagent"):
        return
    # Versions between the two generations write a message both ways.
    last, memory["said"] = memory.get("said"), [source, len(words)]
    if last and last[0] != source and last[1] == len(words):
        del memory["said"]
        return
    event = _make_event("prompt", row, memory, name)
    event.text, event.id = words, id
    yield event


def _result_event(row: Json, memory: Json, name: str, call: ToolCall, result: ToolResult) -> HookEvent:
    event = _make_event("after", row, memory, name)
    event.action, event.result, event.id, event.cwd = call, result, call.id, call.cwd
    return event


def _make_event(kind: str, row: Json, memory: Json, name: str) -> HookEvent:
    return HookEvent(
        kind,
        "codex",
        memory.get("conversation") or name,
        cwd=memory.get("cwd", ""),
        subagent=memory.get("subagent", ""),
        at=parse_time(text_field(row, "timestamp") or memory.get("began", "")),
        branch=memory.get("branch", ""),
    )
