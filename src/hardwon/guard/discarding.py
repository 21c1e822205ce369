"""Calls that throw uncommitted work away: the rules that the person approved, or files that may hold their work."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from hardwon.disk import git
from hardwon.disk.workspace import FOLDER
from hardwon.shell import git_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.disk.workspace import Workspace
    from hardwon.effects.call import ResolvedCall
    from hardwon.effects.changed_file import ChangedFile


class Discard:
    """`paths` are absolute, and `/` is everything. `takes` holds "tracked", "untracked" and "ignored"."""

    def __init__(self, paths: list[str], takes: set[str], is_stash: bool = False) -> None:
        self.paths, self.takes, self.is_stash = paths, takes, is_stash

    def covers(self, path: str) -> bool:
        return any(f"{path}/".startswith(os.path.join(one, "")) or fnmatchcase(path, one) for one in self.paths)


def of_rules(workspace: Workspace, call: ResolvedCall) -> str:
    """Returns what the call does to the rules or the hook entries, or empty."""
    from hardwon.rules import approved

    found = [one for one in _discards(call) if one.covers(workspace.rules) or FOLDER in "".join(one.paths)]
    if any("ignored" in one.takes for one in found):
        return "removes ignored files, and the clients' hook entries are among them"
    held = approved.held(workspace) if found else {}
    for path, state in _uncommitted(workspace.root, [workspace.rules]).items() if found else ():
        # A plain stash is mostly popped at once, and until then the approved version holds.
        taking = [one for one in found if state in one.takes and one.covers(path)]
        is_lost = any(not one.is_stash or state == "untracked" for one in taking)
        if is_lost and path.endswith(".md") and not path.endswith("/README.md") and path not in held:
            return "takes away rules that are not committed yet"
    return ""


def of_others_work(call: ResolvedCall, disputed: list[str]) -> str:
    """Returns the question for a line that discards a disputed file's changes, or empty."""
    found = [one for one in _discards(call) if not one.is_stash]
    replaced = {one.path for edit in call.edits for one in (edit, *edit.within) if _is_replaced(one)}
    at_risk = [path for path in disputed if path in replaced or any(one.covers(path) for one in found)]
    for path, state in _uncommitted(call.root, at_risk).items() if at_risk else ():
        if path in replaced or any(state in one.takes and one.covers(path) for one in found):
            return f"This discards the changes in {call.name(path)}, which may be yours and not the agent's."
    return ""


def _is_replaced(file: ChangedFile) -> bool:
    changes = getattr(file, "changes", ())
    return (file.deletes and not file.moved_to) or any(change.kind == "write" for change in changes)


def _discards(call: ResolvedCall) -> Iterator[Discard]:
    has_added = False
    for place, command in enumerate(call.commands):
        verb, given = git_commands.parse(command)
        if not verb or given.has("--help") or call.root_at(place) is None:
            continue
        folder = call.folder(place) or call.cwd
        named = ["/" if word[:1] == ":" else os.path.normpath(os.path.join(folder, word)) for word in given.operands]
        has_added |= verb in ("add", "stage")
        changed = {"tracked", "untracked"} if has_added else {"tracked"}
        is_forced = given.has("-f", "--force", "--discard-changes") and "--" not in command.words
        if (verb == "reset" and given.has("--hard")) or (verb in ("checkout", "switch") and is_forced):
            yield Discard(["/"], changed)
        elif (verb == "checkout" and not given.has("-b", "-B")) or (
            verb == "restore" and (given.has("-W", "--worktree") or not given.has("-S", "--staged"))
        ):
            yield Discard(named, {"tracked"})
        elif verb == "clean" and not given.has("-n", "--dry-run"):
            takes = {"ignored"} if given.has("-X") else {"untracked", "ignored"} if given.has("-x") else {"untracked"}
            yield Discard(named or [folder], takes)
        elif verb == "stash" and given.operands[:1] not in (["show"], ["list"], ["pop"], ["apply"], ["drop"]):
            takes = changed | ({"untracked"} if given.has("-u", "--include-untracked") else set())
            takes |= {"untracked", "ignored"} if given.has("-a", "--all") else set()
            is_limited = "--" in command.words or (given.operands[:1] == ["push"] and given.operands[1:])
            yield Discard(named if is_limited else ["/"], takes, is_stash=True)


def _uncommitted(root: str, paths: list[str]) -> dict[str, str]:
    """Returns "tracked" or "untracked" for each file that differs from HEAD, at or below these paths."""
    specs = [f":(literal){path}" for path in paths]
    tracked = git.names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", "HEAD", "--", *specs) or []
    untracked = git.names(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *specs) or []
    states = dict.fromkeys(tracked, "tracked") | dict.fromkeys(untracked, "untracked")
    return {os.path.join(root, name): state for name, state in states.items()}
