"""Reads Claude Code's transcripts, one for each conversation and subagent, and its notes of a person's feedback."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from hardwon.base import files
from hardwon.base.errors import BadInput
from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import ToolCall, ToolResult
from hardwon.clients.claude import failure_result, success_result, to_tool_call
from hardwon.clients.health import client_config_folder, is_within_any
from hardwon.clients.payload import clip_output, content_text, object_field, object_list, parse_object, text_field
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

_NOT_FROM_A_PERSON = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly", "planContent")
# These send what a person types through the SDK, as `claude -p` does with a script's prompt.
_APPS = ("claude-vscode", "claude-desktop")
_REJECTED = ("The user doesn't want to", "[Request interrupted by user")
_DENIED = re.compile(
    r"PreToolUse:|Hook PreToolUse|Permission (to use|for this)|Claude requested permissions|\[Hardwon\]"
)
_SAID = re.compile(r"the user said:\n|provided the following reason for the rejection:")
_LONGEST_FOLDER_NAME = 200
MAX_NOTE_BYTES = 100_000
# Read by the line: a model writes this front matter, and its descriptions are often not valid YAML.
_NOTE = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_IS_FEEDBACK = re.compile(r"""(?im)(?:^\s*|[{,]\s*)type:\s*["']?feedback\b""")
_DESCRIPTION = re.compile(r"""(?im)^description:[ \t]*["']?(\w.*?)["']?[ \t]*$""")


class _Row(TypedDict, total=False):
    """The fields of a transcript row that Hardwon uses. Decoding only these makes large transcripts quick to read."""

    type: Any
    message: Any
    attachment: Any
    toolUseResult: Any
    toolDenialKind: Any
    uuid: Any
    sessionId: Any
    agentId: Any
    timestamp: Any
    cwd: Any
    gitBranch: Any
    origin: Any
    rowSource: Any
    promptSource: Any
    entrypoint: Any
    isMeta: Any
    isSidechain: Any
    isCompactSummary: Any
    isVisibleInTranscriptOnly: Any
    planContent: Any


_DECODE = msgspec.json.Decoder(_Row).decode


def find_transcripts(roots: list[Path]) -> list[Path]:
    # A folder's name cannot tell repo/two from repo-two, so it only narrows the search.
    names = tuple(_transcript_folder_name(str(path)) for root in roots for path in (root, root.resolve()))
    folders = [
        folder
        for folder in client_config_folder("claude").glob("projects/*")
        if _transcript_folder_name(folder.name).startswith(names)
    ]
    is_ours = cache(lambda cwd: is_within_any(cwd, roots))  # thousands of conversations begin in a few folders
    return sorted(
        (path for folder in folders for path in folder.rglob("*.jsonl") if is_ours(_conversation_start_folder(path))),
        key=str,
    )


def recognises(path: Path) -> bool:
    return any(row.get("type") in ("user", "assistant") and object_field(row, "message") for row in first_rows(path))


def read_events(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    name = path.stem
    return read_jsonl_events(path, bookmark, lambda row, memory: _events_of_row(row, memory, name), _DECODE)


def read_events_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    return read_jsonl_events_at(path, places, lambda row, memory: _events_of_row(row, memory, ""), _DECODE)


def _transcript_folder_name(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", path[: _LONGEST_FOLDER_NAME // 2])


def _conversation_start_folder(path: Path) -> str:
    return next((cwd for row in first_rows(path) if (cwd := text_field(row, "cwd"))), "")


def _events_of_row(row: Json, memory: Json, name: str) -> Iterator[HookEvent]:
    kind, message = row.get("type"), object_field(row, "message")
    if kind == "assistant":
        for block in object_list(message, "content"):
            if block.get("type") == "tool_use":
                call = to_tool_call(
                    text_field(block, "name"),
                    object_field(block, "input"),
                    text_field(row, "cwd"),
                    text_field(block, "id"),
                )
                remember_pending_call(memory, call.id, call)
    elif kind == "user":
        results = [block for block in object_list(message, "content") if block.get("type") == "tool_result"]
        for block in results:
            yield from _result_events(row, block, memory, name)
        if not results and _is_from_a_person(row):
            yield from _prompt_events(row, content_text(message, "content"), name)
    elif kind == "attachment":  # a message typed while the agent was at work
        queued = object_field(row, "attachment")
        if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
            yield from _prompt_events(
                row, content_text(queued, "prompt") if _is_from_a_person(row | queued) else "", name
            )


def _is_from_a_person(row: Json) -> bool:
    return (
        not any(map(row.get, _NOT_FROM_A_PERSON))
        and object_field(row, "origin").get("kind", "human") == "human"
        and row.get("rowSource") not in ("hook", "harness")
    )


def _result_events(row: Json, block: Json, memory: Json, name: str) -> Iterator[HookEvent]:
    call = pop_pending_call(memory, text_field(block, "tool_use_id"))
    output = content_text(block, "content") if (call and call.command) or block.get("is_error") else ""
    result = _read_result(row, block, call or ToolCall(), output)
    if call:
        event = _make_event("after", row, name)
        event.action, event.result, event.id = call, result, call.id
        yield event
    if result.status == "rejected" and not row.get("isSidechain") and (said := _SAID.search(output)):
        yield from _prompt_events(row, output[said.end() :].partition("\n\nNote: The user's next message")[0], name)


def _read_result(row: Json, block: Json, call: ToolCall, output: str) -> ToolResult:
    if block.get("is_error") is not True:
        return success_result(call, object_field(row, "toolUseResult"), output)
    denial = text_field(row, "toolDenialKind")
    if denial == "user-rejected" or output.startswith(_REJECTED):
        return ToolResult("rejected")
    if denial or _DENIED.match(output):
        return ToolResult("denied", clip_output(output))
    if "<tool_use_error>Sibling tool call errored" in output or output.startswith("<tool_use_error>Cancelled"):
        return ToolResult("unknown")
    return failure_result(output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>"))


def _prompt_events(row: Json, message: str, name: str) -> Iterator[HookEvent]:
    if words := text_typed_by_person(message):
        by_sdk = row.get("promptSource") == "sdk" and row.get("entrypoint") not in _APPS
        event = _make_event("scripted" if by_sdk and not object_field(row, "origin") else "prompt", row, name)
        event.text, event.id = words, text_field(row, "uuid")
        yield event


def _make_event(kind: str, row: Json, name: str) -> HookEvent:
    return HookEvent(
        kind,
        "claude",
        text_field(row, "sessionId") or name,
        cwd=text_field(row, "cwd"),
        subagent=(text_field(row, "agentId") or "sidechain") if row.get("isSidechain") else "",
        at=parse_time(text_field(row, "timestamp")),
        branch=text_field(row, "gitBranch"),
    )


def find_notes(roots: list[Path]) -> list[Path]:
    """Finds Claude Code's memory notes, of any type."""
    names = {re.sub(r"[^A-Za-z0-9]", "-", str(path)) for root in roots for path in (root, root.resolve())}
    folders = [client_config_folder("claude") / "projects" / name / "memory" for name in sorted(names)]
    # Not the shared settings: a cloned repository must not choose which of the person's files are read.
    folders += filter(
        None,
        map(
            _custom_memory_folder,
            [roots[0] / ".claude/settings.local.json", client_config_folder("claude") / "settings.json"],
        ),
    )
    return [path for folder in folders for path in sorted(folder.glob("*.md")) if path.is_file()]


def read_feedback_note(path: Path) -> str:
    """Returns the text of a Claude Code memory note of type `feedback`, or empty for other types.

    Raises BadInput and OSError.
    """
    note = _NOTE.match(files.read_text(path, MAX_NOTE_BYTES, "a note"))
    if not note or not _IS_FEEDBACK.search(note[1]):
        return ""
    return "\n\n".join([*_DESCRIPTION.findall(note[1])[:1], note[2].strip()]).strip()


def _custom_memory_folder(settings: Path) -> Path | None:
    try:
        folder = Path(
            text_field(parse_object(files.read_text(settings, 10 * MAX_NOTE_BYTES, "settings")), "autoMemoryDirectory")
        )
        return folder.expanduser() if folder.expanduser().is_absolute() else None
    except (OSError, BadInput, RuntimeError):
        return None
