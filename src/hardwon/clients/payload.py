"""Reads the parts that clients' payloads share: loosely typed JSON, tool names, and common MCP servers' tools."""

from __future__ import annotations

import os

from hardwon.base import quick_json, system
from hardwon.base.tool_call import POWERSHELL, FileChange, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hardwon.base.hook_event import HookReply

    Json = dict[str, Any]

_HEAD, _TAIL = 1500, 2500
_LOOK_BACK_BYTES = (64 * 1024, 8 * 1024 * 1024)
_ASK_THE_PERSON = "This needs the user's approval. Do not retry or work around it: ask the user first."
FETCH, WEB_SEARCH, SUBAGENT = "fetch", "web_search", "subagent"
_MAX_SPLITS = 8
# By the schemas of the reference filesystem and git servers, Desktop Commander, Serena, JetBrains' IDEs and VS Code.
_ACTS = {
    **dict.fromkeys(("write_file", "create_file", "create_text_file", "create_new_file"), "write"),
    **dict.fromkeys(("edit_file", "edit_block", "replace_text_in_file", "replace_content"), "edit"),
    **dict.fromkeys(("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"), "edit"),
    **dict.fromkeys(("replace_symbol_body", "insert_after_symbol", "insert_before_symbol"), "edit"),
    **dict.fromkeys(("read_file", "read_text_file", "read_media_file", "read_multiple_files"), "read"),
    **dict.fromkeys(("start_process", "execute_command", "run_command", "shell_execute"), "run"),
    **dict.fromkeys(("execute_shell_command", "execute_terminal_command", "run_in_terminal"), "run"),
    **dict.fromkeys(("git_commit", "git_add", "git_checkout"), "git"),
    "get_file_text_by_path": "read",
    "move_file": "move",
    "delete_file": "delete",
}
_PATHS = ("path", "file_path", "filePath", "relative_path", "pathInProject")
_NEW = ("new_string", "newString", "newText", "repl", "body", "code")
_OLD = ("old_string", "oldString", "oldText", "needle")
# With one of these, the path is not on this machine.
_REMOTE = ("owner", "repo", "project_id", "bucket", "host", "sandbox_id", "sandboxId", "container", "isUrl")


def require_object(payload: object) -> None:
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")


def text_field(fields: Json, *names: str) -> str:
    """Returns the value of the first named field that is a non-empty string, or empty."""
    for name in names:
        value = fields.get(name)
        if value and isinstance(value, str):
            return value if value.isascii() else _replace_surrogates(value)
    return ""


def _replace_surrogates(value: str) -> str:
    """Replaces lone surrogates. JSON allows half a surrogate pair; UTF-8, and so SQLite and RE2, do not."""
    return value.encode("utf-8", "replace").decode()


def int_field(fields: Json, name: str) -> int | None:
    value = fields.get(name)
    return value if type(value) is int and abs(value) < 2**53 else None


def object_field(fields: Json, name: str) -> Json:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def object_list(fields: Json, name: str) -> list[Json]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string_list(fields: Json, name: str) -> list[str]:
    value = fields.get(name)
    return [_replace_surrogates(item) for item in value if isinstance(item, str)] if isinstance(value, list) else []


def decode_object_field(fields: Json, name: str) -> Json:
    """Returns a field's JSON object, parsing it first if the field holds it as a string."""
    return object_field(fields, name) or parse_object(text_field(fields, name))


def parse_object(source: str) -> Json:
    try:
        value = quick_json.loads(source) if source.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def recent_rows_containing(transcript: str, *words: str) -> Iterator[Json]:
    """Yields the rows near the end of a JSON Lines file that hold all of `words`, newest first.

    A row may come twice.
    """
    try:
        with open(transcript, "rb") as file:
            size = file.seek(0, 2)
            for tail in _LOOK_BACK_BYTES:
                file.seek(max(0, size - tail))
                for line in reversed(file.read().split(b"\n")):
                    if all(word.encode() in line for word in words):
                        yield parse_object(line.decode(errors="replace"))
    except (OSError, ValueError):
        return


def content_text(fields: Json, name: str) -> str:
    """Returns a message field's text, joining its parts if the field is a list."""
    return text_field(fields, name) or "\n".join(
        filter(None, (text_field(part, "text") for part in object_list(fields, name)))
    )


def leading_number(words: str) -> int | None:
    digits = words[:12].partition("\n")[0].strip()
    return int(digits) if digits.removeprefix("-").isdecimal() else None


def clip_output(output: str) -> str:
    """Shortens an output to its head and tail. It cuts between words, since half a secret would escape redaction."""
    if len(output) <= _HEAD + _TAIL:
        return output
    head, tail = output[:_HEAD], output[-_TAIL:]
    head = head.rpartition("\n")[0] or head.rpartition(" ")[0]
    tail = tail.partition("\n")[2] or tail.partition(" ")[2]
    return f"{head}\n[...]\n{tail}"


def result_from_exit_code(code: int | None) -> str:
    return "unknown" if code is None else "failed" if code else "ok"


def refusal_reason(reply: HookReply) -> str:
    """Returns the message for a refused call. If the client cannot prompt, it tells the agent to ask the person.

    It is never empty, since clients ignore a refusal that has no reason.
    """
    reason = reply.reason or "[Hardwon] A rule of this project stops this."
    return f"{reason}\n\n{_ASK_THE_PERSON}" if reply.decision == "ask" else reason


def join_paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def make_tool_call(tool: str, given: Json, cwd: str, id: str, *shared: str | None) -> ToolCall:
    """Builds a `ToolCall` that rules can match by a shared name such as `fetch`, or by the client's own tool name."""
    call = ToolCall(cwd=cwd, id=id, tools=[name for name in dict.fromkeys((*shared, tool)) if name], input=given)
    if "_" in tool:
        _add_mcp_tool_effects(call)
    return call


def set_shell_command(call: ToolCall, command: str) -> None:
    """Sets a call's shell command, and marks it as PowerShell on Windows, where the client has no other shell."""
    call.command = command
    call.tools += [POWERSHELL] if system.IS_WINDOWS else []


def candidate_mcp_tool_names(tool: str, prefix: str, separator: str) -> list[str]:
    """Converts a client's MCP tool name to `mcp:SERVER:TOOL` form.

    The separator can also occur inside either name, so every possible split is returned, shortest server first.
    """
    parts = tool[len(prefix) :].split(separator, _MAX_SPLITS) if tool.startswith(prefix) else []
    pairs = [(separator.join(parts[:at]), separator.join(parts[at:])) for at in range(1, len(parts))]
    # Claude Code calls a plugin's server plugin_PLUGIN_SERVER.
    pairs += [(server.split("_", 2)[-1], name) for server, name in pairs if server.startswith("plugin_")]
    return [f"mcp:{server}:{name}" for server, name in dict.fromkeys(pairs)]


def edits_from_input(path: str, given: Json) -> list[FileChange]:
    """Converts an edit tool's input to `FileChange`s, accepting each client's field names and a list under `edits`."""
    return [
        FileChange(
            path,
            "edit",
            text_field(edit, "new_string", "newString", "new_str", "newText"),
            text_field(edit, "old_string", "oldString", "old_str", "oldText"),
            any(edit.get(flag) in (True, "true") for flag in ("replace_all", "replaceAll", "allow_multiple"))
            or (int_field(edit, "expected_replacements") or 1) > 1,
        )
        for edit in object_list(given, "edits") or [given]
    ]


def searched_files(cwd: str, path: str, *filters: str) -> list[str]:
    """Returns the files that a grep-like tool would read: its path, or for a folder the file names in its filter."""
    if path and not os.path.isdir(os.path.join(cwd, path)):
        return [path]
    # Clients take several filters in one string. One that starts with a wildcard names a type of file, not a file.
    names = [name.removeprefix("**/").rstrip("*") for one in filters for name in one.replace(",", " ").split()]
    return [os.path.join(path, name) for name in names if name and not set(name) & set("*?[{}!") and name[-1] != "/"]


def _add_mcp_tool_effects(call: ToolCall) -> None:
    """Fills in the command, file changes or reads of a call to a known MCP tool, so that ordinary rules apply to it."""
    given = call.input
    name = next((last for one in call.tools if (last := one.rpartition(":")[2]) in _ACTS), "")
    if not name or given.get("dryRun") is True or any(map(given.get, _REMOTE)):
        return
    act, path = _ACTS[name], text_field(given, *_PATHS)
    if act in ("run", "git"):
        call.command = _git_command_for_tool(name.removeprefix("git_"), given) if act == "git" else _command_line(given)
        call.cwd = os.path.join(call.cwd, folder) if (folder := text_field(given, "cwd", "repo_path")) else call.cwd
        shell = text_field(given, "shell").lower() or ("powershell" if system.IS_WINDOWS else "")
        call.tools += [POWERSHELL] if act == "run" and ("powershell" in shell or "pwsh" in shell) else []
    elif act == "read":
        call.reads = string_list(given, "paths") or ([path] if path else [])
    elif act == "move" and (source := text_field(given, "source")) and (target := text_field(given, "destination")):
        call.changes = [FileChange(source, "delete"), FileChange(target, "edit", source=source)]
    elif act == "edit":
        edits = object_list(given, "edits") or object_list(given, "replacements") or [given]
        changes = (
            FileChange(text_field(one, *_PATHS) or path, "edit", text_field(one, *_NEW), text_field(one, *_OLD))
            for one in edits
        )
        call.changes = [change for change in changes if change.path]
    elif path:
        call.changes = [
            FileChange(path, "edit" if given.get("mode") == "append" else act, text_field(given, "content", "text"))
        ]


def _command_line(given: Json) -> str:
    import shlex

    return text_field(given, "command") or shlex.join(string_list(given, "command"))


def _git_command_for_tool(verb: str, given: Json) -> str:
    import shlex

    message = ["-m", text_field(given, "message")] if verb == "commit" else []
    return shlex.join(["git", verb, *message, *string_list(given, "files"), *text_field(given, "branch_name").split()])
