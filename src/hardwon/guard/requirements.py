"""Tracks whether the steps in a rule's `requires`, such as running the tests, were done after the last edit."""

from __future__ import annotations

import os
import posixpath
from itertools import takewhile

from hardwon.base import git, globs, reflog
from hardwon.base.files import changed_at
from hardwon.base.memory import LogBackedDict
from hardwon.base.strings import checksum
from hardwon.guard.effects.changed_file import is_generated_by_tools, is_source_code_file
from hardwon.guard.effects.commands import git_replaces_files_between, matching_commands
from hardwon.guard.matchers import paths
from hardwon.guard.prefilter import READERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from hardwon.base.commit_log import RemovedPathsAndTasks
    from hardwon.base.conversation import Conversation
    from hardwon.base.workspace import Workspace
    from hardwon.base.worktree import Worktree
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.shell import Command


_LOGS = ("nohup.out", ".log", ".pid")
_DATA = (".out", ".err", ".tmp", ".jsonl", ".db", ".sqlite", ".sqlite3", "-wal", "-shm", "-journal")
_REPORTING = ("report", "coverage", "junit", "result")
_INTERPRETERS = ("bash", "sh", "python", "python3", "node", "ruby", "tsx")
_MAX_REPORTS = 2000
_DEFAULT_BRANCHES = ("origin/HEAD", "main", "master")
_HARMLESS = {"git", "gh", "echo", "printf", "tee", "cd", "ls", "true", "exit"}
_PACKAGE_FOLDERS = ("packages", "apps", "services", "crates", "libs", "modules", "plugins")
_NO_PACKAGES = (".", "test", "tests", "__tests__", "spec", "e2e", "build", "src", "scripts")
_ONLY_SHOWING = {"--help", "--version", "--collect-only", "--dry-run"}
# Options whose value, or mere presence, leaves some of the work out.
_SELECTING = (
    *("-k", "-m", "-t", "-p", "-run", "--deselect", "--ignore", "--lf", "--last-failed", "--grep", "--filter"),
    *("--test", "--skip", "--exclude", "--only", "--package", "--lib", "--changed"),
)


class RequiredStepTracker:
    """Checks and records required steps against the state of a working tree.

    `counted` are globs for the files whose edits count; with none, all do. Raises OSError if git cannot tell.
    """

    def __init__(self, workspace: Workspace, tree: Worktree, conversation: Conversation | None = None) -> None:
        self.tree = tree
        self.conversation = conversation
        self.proofs = open_run_records(workspace, tree.root)
        self.files_that_outdated_run: list[str] = []  # the files whose change undid a success

    def is_met(self, sort: str, values: list[str], counted: list[str]) -> bool:
        if not self.proofs.readable:
            raise OSError("the record of earlier runs cannot be read")
        changed = self._files_changed_since_state(self.proofs.values.get(step_key(sort, values, counted)), counted)
        if changed == []:
            return True
        self.files_that_outdated_run = changed or []
        if counted and not self._has_unpushed_changes(counted):
            return True  # nothing that counts was edited at all
        if not self.proofs.is_writable():
            raise OSError("a run cannot be recorded")
        return False

    def record_step_success(
        self, sort: str, values: list[str], counted: list[str], packages: Sequence[str] = ()
    ) -> None:
        """Records that a required step succeeded, along with the current state of the changed files.

        If the run covered only some `packages`, changed files in other packages remain untested.
        """
        files = self.tree.object_ids(_files_whose_edits_count(self.tree.status, counted))
        if packages:
            earlier = self._files_changed_since_state(self.proofs.values.get(step_key(sort, values, counted)), counted)
            due = list(files) if earlier is None else earlier
            files |= {name: "untested" for name in due if all(self._is_in_other_package(name, one) for one in packages)}
        self.proofs.set(step_key(sort, values, counted), {"head": self.tree.head, "files": files})
        self.proofs.save()
        self.proofs.compact()

    def record_report_files(self, nanoseconds: int) -> None:
        """Records the non-code files that a required run wrote as its reports, so that they do not count as edits."""
        names = [name for name in self.tree.status if not is_source_code_file(name) and not is_generated_by_tools(name)]
        written = [name for name in names if changed_at(os.path.join(self.tree.root, name)) >= nanoseconds]
        is_new = {name: not self.tree.status[name].head for name in written}
        reports = [name for name in written if is_new[name] or any(word in name.lower() for word in _REPORTING)]
        self.proofs.set("reports", list(dict.fromkeys([*self.proofs.get("reports", []), *reports]))[-_MAX_REPORTS:])
        self.proofs.save()

    def has_edits_since(self, counted: list[str], nanoseconds: int) -> bool:
        paths = (os.path.join(self.tree.root, name) for name in _files_whose_edits_count(self.tree.status, counted))
        return any(changed_at(path) >= nanoseconds for path in paths)

    def has_changes_in_paths(self, paths: list[str]) -> bool:
        """Returns whether any of the paths is changed: uncommitted, or ahead of the upstream or the default branch."""
        if _files_whose_edits_count(self.tree.status, paths):
            return True
        branch = self.tree.checkout.branch if self.tree.checkout else ""
        bases = ["@{upstream}", *(_DEFAULT_BRANCHES if branch not in _DEFAULT_BRANCHES else ())]
        ahead = next((names for base in bases if (names := self._files_changed_since(base)) is not None), None)
        # A push empties what is ahead, so the turn's own commits count too.
        return bool(
            _files_whose_edits_count(ahead or [], paths)
            or _files_whose_edits_count(self._files_committed_in_conversation(in_turn=ahead is not None), paths)
        )

    def _has_unpushed_changes(self, counted: list[str]) -> bool:
        """Returns whether a file matching `counted` is modified, committed in this conversation, or not pushed."""
        found = _files_whose_edits_count(self.tree.status, counted) or _files_whose_edits_count(
            self._files_committed_in_conversation(in_turn=False), counted
        )
        return bool(found or _files_whose_edits_count(self._files_changed_since("@{upstream}") or [], counted))

    def _files_changed_since(self, base: str) -> list[str] | None:
        if not self.tree.head:
            return None
        return git.run_and_list_names(self.tree.root, "diff", "-z", "--name-only", "--relative", f"{base}...HEAD", "--")

    def _files_committed_in_conversation(self, in_turn: bool) -> list[str]:
        checkout, conversation = self.tree.checkout, self.conversation
        if checkout is None or conversation is None:
            return []
        mark = (conversation.turn_marks if in_turn else conversation.marks)[checkout.top]
        runs = reflog.consecutive_commit_ranges(reflog.head_moves_since(checkout, mark))
        return [name for run in runs for name in self.tree.files_committed_since(*run)]

    def _files_changed_since_state(self, state: Any, counted: list[str]) -> list[str] | None:
        """Returns the files that differ from a recorded state of the tree, or None if no state was recorded."""
        tree = self.tree
        if not isinstance(state, dict):
            return None
        try:
            committed = tree.files_committed_since(state["head"])
        except OSError:  # that commit is gone
            return None
        names = _files_whose_edits_count([*state["files"], *tree.status, *committed], counted)
        reports = set(self.proofs.get("reports", list[str]()))
        names = [name for name in names if name not in reports and not self._is_live_log_file(name)]
        changed, now = [], tree.object_ids([name for name in names if name in tree.status or name in state["files"]])
        for name in names:
            in_head = tree.status[name].head if name in tree.status else ""
            old, new = committed.get(name, (in_head, in_head))
            if state["files"].get(name, old) != now.get(name, new):
                changed.append(name)
        return changed

    def _is_live_log_file(self, name: str) -> bool:
        """Returns whether a file looks like a log or data file that a running program keeps writing to."""
        is_untracked = name not in self.tree.status or not self.tree.status[name].head
        return name.endswith(_LOGS) or (is_untracked and name.endswith(_DATA))

    def _is_in_other_package(self, name: str, package: str) -> bool:
        """Returns whether a file is code of another package, in a language that this package also uses."""
        parent = posixpath.dirname(package)
        if name.startswith(f"{package}/") or "/" not in name or not is_source_code_file(name):
            return False
        if parent and name.startswith(f"{parent}/"):
            return "/" in name.removeprefix(f"{parent}/")
        return bool(
            git.run_and_list_names(self.tree.root, "ls-files", "-z", "--", f"{package}/*{posixpath.splitext(name)[1]}")
        )


def describe_impossible_steps(leftovers: RemovedPathsAndTasks, steps: list[tuple[str, list[str]]]) -> str:
    """Names the deleted script or file that makes all of the required steps impossible, or returns empty."""
    found = [_describe_removed_path_or_task(leftovers, sort, value) for sort, values in steps for value in values]
    return found[0] if all(found) else ""


def path_needed_by_step(sort: str, value: str) -> str:
    """Returns the file or folder that a step of `requires` needs, or empty."""
    from hardwon.base.commit_log import path_named_by_glob

    if sort in ("read", "changed"):
        return path_named_by_glob(value if "/" in value or "*" in value else f"/{value}")
    words = value.split()
    script = words[1] if words[0] in _INTERPRETERS and words[1:] else words[0]
    return path_named_by_glob(script) if sort != "tool" and "/" in script and "*" not in script else ""


def _describe_removed_path_or_task(leftovers: RemovedPathsAndTasks, sort: str, value: str) -> str:
    if not (path := path_needed_by_step(sort, value)):
        return leftovers.describe_removed_task(value.split()) if sort in ("command", "ran") else ""
    is_there = os.path.lexists(os.path.join(leftovers.root, path)) or (
        "/" not in value and leftovers.exists_in_any_folder(path)
    )
    return f"`{path}`" if not is_there and leftovers.removed_paths([path]) else ""


def open_run_records(workspace: Workspace, root: str) -> LogBackedDict:
    return LogBackedDict(workspace, "proofs", root)


def step_key(sort: str, values: list[str], counted: list[str]) -> str:
    return checksum(values[0], counted) if sort == "command" else checksum(sort, values, counted)


def _files_whose_edits_count(names: Iterable[str], paths: list[str]) -> list[str]:
    return [
        one
        for one in dict.fromkeys(names)
        if (not paths or globs.matches(paths, one)) and not is_generated_by_tools(one)
    ]


def index_of_successful_run(pattern: str, counted: list[str], call: ResolvedCall) -> int | None:
    """Finds the command in a successful line that fulfils a required pattern, and returns its index or None.

    It counts only if the line's success proves that it ran, and nothing later in the line edits a file.
    """
    runs = [
        n
        for n in matching_commands([pattern], call, through_runners=True)
        if _succeeded_and_is_not_dry_run(call.commands[n])
    ]
    is_edited = runs and any(edit.place > runs[-1] and paths.globs_cover_file(counted, edit) for edit in call.edits)
    return (
        runs[-1]
        if runs and not is_edited and not git_replaces_files_between(call, runs[-1], len(call.commands))
        else None
    )


def packages_covered_by_command(call: ResolvedCall, place: int) -> list[str]:
    """Returns the monorepo packages that a command is limited to by its folder or arguments. Empty means all."""
    folder = call.folder_of_command(place) or call.root
    named = (os.path.normpath(os.path.join(folder, word)) for word in call.commands[place].words[1:] if "/" in word)
    inner = [_package_folder(call, path) for path in named if os.path.exists(path)]
    if inner and all(posixpath.basename(posixpath.dirname(one)) in _PACKAGE_FOLDERS for one in inner):
        return inner
    return list(filter(None, [_package_folder(call, folder)]))


def _package_folder(call: ResolvedCall, path: str) -> str:
    """Returns the folder of the package that contains a path: `packages/ui` for `packages/ui/tests/a.ts`."""
    parts = list(takewhile(lambda part: part not in _NO_PACKAGES, call.relative_path(path).split("/")))
    size = next((at + 2 for at, part in enumerate(parts) if part in _PACKAGE_FOLDERS), len(parts))
    return "/".join(parts[:size])


def index_of_failed_run(pattern: str, call: ResolvedCall) -> int | None:
    """Returns the index of the matching command that caused a line to fail, or None. Only the last can be blamed."""
    last = len(call.commands) - 1
    runs = matching_commands([pattern], call, through_runners=True)
    return next((n for n in (*call.commands[last].route, last) if n in runs), None) if runs else None


def edits_may_follow(place: int, required: list[str], call: ResolvedCall) -> bool:
    """Returns whether a program that might edit files runs after this one, as in `pytest && ./format.sh`."""
    checks = matching_commands(required, call, through_runners=True)
    later = (one for n, one in enumerate(call.commands) if n > place and n not in checks and not one.by_runner)
    return any(one.program not in READERS | _HARMLESS and place not in one.route for one in later)


def selected_tests(command: Command) -> list[str]:
    """Returns the arguments that limit a test run. With none, it runs everything."""
    from hardwon.guard.shell.arguments import Arguments, options_with_values

    given = Arguments(command.words[1:], options_with_values(command.program) or "")
    chosen = [f"{name}={value}" for name, value in given.options if name.startswith(_SELECTING)]
    operands = [word.removeprefix("./").rstrip("./") for word in given.operands]
    return sorted({*chosen, *filter(None, operands)})


def wider_test_selection(run: list[str], earlier: list[str] | None) -> list[str]:
    return earlier if earlier is not None and runs_fewer_tests(run, earlier) else run


def runs_fewer_tests(run: list[str], than: list[str]) -> bool:
    return run != than and all(
        any(one == word or one.startswith((f"{word}/", f"{word}::")) for one in run) for word in than
    )


def _succeeded_and_is_not_dry_run(command: Command) -> bool:
    return command.proven and not _ONLY_SHOWING & set(command.words)
