"""Defines a tool call and its result, independently of any client."""

from __future__ import annotations

from hardwon.base.record import Record

POWERSHELL = "powershell"  # among a call's `tools`, it says that the command is not bash


class FileChange(Record):
    """A write to one file. `path` is absolute, or relative to the action's folder.

    `kind` is "write" (`after` becomes the whole file), "edit" (`after` takes the place of `before`, which is empty
    for an insertion), "cell" (`after` replaces the notebook cell whose id is `before`) or "delete".
    With `replace_all`, an edit replaces every occurrence. `source` is the path that a renamed file had.
    """

    def __init__(
        self,
        path: str,
        kind: str = "write",
        after: str = "",
        before: str = "",
        replace_all: bool = False,
        source: str = "",
    ) -> None:
        self.path = path
        self.kind = kind
        self.after = after
        self.before = before
        self.replace_all = replace_all
        self.source = source


class ToolCall(Record):
    """One tool call: a shell line, changes to files, files read, or none of these for any other tool.

    `id` is the same in a hook's payload and in the transcript, or empty in both.
    `tools` holds the names that a `tool` entry can match: first the one that all clients share, if there is one
    (`fetch`, `web_search`, `subagent`, `mcp:SERVER:TOOL`), then the client's own. `input` is the tool's arguments.
    """

    def __init__(
        self,
        command: str = "",
        changes: list[FileChange] | None = None,
        reads: list[str] | None = None,
        cwd: str = "",
        id: str = "",
        tools: list[str] | None = None,
        input: dict[str, object] | None = None,
    ) -> None:
        self.command = command
        self.changes = changes or []
        self.reads = reads or []
        self.cwd = cwd
        self.id = id
        self.tools = tools or []
        self.input = input or {}

    @property
    def is_powershell(self) -> bool:
        return any(name.lower() == POWERSHELL for name in self.tools)

    @property
    def hides_exit_code(self) -> bool:
        """Returns whether the tool always reports success, even if the command that it ran failed."""
        return any(name.startswith("mcp:") or name == "run_in_terminal" for name in self.tools)


class ToolResult(Record):
    """The outcome of a tool call.

    `status` is "ok", "failed", "rejected" (by the person), "denied" (by a hook or a setting) or "unknown".
    """

    goes_on = False  # in the background
    task = ""  # the client's id for what goes on

    def __init__(self, status: str, output: str = "", exit_code: int | None = None) -> None:
        self.status = status
        self.output = output
        self.exit_code = exit_code
