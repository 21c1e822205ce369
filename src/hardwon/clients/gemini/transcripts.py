"""Gemini CLI's transcripts: a log that writes a message again as it changes or, in older versions, one object."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import Result, ToolCall
from hardwon.clients.gemini import action, result
from hardwon.clients.health import home_of, within
from hardwon.clients.payload import clip, content, parsed, table, tables, text
from hardwon.clients.transcript import (
    MAX_LINE_BYTES,
    Json,
    Progress,
    Skipped,
    opening_rows,
    read_lines,
    read_lines_at,
    seconds,
)
from hardwon.clients.typed import typed

_REMEMBERED = 200


def find(roots: list[Path]) -> list[Path]:
    hashes = {hashlib.sha256(bytes(path)).hexdigest() for root in roots for path in (root, root.resolve())}
    return sorted(
        path
        for path in home_of("gemini").glob("tmp/*/chats/**/*.json*")
        if path.suffix in (".json", ".jsonl")
        and (within(_project(path), roots) or not hashes.isdisjoint((*path.parts, _project_hash(path))))
    )


def recognises(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            opening = file.read(512).removeprefix(b"\xef\xbb\xbf").lstrip()
    except OSError:
        return False
    return opening.startswith(b"{") and b'"sessionId"' in opening and b'"projectHash"' in opening


def read(path: Path, bookmark: Json, roots: list[Path]) -> Iterator[HookEvent | Skipped | Progress]:
    cwd = _project(path)
    if path.suffix == ".json":
        return _read_whole(path, bookmark, cwd)
    return read_lines(path, bookmark, lambda row, memory: _moments(row, memory, cwd))


def read_at(path: Path, places: set[int]) -> Iterator[HookEvent]:
    if path.suffix == ".json":
        return (one for one in _read_whole(path, {}, "") if isinstance(one, HookEvent) and one.place in places)
    return read_lines_at(path, places, lambda row, memory: _moments(row, memory, ""))


def _project_hash(path: Path) -> str:
    row = next(opening_rows(path), {}) if path.suffix == ".jsonl" else {}
    return text(row, "projectHash")


def _project(path: Path) -> str:
    for folder in path.parents[1:3]:
        try:
            return (folder / ".project_root").read_text(encoding="utf-8-sig").strip()
        except (OSError, ValueError):
            continue
    return ""


def _read_whole(path: Path, bookmark: Json, cwd: str) -> Iterator[HookEvent | Skipped | Progress]:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_LINE_BYTES + 1)
    except OSError as error:
        yield Skipped(0, f"cannot be read: {error.strerror}")
        return
    if len(source) > MAX_LINE_BYTES:
        yield Skipped(1, f"longer than {MAX_LINE_BYTES >> 20} MB")
    elif record := parsed(source.decode("utf-8-sig", "replace")):
        memory: Json = {}
        moments = [moment for row in (record, *tables(record, "messages")) for moment in _moments(row, memory, cwd)]
        for place, moment in enumerate(moments):
            moment.place = place
        done = bookmark.get("done", 0) if bookmark.get("conversation") == memory.get("conversation") else 0
        yield from moments[done if done <= len(moments) else 0 :]
        bookmark.update(conversation=memory.get("conversation"), done=len(moments))
    else:
        yield Skipped(1, "not valid JSON")
    yield Progress(len(source))


def _moments(row: Json, memory: Json, cwd: str) -> Iterator[HookEvent]:
    if "projectHash" in row:
        memory.update(conversation=text(row, "sessionId"), subagent=row.get("kind") == "subagent")
    elif row.get("type") == "user" and not memory.get("subagent"):
        words = typed(content(row, "displayContent") or content(row, "content"))
        if words and _is_new(text(row, "id"), memory):
            moment = _moment("prompt", row, memory, cwd)
            moment.text = words
            yield moment
    for step in tables(row, "toolCalls"):
        if step.get("status") in ("success", "error", "cancelled") and _is_new(text(step, "id"), memory):
            moment = _moment("after", row | step, memory, cwd)
            moment.action = action(text(step, "name"), table(step, "args"), cwd)
            moment.result = _result(step, moment.action)
            yield moment


def _is_new(id: str, memory: Json) -> bool:
    seen = memory.setdefault("seen", [])
    if id and id in seen:
        return False
    seen.append(id)
    del seen[:-_REMEMBERED]
    return True


def _result(step: Json, call: ToolCall) -> Result:
    if step["status"] == "cancelled":
        return Result("rejected")
    response = table(table(next(iter(tables(step, "result")), {}), "functionResponse"), "response")
    error = text(response, "error")
    if error.startswith(("Tool execution blocked", "Tool execution denied")):
        return Result("denied", clip(error))
    return result(call, text(response, "output") or error, error or ("failed" if step["status"] == "error" else ""))


def _moment(kind: str, row: Json, memory: Json, cwd: str) -> HookEvent:
    conversation = memory.get("conversation", "")
    subagent = conversation if memory.get("subagent") else ""
    at = seconds(text(row, "timestamp"))
    return HookEvent(kind, "gemini", conversation, cwd=cwd, subagent=subagent, at=at, id=text(row, "id"))
