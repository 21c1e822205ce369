"""Converts a tool call, its file changes and its failure to database records, for both hooks and transcripts."""

from __future__ import annotations

import os

from hardwon.base import clock
from hardwon.base.caching import lru_cache
from hardwon.base.hook_event import MARK, HookEvent
from hardwon.base.strings import checksum, storable
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.guard.secrets import redact, redact_json
from hardwon.guard.secrets.cues import is_secrets_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile


MAX_COMMAND = 8000  # characters kept of each
MAX_TEXT = 4000
MAX_ERROR = 600
MAX_CHANGES = 50
_UNIQUE_ID = 16  # characters
MAX_CHANGE_TEXT = 4000  # characters of each side
_FLAGS = ("makes_folder", "may_be_folder", "source", "moved_to", "undoes", "was_made")


def spool_entries_for_call(
    hook_event: HookEvent,
    root: str,
    result: ToolResult | None,
    resolved: ResolvedCall | None = None,
    repeat: int = 0,
    keeps_input: bool = False,
) -> list[dict[str, Any]]:
    """Builds the spool entries that record a tool call and, if it failed, its error.

    `resolved` is the call as the hook saw it before it ran. If the client gives calls no id, `repeat` numbers identical
    ones. In a transcript those all get the first one's key, so none is counted twice.
    """
    action = hook_event.action
    if action is None or not (action.command or action.changes or action.reads or action.tools):
        return []
    cwd = action.cwd or hook_event.cwd or root
    content = stable_call_key(action)
    failed = result is not None and result.status == "failed"
    call: dict[str, Any] = {
        "key": f"call {checksum(hook_event.conversation, action.id or repeat, content)}",
        "at": clock.iso_timestamp(hook_event.at),
        "client": hook_event.client,
        "conversation": storable(hook_event.conversation),
        "cwd": _resolve_path("", cwd, root)[1],
        "branch": storable(hook_event.branch),
        "command": redact_and_clip(action.command, MAX_COMMAND),
        "changes": [
            _record_from_client_change(change, cwd, root) for change in action.changes[:MAX_CHANGES] if not resolved
        ],
        "status": result.status if result else "unknown",
        "error": "",
    }
    if result and (failed or _is_refused_by_a_hook(result)):
        from hardwon.inbox.capture import causes

        call["error"] = _keep_head_and_tail(output := storable_output(action, result))
        # A client refuses edits every day, for reasons that no rule can help with.
        call["causes"] = (
            [] if failed and action.changes else causes.error_lines(output, failed and bool(action.command))
        )
    details: dict[str, Any] = {"tools": [storable(name)[:200] for name in action.tools[:10]]}
    details["reads"] = [_resolve_path(path, cwd, root)[1] for path in action.reads[:MAX_CHANGES]]
    is_secret = any(is_secrets_file(change.path) for change in action.changes)
    if keeps_input and not is_secret and len(str(action.input)) <= MAX_COMMAND:
        details["input"] = redact_json(action.input)
    if resolved:
        files = _changed_file_records(resolved)
        call["changes"] = [one for one in files[:MAX_CHANGES] if one["place"] < 0]
        details |= {"resolved": True, "files": [one for one in files[:MAX_CHANGES] if one["place"] >= 0]}
        details["more"] = len(files) > MAX_CHANGES
    call["details"] = {name: value for name, value in details.items() if value}
    copy = key_shared_by_forks(hook_event, content)
    found: list[dict[str, Any]] = [{"call": call, "copy": copy and f"call {copy}"}]
    if result and failed and action.command:
        from hardwon.base.event import Event

        event = Event("failure", at=call["at"], problem=f"{call['command'][:500]}\n{call['error']}".strip())
        event.agent, event.conversation, event.source = hook_event.client, call["conversation"], "tool"
        event.data = {"command": call["command"][:500], "exit_code": result.exit_code}
        event.key = f"failure {call['key']}"
        found.append({"event": vars(event), "branch": call["branch"], "copy": copy and f"failure {copy}"})
    return found


def stable_call_key(action: ToolCall) -> str:
    """Returns a key that identifies a call, and is the same before it runs, after it, and in a transcript."""
    if action.command:
        return checksum(action.command.strip())
    if not action.changes:
        return checksum(action.tools[:1], [os.path.basename(path) for path in action.reads])
    texts = [] if action.id else [change.after for change in action.changes]
    return checksum(sorted({os.path.basename(change.path) for change in action.changes}), texts)


def exact_call_key(action: ToolCall) -> str:
    """Returns a hash of a call's complete input, so that only identical calls get the same key."""
    given = () if action.command or action.changes or action.reads else (action.tools, action.input)
    return checksum(action.command.strip(), action.cwd, action.changes, action.reads, *given)


def running_call_key(action: ToolCall) -> str:
    return checksum(action.id, stable_call_key(action))


def key_shared_by_forks(event: HookEvent, content: str) -> str:
    """Returns a key that is the same for an event and its copy in a forked conversation's transcript.

    It is empty if the event's id is too short to be unique across files.
    """
    return f"{event.id} {event.at} {content}" if len(event.id) >= _UNIQUE_ID else ""


def redact_and_clip(text: str, limit: int) -> str:
    # Redact past the cut, so that it leaves no half of a secret.
    return redact(text[: limit + 500])[:limit] if text else ""


def storable_output(action: ToolCall, result: ToolResult) -> str:
    """Returns a call's output, redacted. Nothing is kept of one that prints the environment or a file of secrets."""
    from hardwon.guard.effects.call import command_as_bash

    line = command_as_bash(action)
    words = line.replace(";", " ").split()
    may_print = "env" in words or "printenv" in words or any(is_secrets_file(word.strip("\"'")) for word in words[:200])
    if any(map(is_secrets_file, action.reads)) or (may_print and _prints_secrets(line)):
        return ""
    return redact(result.output.strip(), beside=action.command[:MAX_COMMAND])


def _is_refused_by_a_hook(result: ToolResult) -> bool:
    """Returns whether a hook other than Hardwon's refused the call. That is recorded as an ordinary failure."""
    return result.status == "denied" and "hook" in result.output[:100].lower() and MARK not in result.output


def _prints_secrets(line: str) -> bool:
    from hardwon.guard.shell import parse_line
    from hardwon.guard.shell.file_access import paths_read_by_line

    reading = parse_line(line)
    dumps = any(one.program == "printenv" or one.words == ["env"] for one in reading.commands)
    sourced = {one.words[-1].rpartition("/")[2] for one in reading.commands if one.program in (".", "source")}
    return dumps or any(
        is_secrets_file(path) and path.rpartition("/")[2] not in sourced for path in paths_read_by_line(reading)
    )


def _keep_head_and_tail(text: str) -> str:
    return text if len(text) <= MAX_ERROR else f"{text[: MAX_ERROR // 3]}\n…\n{text[-MAX_ERROR * 2 // 3 :]}"


def _changed_file_records(call: ResolvedCall) -> list[dict[str, Any]]:
    if not call.edits:
        return []
    files = [one for edit in call.edits[: MAX_CHANGES + 1] for one in (edit, *edit.files_inside[:MAX_CHANGES])]
    return [changed_file_record(file, call.line if file.place >= 0 else "") for file in files[: MAX_CHANGES + 1]]


def _record_from_client_change(change: FileChange, cwd: str, root: str) -> dict[str, Any]:
    path, name = _resolve_path(change.path, cwd, root)
    after, before = ("", "") if is_secrets_file(path) else (change.after, change.before)
    stored = {"path": name, "kind": change.kind, "new": False}
    return stored | {"after": redact_and_clip(after, MAX_TEXT), "before": redact_and_clip(before, MAX_TEXT)}


@lru_cache(maxsize=1024)  # a transcript keeps coming back to a few files
def _resolve_path(path: str, cwd: str, root: str) -> tuple[str, str]:
    """Returns a file's absolute path, and the path under which it is stored."""
    path = os.path.normpath(os.path.join(cwd, path))
    name = os.path.join(path, "").removeprefix(os.path.join(root, "")).rstrip(os.sep).replace(os.sep, "/")
    return path, redact(name)


def changed_file_record(file: ChangedFile, line: str) -> dict[str, Any]:
    """Returns the record of a changed file, with only the lines that differ.

    For a write by a shell `line`, only lines that appear in that command are kept.
    """
    from hardwon.guard.effects.changed_file import changed_lines

    name = file.names[0] if file.names else file.path
    kind = "delete" if file.deletes else "write" if file.is_new else "edit"
    found: dict[str, Any] = {"path": redact(name), "kind": kind, "new": file.is_new, "place": file.place}
    texts = ("", "") if file.deletes else file.texts if file.is_new and not file.source else changed_lines(*file.texts)
    for side, text, is_lost in zip(("before", "after"), texts, (file.deletes, file.lost_after), strict=True):
        is_private = is_secrets_file(name) or (
            line and any(one not in line for one in text[:MAX_CHANGE_TEXT].split("\n"))
        )
        found[side] = "" if is_private or not text else redact(text[: MAX_CHANGE_TEXT + 500])[:MAX_CHANGE_TEXT]
        if is_lost or found[side] != text:
            found[f"lost_{side}"] = True
    found |= {} if file.whole else {"whole": False}
    return found | {flag: value for flag in _FLAGS if (value := getattr(file, flag)) not in (None, [], False)}
