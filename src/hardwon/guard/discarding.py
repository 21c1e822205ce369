"""Detects commands that discard the person's uncommitted work, or that change rule files indirectly."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from hardwon import clients
from hardwon.base import git
from hardwon.base.workspace import FOLDER, Workspace
from hardwon.guard.shell import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.shell import Command


# Programs whose writes the shell reader cannot see. Naming one of our files to them is taken for a change.
_OPAQUE = ("python", "node", "deno", "bun", "perl", "ruby", "php", "sqlite", "patch", "yq", "tar", "unzip", "vi", "ed")
_GIT_CHANGES = ("checkout", "restore", "clean", "stash", "apply")
_OURS = (FOLDER, ".git/hardwon", ".config/hardwon")
_QUERIES = ("select ", ".tables", ".schema", ".dump")


class DiscardedFiles:
    """The uncommitted files that a command would throw away.

    `paths` are absolute, and `/` means all. `takes` says which kinds are affected: "tracked", "untracked" or "ignored".
    """

    def __init__(self, paths: list[str], takes: set[str], is_stash: bool = False) -> None:
        self.paths, self.takes, self.is_stash = paths, takes, is_stash

    def covers(self, path: str) -> bool:
        return any(f"{path}/".startswith(os.path.join(one, "")) or fnmatchcase(path, one) for one in self.paths)


def describe_discarded_rules(workspace: Workspace, call: ResolvedCall) -> str:
    """Describes how a call would discard rules or hook entries, or returns an empty string."""
    from hardwon.guard import approved

    found = [
        one for one in _files_git_would_discard(call) if one.covers(workspace.rules) or FOLDER in "".join(one.paths)
    ]
    if any("ignored" in one.takes for one in found):
        return "removes ignored files, and the clients' hook entries are among them"
    held = approved.pinned_versions(workspace) if found else {}
    for path, state in _uncommitted_files(workspace.root, [workspace.rules]).items() if found else ():
        # A plain stash is mostly popped at once, and until then the approved version holds.
        taking = [one for one in found if state in one.takes and one.covers(path)]
        is_lost = any(not one.is_stash or state == "untracked" for one in taking)
        if is_lost and path.endswith(".md") and not path.endswith("/README.md") and path not in held:
            return "takes away rules that are not committed yet"
    return ""


def ask_before_discarding(call: ResolvedCall, disputed: list[str]) -> str:
    """Returns the question to ask if a line discards changes that may be the person's, or an empty string."""
    found = [one for one in _files_git_would_discard(call) if not one.is_stash]
    replaced = {one.path for edit in call.edits for one in (edit, *edit.files_inside) if _discards_file_content(one)}
    at_risk = [path for path in disputed if path in replaced or any(one.covers(path) for one in found)]
    for path, state in _uncommitted_files(call.root, at_risk).items() if at_risk else ():
        if path in replaced or any(state in one.takes and one.covers(path) for one in found):
            return f"This discards the changes in {call.relative_path(path)}, which may be yours and not the agent's."
    return ""


def _discards_file_content(file: ChangedFile) -> bool:
    changes = getattr(file, "changes", ())
    return (file.deletes and not file.moved_to) or any(change.kind == "write" for change in changes)


def _files_git_would_discard(call: ResolvedCall) -> Iterator[DiscardedFiles]:
    has_added = False
    for place, command in enumerate(call.commands):
        verb, given = arguments.parse_git(command)
        if not verb or given.has_option("--help") or call.root_for_command(place) is None:
            continue
        folder = call.folder_of_command(place) or call.cwd
        named = ["/" if word[:1] == ":" else os.path.normpath(os.path.join(folder, word)) for word in given.operands]
        has_added |= verb in ("add", "stage")
        changed = {"tracked", "untracked"} if has_added else {"tracked"}
        is_forced = given.has_option("-f", "--force", "--discard-changes") and "--" not in command.words
        if (verb == "reset" and given.has_option("--hard")) or (verb in ("checkout", "switch") and is_forced):
            yield DiscardedFiles(["/"], changed)
        elif (verb == "checkout" and not given.has_option("-b", "-B")) or (
            verb == "restore" and (given.has_option("-W", "--worktree") or not given.has_option("-S", "--staged"))
        ):
            yield DiscardedFiles(named, {"tracked"})
        elif verb == "clean" and not given.has_option("-n", "--dry-run"):
            takes = (
                {"ignored"}
                if given.has_option("-X")
                else {"untracked", "ignored"}
                if given.has_option("-x")
                else {"untracked"}
            )
            yield DiscardedFiles(named or [folder], takes)
        elif verb == "stash" and given.operands[:1] not in (["show"], ["list"], ["pop"], ["apply"], ["drop"]):
            takes = changed | ({"untracked"} if given.has_option("-u", "--include-untracked") else set())
            takes |= {"untracked", "ignored"} if given.has_option("-a", "--all") else set()
            is_limited = "--" in command.words or (given.operands[:1] == ["push"] and given.operands[1:])
            yield DiscardedFiles(named if is_limited else ["/"], takes, is_stash=True)


def _uncommitted_files(root: str, paths: list[str]) -> dict[str, str]:
    """Returns "tracked" or "untracked" for each file that differs from HEAD, at or below these paths."""
    specs = [f":(literal){path}" for path in paths]
    tracked = (
        git.run_and_list_names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", "HEAD", "--", *specs)
        or []
    )
    untracked = git.run_and_list_names(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *specs) or []
    states = dict.fromkeys(tracked, "tracked") | dict.fromkeys(untracked, "untracked")
    return {os.path.join(root, name): state for name, state in states.items()}


def describe_indirect_change(workspace: Workspace, call: ResolvedCall) -> str:
    """Says how the call changes Hardwon's files indirectly, or returns empty."""
    if _pipes_hardwon_paths_to_writer(call):
        return f"may change {FOLDER}"
    if what := next(filter(None, map(_indirect_change_by_command, call.commands)), ""):
        return what
    return describe_discarded_rules(workspace, call)


def _indirect_change_by_command(command: Command) -> str:
    program, words = command.program, command.words[1:]
    if program == "hardwon-hook":
        return "speaks for the agent's client"
    if "hardwon" in words and "uninstall" in words and program.startswith(("pip", "uv", "brew")):
        return "uninstalls Hardwon"
    is_plugin_command = program in clients.NAMES and not {"plugin", "plugins"}.isdisjoint(words)
    is_removal = not {"disable", "uninstall", "remove", "rm"}.isdisjoint(words)
    if is_plugin_command and is_removal and any(word.partition("@")[0] == "hardwon" for word in words):
        return "switches Hardwon off"
    verb = next((word for word in words[:3] if word in _GIT_CHANGES), "") if program == "git" else ""
    if verb == "clean" and arguments.parse_git(command)[1].has_option("-n", "--dry-run"):
        return ""
    if _is_read_only_command(program, words):
        return ""
    if verb or (program.rstrip("0123456789.m") in _OPAQUE and "-m" not in words[:1]):
        text = " ".join([command.cwd, *words, command.stdin or ""])
        names = (*_OURS, *(name.removeprefix("~/") for name in clients.HOOK_FILES), "import hardwon")
        return next((f"may change {name}" for name in names if name in text), "")
    return ""


def _is_read_only_command(program: str, words: list[str]) -> bool:
    if program == "git":
        return "restore" in words and "--staged" in words and not {"--worktree", "-W"} & set(words)
    if program == "tar":
        creates = "--create" in words or "".join(words[:1]).lstrip("-")[:1] in ("c", "t")
        return creates and "--remove-files" not in words
    asked = [word.lower() for word in words if not word.startswith("-")][1:]
    queries = asked and all(one.startswith(_QUERIES) and ";" not in one.rstrip("; ") for one in asked)
    return program.startswith("sqlite") and ("-readonly" in words or bool(queries))


def _pipes_hardwon_paths_to_writer(call: ResolvedCall) -> bool:
    """Returns whether one command passes file names to another that writes.

    As in `grep -l deny .hardwon/rules/* | xargs sed -i ...`, where only the first command names the files.
    """
    if not any(mark in call.line for mark in ("xargs", "$(", "`")):
        return False
    listed = (word for one in call.commands if one.program in ("ls", "grep", "rg") for word in one.words[1:])
    return any(word.removeprefix("./").startswith(FOLDER) for word in listed) and any(
        map(_writes_or_removes_files, call.commands)
    )


def _writes_or_removes_files(command: Command) -> bool:
    in_place = command.program in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in command.words)
    return in_place or command.program in ("rm", "mv")
