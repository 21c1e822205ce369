"""The names of a tool call, its replacements, and the files that a search names."""

from __future__ import annotations

import os

from hardwon.clients.payload import number, tables, text
from hardwon.model import system
from hardwon.model.tool_call import POWERSHELL, FileChange, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

FETCH, WEB_SEARCH, SUBAGENT = "fetch", "web_search", "subagent"
_MAX_SPLITS = 8


def named(tool: str, given: Json, cwd: str, id: str, *shared: str | None) -> ToolCall:
    """Returns a call with its input and its names: those that all clients share, then the client's own."""
    call = ToolCall(cwd=cwd, id=id, tools=[name for name in dict.fromkeys((*shared, tool)) if name], input=given)
    if "_" in tool:
        from hardwon.clients import foreign_tools

        foreign_tools.fill_in(call)
    return call


def run(call: ToolCall, command: str) -> None:
    """Gives a call the command of a client whose one shell tool is PowerShell on Windows."""
    call.command = command
    call.tools += [POWERSHELL] if system.IS_WINDOWS else []


def mcp_names(tool: str, prefix: str, separator: str) -> list[str]:
    """Returns `mcp:SERVER:TOOL` for each way to split a name in which the client joined the two,
    shortest server first.
    """
    parts = tool[len(prefix) :].split(separator, _MAX_SPLITS) if tool.startswith(prefix) else []
    pairs = [(separator.join(parts[:at]), separator.join(parts[at:])) for at in range(1, len(parts))]
    # Claude Code calls a plugin's server plugin_PLUGIN_SERVER.
    pairs += [(server.split("_", 2)[-1], name) for server, name in pairs if server.startswith("plugin_")]
    return [f"mcp:{server}:{name}" for server, name in dict.fromkeys(pairs)]


def replacements(path: str, given: Json) -> list[FileChange]:
    """Those of an edit tool, given alone or under `edits`, in any client's spelling."""
    return [
        FileChange(
            path,
            "edit",
            text(edit, "new_string", "newString", "new_str", "newText"),
            text(edit, "old_string", "oldString", "old_str", "oldText"),
            any(edit.get(flag) in (True, "true") for flag in ("replace_all", "replaceAll", "allow_multiple"))
            or (number(edit, "expected_replacements") or 1) > 1,
        )
        for edit in tables(given, "edits") or [given]
    ]


def searched(cwd: str, path: str, *filters: str) -> list[str]:
    """The files that a search of contents names: its path, unless that is a folder, or else what it filters for."""
    if path and not os.path.isdir(os.path.join(cwd, path)):
        return [path]
    # Clients take several filters in one string. One that starts with a wildcard names a type of file, not a file.
    names = [name.removeprefix("**/").rstrip("*") for one in filters for name in one.replace(",", " ").split()]
    return [os.path.join(path, name) for name in names if name and not set(name) & set("*?[{}!") and name[-1] != "/"]
