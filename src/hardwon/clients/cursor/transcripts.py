"""Reads Cursor's transcripts, which hold messages and tool calls but no times, folders or results.

The format is known only from third-party descriptions.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import ToolResult
from hardwon.clients.cursor import to_tool_call
from hardwon.clients.payload import content_text, object_field, object_list, text_field
from hardwon.clients.transcript import (
    Json,
    ReadProgress,
    SkippedLine,
    first_rows,
    read_jsonl_events,
    read_jsonl_events_at,
)
from hardwon.clients.typed import text_typed_by_person


def find_transcripts(roots: list[Path]) -> list[Path]:
    """Finds the transcripts of conversations that began at one of the roots.

    Subfolders are left out, since Cursor gives `repo/two` and `repo-two` the same folder name.
    """
    folders = [Path.home() / ".cursor/projects" / _transcript_folder_name(root) / "agent-transcripts" for root in roots]
    return sorted(path for folder in folders for path in folder.rglob("*.jsonl"))


def recognises(path: Path) -> bool:
    return any(row.get("role") == "user" and "content" in object_field(row, "message") for row in first_rows(path))


def read_events(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    cwd = next((str(root) for root in roots if _transcript_folder_name(root) in path.parts), "")
    return read_jsonl_events(path, bookmark, lambda row, _: _events_of_row(row, path, cwd))


def read_events_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    return read_jsonl_events_at(path, places, lambda row, _: _events_of_row(row, path, ""))


def _events_of_row(row: Json, path: Path, cwd: str) -> Iterator[HookEvent]:
    subagent = path.stem if path.parent.name == "subagents" else ""
    conversation, message = path.parent.parent.name if subagent else path.stem, object_field(row, "message")
    if row.get("role") == "user" and not subagent:
        query = content_text(message, "content").partition("<user_query>")[2].rpartition("</user_query>")[0]
        if words := text_typed_by_person(query):
            yield HookEvent("prompt", "cursor", conversation, cwd=cwd, text=words)
    for block in object_list(message, "content"):
        if block.get("type") == "tool_use":
            call = to_tool_call(text_field(block, "name"), object_field(block, "input"), cwd)
            yield HookEvent(
                "after", "cursor", conversation, cwd=cwd, subagent=subagent, action=call, result=ToolResult("unknown")
            )


def _transcript_folder_name(root: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", str(root)).strip("-")
