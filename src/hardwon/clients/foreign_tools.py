"""What the tools of common MCP servers, and of VS Code's agent, do to files and in a shell."""

from __future__ import annotations

import os

from hardwon.clients.payload import strings, tables, text
from hardwon.model import system
from hardwon.model.tool_call import POWERSHELL, FileChange, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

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


def fill_in(call: ToolCall) -> None:
    """Adds the command, changes or reads of a known tool to its call."""
    given = call.input
    name = next((last for one in call.tools if (last := one.rpartition(":")[2]) in _ACTS), "")
    if not name or given.get("dryRun") is True or any(map(given.get, _REMOTE)):
        return
    act, path = _ACTS[name], text(given, *_PATHS)
    if act in ("run", "git"):
        call.command = _git(name.removeprefix("git_"), given) if act == "git" else _line(given)
        call.cwd = os.path.join(call.cwd, folder) if (folder := text(given, "cwd", "repo_path")) else call.cwd
        shell = text(given, "shell").lower() or ("powershell" if system.IS_WINDOWS else "")
        call.tools += [POWERSHELL] if act == "run" and ("powershell" in shell or "pwsh" in shell) else []
    elif act == "read":
        call.reads = strings(given, "paths") or ([path] if path else [])
    elif act == "move" and (source := text(given, "source")) and (target := text(given, "destination")):
        call.changes = [FileChange(source, "delete"), FileChange(target, "edit", source=source)]
    elif act == "edit":
        edits = tables(given, "edits") or tables(given, "replacements") or [given]
        changes = (FileChange(text(one, *_PATHS) or path, "edit", text(one, *_NEW), text(one, *_OLD)) for one in edits)
        call.changes = [change for change in changes if change.path]
    elif path:
        call.changes = [
            FileChange(path, "edit" if given.get("mode") == "append" else act, text(given, "content", "text"))
        ]


def _line(given: Json) -> str:
    import shlex

    return text(given, "command") or shlex.join(strings(given, "command"))


def _git(verb: str, given: Json) -> str:
    import shlex

    message = ["-m", text(given, "message")] if verb == "commit" else []
    return shlex.join(["git", verb, *message, *strings(given, "files"), *text(given, "branch_name").split()])
