"""Resolves a tool call against a workspace. The line is parsed, and the disk read, only on demand."""

from __future__ import annotations

import os

from hardwon.base import system
from hardwon.base.caching import cached_property
from hardwon.base.tool_call import ToolCall
from hardwon.base.workspace import Checkout, Workspace
from hardwon.guard import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from hardwon.base.rule import Rule
    from hardwon.base.worktree import Worktree
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.effects.target import History
    from hardwon.guard.shell import Command, ParsedLine


def command_as_bash(action: ToolCall) -> str:
    """Returns a call's command as bash, translating it if it is PowerShell."""
    if not (action.command and action.is_powershell) or prefilter.is_same_in_bash(action.command):
        return action.command
    from hardwon.guard.shell.powershell import as_bash

    return as_bash(action.command)


class ResolvedCall:
    """Works out, on demand, what a tool call would run, write, read and commit.

    For a replayed call or an example, pass `branch` and the files that it `created` (None for all); the disk is then
    not read. To judge something other than a tool call, set `reply`, `finished` (the files that a turn changed),
    `staged` (the files of a commit) or `edits`.
    """

    reply: str | None = None
    finished: Sequence[ChangedFile] = ()
    staged: Sequence[ChangedFile] | None = None
    is_visiting = False  # the conversation is elsewhere, so only what runs inside this workspace concerns its rules
    is_afterwards = False  # its `edits` have been made already
    is_past_commit = False  # one of hundreds that are replayed
    deadline = 0.0  # on the monotonic clock; after it no more is judged
    rules: Sequence[Rule] = ()  # those that are being tried on it
    code_searches: dict[str, Any] | None = None  # of those rules; see `matchers.counting`
    copies: Sequence[str] = ()  # new files that passed as code on its way from another; the turn's end decides
    find_history: Callable[[], History] | None = None

    def __init__(
        self,
        action: ToolCall,
        root: str,
        wrappers: Sequence[str] = (),
        branch: str | None = None,
        created: Sequence[str] | None = (),
    ) -> None:
        self.action = action
        self.line = command_as_bash(action)
        self.root = root
        self.cwd = os.path.join(root, action.cwd)
        self.wrappers = wrappers
        self.branch = branch
        self.live = branch is None
        self.created = created
        self.places: dict[tuple[str, bool], list[int]] = {}  # caches the commands that match each pattern
        self.totals: dict[tuple[object, ...], int] = {}  # caches counts over all changed files
        self.worktrees: dict[str, Worktree] = {}
        self._messages: dict[int, tuple[str | None, bool] | None] = {}
        self._folders: dict[int, str | None] = {}
        self._roots: dict[str, str | None] = {}

    @cached_property
    def history(self) -> History:
        from hardwon.guard.effects.target import History

        return self.find_history() if self.find_history else History()

    @cached_property
    def prefilter_text(self) -> str:
        """Returns the text to search for rules' words: the line and the scripts that it runs.

        The line is parsed only if expansion could hide a word.
        """
        text = prefilter.prefilter_text(self.line)
        if text and any(name in text for name in prefilter.TASK_TOOLS):
            from hardwon.guard.tasks import text_of_reachable_scripts

            scripts = text_of_reachable_scripts(text, self.resolved_path("."), self._scripts_root)
            text = None if scripts is None else f"{text}\n{scripts}"
        if text is None:
            words = [word for one in self.commands for word in (*one.words, one.cwd, one.stdin or "")]
            text = " ".join([*words, *(file.path for file in self.parsed_line.opened)])
        if "push" in text and "git" in text:  # it need not name its branch
            from hardwon.guard.effects.commands import implied_push_refspecs

            text += implied_push_refspecs(self)
        return text

    @cached_property
    def parsed_line(self) -> ParsedLine:
        from hardwon.guard.shell import parse_line

        return parse_line(self.line, self.wrappers, self.resolved_path("."), self._scripts_root)

    @property
    def _scripts_root(self) -> str:
        return self.root_for_path(self.resolved_path(".")) or self.root

    @property
    def commands(self) -> list[Command]:
        return self.parsed_line.commands if self.line else []

    @property
    def parse_problem(self) -> str:
        """Returns why the command line could not be parsed, or empty. It does not itself parse the line."""
        return self.parsed_line.problem if "parsed_line" in vars(self) else getattr(self.line, "problem", "")

    @cached_property
    def edits(self) -> Sequence[ChangedFile]:
        if not (self.action.changes or self.may_write):
            return []
        from hardwon.guard.effects.edits import gather_edits

        return gather_edits(self)

    @cached_property
    def may_write(self) -> bool:
        if not (self.line and prefilter.may_write(self.line)):
            return False
        programs = {command.program for command in self.commands}
        return bool(self.parsed_line.opened) or not programs.isdisjoint(
            {"git", *prefilter.WRITERS, *prefilter.SOMETIMES_WRITERS}
        )

    @cached_property
    def may_read(self) -> bool:
        return bool(self.line) and prefilter.may_read(self.line)

    @cached_property
    def may_change_files_indirectly(self) -> bool:
        """Returns whether it may change files in ways that `edits` does not show."""
        if self.may_write:
            is_vague = self.parsed_line.unresolved or any(edit.lost_after or not edit.whole for edit in self.edits)
            return bool(is_vague) or not all(
                prefilter.has_no_implicit_writes(one.words, writing=True) for one in self.commands
            )
        if self.line:
            return not prefilter.is_read_only(self.line)
        return any(name.startswith("mcp:") and not name.startswith("mcp:hardwon:") for name in self.action.tools[:1])

    @property
    def may_run_git(self) -> bool:
        """Returns whether it may run a git command that changes the working tree."""
        return "git" in self.line and any(verb in self.line for verb in prefilter.GIT_MOVING)

    @cached_property
    def input_text(self) -> str | None:
        """Returns all values in the tool's input as text, one on each line, or None if the input was not recorded."""
        found, waiting = [], list(self.action.input.values())[::-1]
        while waiting:
            if isinstance(value := waiting.pop(), dict | list):
                waiting += list(value.values() if isinstance(value, dict) else value)[::-1]
            elif value is not None:
                found.append(str(value).lower() if isinstance(value, bool) else str(value))
        return "\n".join(found)

    @cached_property
    def reads(self) -> list[tuple[int, list[str]]]:
        """Returns the files that the call reads, as (index of the shell command or -1, the file's names)."""
        if not (self.action.reads or self.may_read):
            return []
        from hardwon.guard.effects.reads import gather_reads

        return gather_reads(self)

    @cached_property
    def commits(self) -> list[tuple[int, Sequence[ChangedFile] | None]]:
        """Returns each `git commit` of the line: its index, and the files that it would commit, if known."""
        from hardwon.guard.effects.commits import gather_commits

        return gather_commits(self)

    def message_of_command(self, place: int) -> tuple[str | None, bool] | None:
        """Returns the commit, tag or pull request message of the command at index `place`."""
        if place not in self._messages:
            from hardwon.guard.effects.commits import commit_tag_or_pr_message

            self._messages[place] = commit_tag_or_pr_message(self, place)
        return self._messages[place]

    def worktree(self, root: str) -> Worktree:
        """Returns the state of a worktree, listed once for the call. Raises OSError."""
        from hardwon.base.worktree import Worktree

        return self.worktrees.get(root) or self.worktrees.setdefault(root, Worktree(root))

    def absolute_path(self, path: str) -> str:
        return os.path.join(self.cwd, os.path.expanduser(system.native_path(path.replace("\0", ""))))

    def resolved_path(self, path: str) -> str:
        return os.path.realpath(self.absolute_path(path)) if self.live else os.path.normpath(self.absolute_path(path))

    def relative_path(self, path: str) -> str:
        """Converts an absolute path to one from the workspace root. Returns an empty string if it is outside."""
        root = self.root_for_path(path) or self.root
        start = os.path.join(root, "")
        if system.fold_case(path).startswith(system.fold_case(start)):
            return path[len(start) :].replace(os.sep, "/")
        return "." if system.fold_case(path) == system.fold_case(root) else ""

    def matchable_paths(self, *paths: str) -> list[str]:
        """Returns a file's paths in the form that rules match: relative to the workspace, or else starting with `~/`.

        A file outside both the workspace and the home folder has none.
        """
        if found := [name for name in dict.fromkeys(map(self.relative_path, paths)) if name]:
            return found
        home = os.path.join(os.path.expanduser("~"), "")
        return ["~/" + path[len(home) :].replace(os.sep, "/") for path in dict.fromkeys(paths) if path.startswith(home)]

    def folder_of_command(self, place: int | None) -> str | None:
        """Returns the absolute folder in which the command at index `place` runs, or None if that cannot be told."""
        if place is None:
            return self.resolved_path(".")
        if place not in self._folders:
            from hardwon.guard.shell.arguments import working_folder_of_command

            folder = working_folder_of_command(self.commands, place)
            self._folders[place] = None if folder is None else self.resolved_path(folder or ".")
        return self._folders[place]

    def root_for_command(self, place: int | None) -> str | None:
        """Returns the workspace root for the command at index `place`, or None for another repository or host."""
        if place is not None and self.commands[place].where == "host":
            return None
        return self.root_for_path(self.folder_of_command(place) or self.resolved_path(".")) if self.live else self.root

    def runs_in_this_workspace(self, place: int | None) -> bool:
        """Returns whether the command at index `place` runs in this workspace, so that its rules apply."""
        if not self.live or not (self.is_visiting or (place is not None and self._may_use_other_folder(place))):
            return True
        folder = self.folder_of_command(place) or self.resolved_path(".")
        return bool(self.relative_path(folder)) or not (self.is_visiting or Workspace.find(folder))

    def _may_use_other_folder(self, place: int) -> bool:
        command = self.commands[place]
        return bool(command.cwd) or any(word.startswith(("/", "~", "..")) for word in command.words[1:])

    def root_for_path(self, path: str) -> str | None:
        """Returns the workspace root in the git worktree that contains the path, or None for another repository."""
        if not self.live or path == self.root:
            return self.root
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in self._roots:
            ours, theirs = self._checkout, Checkout.find(folder)
            if ours is None or theirs is None:
                self._roots[folder] = self.root if theirs is None or theirs.top.startswith(self.root) else None
            elif theirs.common != ours.common:
                self._roots[folder] = None
            else:
                self._roots[folder] = theirs.top + self.root[len(ours.top) :]
        return self._roots[folder]

    @cached_property
    def _checkout(self) -> Checkout | None:
        return Checkout.find(self.root)
