"""Finds the files that a `git commit` would take in, and the message of a commit, tag, pull request or issue."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from hardwon.base.files import text_or_empty
from hardwon.base.workspace import FOLDER
from hardwon.guard.effects.changed_file import ChangedFile, skip_files_over_total_size
from hardwon.guard.shell import arguments
from hardwon.guard.shell.arguments import Arguments, options_with_values
from hardwon.guard.shell.reading import Command, ParsedLine, join_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hardwon.base.worktree import Worktree
    from hardwon.guard.effects.call import ResolvedCall


_NOT_COMMITTING = ("--dry-run", "--help", "-h", "--short", "--porcelain")
_SIGN_OFF = "Signed-off-by: "


def commit_command_indexes(call: ResolvedCall) -> list[int]:
    found = [(n, arguments.parse_git(command)) for n, command in enumerate(call.commands)]
    return [n for n, (verb, given) in found if verb == "commit" and not given.has_option(*_NOT_COMMITTING)]


def gather_commits(call: ResolvedCall) -> list[tuple[int, Sequence[ChangedFile] | None]]:
    return [(place, _committed_files(call, place)) for place in commit_command_indexes(call)]


def _committed_files(call: ResolvedCall, place: int) -> Sequence[ChangedFile] | None:
    if call.staged is not None or not call.live:
        return call.staged
    if (root := call.root_for_command(place)) is None:
        return []
    try:
        index = _SimulatedIndex(call, call.worktree(root))
    except OSError:
        return None
    for n in range(place + 1):
        if call.root_for_command(n) == root:
            index.apply_command(n, is_last=n == place)
    return index.staged_files()


class _SimulatedIndex:
    """Simulates git's index as the commands of a line change it."""

    def __init__(self, call: ResolvedCall, tree: Worktree) -> None:
        self.call = call
        self.tree = tree
        self.staged = {name: "index" for name, status in tree.status.items() if status.index != status.head}
        self.edits: dict[str, ChangedFile] = {}

    def apply_command(self, place: int, is_last: bool) -> None:
        for edit in self.call.edits:
            if edit.place == place and self.call.relative_path(edit.path) and not edit.makes_folder:
                self.edits |= {one.names[0]: one for one in edit.files_inside or [edit]}
        verb, given = arguments.parse_git(self.call.commands[place])
        if verb in ("add", "stage") and not given.has_option("-n", "--dry-run", "-N", "--intent-to-add"):
            self._apply_add(place, given)
        elif verb in ("rm", "mv") and not given.has_option("-n", "--dry-run"):
            removed = (
                self._names_matching_pathspecs(place, given.operands, list(self.staged))
                if given.has_option("--cached")
                else []
            )
            self.staged = {name: how for name, how in self.staged.items() if name not in removed}
            self.staged |= {name: "tree" for name, edit in self.edits.items() if edit.place == place}
        elif verb == "reset" or (verb == "restore" and given.has_option("-S", "--staged")):
            paths = [one for one in given.operands if not one.startswith("HEAD")]
            for name in self._names_matching_pathspecs(place, paths, list(self.staged)) if paths else list(self.staged):
                del self.staged[name]
        elif verb == "commit":
            self._apply_commit(place, given, is_last)

    def staged_files(self) -> list[ChangedFile]:
        incoming = self.tree.paths_being_merged_in()
        files = [self._changed_file(name, how) for name, how in sorted(self.staged.items()) if name not in incoming]
        # A rule quotes what it forbids.
        return skip_files_over_total_size([file for file in files if file and FOLDER not in file.names[0].split("/")])

    def _apply_add(self, place: int, given: Arguments) -> None:
        names = self._changed_names(tracked_only=given.has_option("-u", "--update"))
        if given.operands or not given.has_option("-A", "--all", "-u", "--update"):
            names = self._names_matching_pathspecs(place, given.operands, names)
        if given.has_option("-f", "--force"):
            names += self.tree.list_ignored_files([self._pathspec_from_root(place, one) for one in given.operands])
        else:
            unborn = [name for name in names if name not in self.tree.status and self.edits[name].is_new]
            names = sorted(set(names) - self.tree.ignored_among(unborn))
        self.staged |= dict.fromkeys(names, "tree")

    def _apply_commit(self, place: int, given: Arguments, is_last: bool) -> None:
        if given.has_option("-a", "--all"):
            self.staged |= dict.fromkeys(self._changed_names(tracked_only=True), "tree")
        elif given.operands:
            named = dict.fromkeys(
                self._names_matching_pathspecs(place, given.operands, self._changed_names(tracked_only=True)), "tree"
            )
            self.staged = self.staged | named if given.has_option("-i", "--include") else named
        if not is_last:
            self.staged = {}

    def _changed_names(self, tracked_only: bool) -> list[str]:
        status = self.tree.status
        names = [name for name, one in status.items() if one.index or one.head or not tracked_only]
        names += [
            name for name, edit in self.edits.items() if name not in status and not (tracked_only and edit.is_new)
        ]
        return list(dict.fromkeys([*names, *self.staged]))

    def _names_matching_pathspecs(self, place: int, specs: list[str], names: list[str]) -> list[str]:
        excluded = [one.split(")")[-1].lstrip(":!^") for one in specs if one.startswith((":!", ":^", ":(exclude"))]
        wanted = [one for one in specs if not one.startswith((":!", ":^", ":(exclude"))] or (["."] if excluded else [])
        taken, left = ([self._pathspec_from_root(place, one) for one in group] for group in (wanted, excluded))
        return [name for name in names if matches_pathspec(name, taken) and not matches_pathspec(name, left)]

    def _pathspec_from_root(self, place: int, word: str) -> str:
        """Converts a command's pathspec to one relative to the workspace root.

        The root or a folder above it gives ".".
        """
        if word.startswith(":/"):
            return word[2:] or "."
        path = os.path.normpath(os.path.join(self.call.folder_of_command(place) or self.tree.root, word))
        return (
            "."
            if os.path.join(self.tree.root, "").startswith(os.path.join(path, ""))
            else self.call.relative_path(path)
        )

    def _changed_file(self, name: str, how: str) -> ChangedFile | None:
        tree, path = self.tree, os.path.join(self.tree.root, name)
        status, edit = tree.status.get(name), self.edits.get(name) if how == "tree" else None
        file = ChangedFile([name], self._make_before_after_reader(name, how, edit))
        file.path = path
        if edit:
            file.deletes, file.source, file.moved_to = edit.deletes, edit.source, edit.moved_to
            file.whole, file.lost_after = edit.whole, edit.lost_after
        else:
            file.deletes = not (status and status.index) if how == "index" else not os.path.lexists(path)
            file.source, file.moved_to = (
                [one for one in (names.get(name),) if one] for names in (tree.renamed_from, tree.new_paths_by_old_path)
            )
        was_there = bool(status.head) if status else bool(edit and not edit.is_new)
        file.is_new = not (was_there or file.deletes)
        return None if file.deletes and not was_there else file

    def _make_before_after_reader(self, name: str, how: str, edit: ChangedFile | None) -> Callable[[], tuple[str, str]]:
        tree = self.tree
        old = edit.source[0] if edit and edit.source else tree.renamed_from.get(name, name)
        if old not in tree.status and edit:  # unchanged until this line, so the file still has HEAD's text
            return lambda: edit.texts
        before = tree.stored.lazy_text(tree.status[old].head if old in tree.status else "")
        if how == "index":
            after = tree.stored.lazy_text(tree.status[name].index)
            return lambda: (before(), after())
        return lambda: (before(), edit.texts[1] if edit else text_or_empty(os.path.join(tree.root, name)))


def matches_pathspec(name: str, specs: list[str]) -> bool:
    return any(spec in (".", name) or name.startswith(spec + "/") or fnmatchcase(name, spec) for spec in specs if spec)


def commit_tag_or_pr_message(call: ResolvedCall, place: int) -> tuple[str | None, bool] | None:
    """Returns the commit, tag or pull request message of the command at index `place`, also from a file."""

    def read_message_file(word: str) -> str | None:
        path = call.resolved_path(join_path(call.folder_of_command(place) or "", word))
        if written := next((edit for edit in call.edits if edit.path == path), None):
            return None if written.lost_after or not written.whole else written.texts[1]
        return (text_or_empty(path) or None) if call.live else None

    return _message_in_arguments(call.parsed_line, place, read_message_file)


def _message_in_arguments(
    reading: ParsedLine, place: int, read: Callable[[str], str | None]
) -> tuple[str | None, bool] | None:
    """Extracts the message from a git or gh command's arguments, or returns None if the command has no message.

    The result is the text (None if it cannot be known) and whether it lacks a title. Shell expansions are left as
    written. `read` loads a file that the command names.
    """
    command = reading.commands[place]

    def text_of_file_or_stdin(path: str) -> str | None:
        return command.stdin if path in ("-", "/dev/stdin") else reading.piped.get(path) or read(path)

    title, parts = (
        _gh_command_message(command, text_of_file_or_stdin)
        if command.program == "gh"
        else _git_command_message(command, text_of_file_or_stdin)
    )
    if not parts and not title:
        return None
    known = [part.strip("\n") for part in (title, *parts) if part is not None]
    text = "\n\n".join(filter(None, known))
    return text if len(known) > len(parts) else None, command.program == "gh" and not title


def _git_command_message(command: Command, text_in: Callable[[str], str | None]) -> tuple[str, list[str | None]]:
    verb, given = arguments.parse_git(command)
    if verb not in ("commit", "tag", "merge", "notes", "stash") or given.has_option("--fixup", "--squash", "--dry-run"):
        return "", []
    parts: list[str | None] = [*given.values("-m", "--message"), *map(text_in, given.values("-F", "--file"))]
    trailers = [one if ":" in one else one.replace("=", ": ", 1) for one in given.values("--trailer")]
    if verb == "commit" and given.has_option("-s", "--signoff"):
        trailers.append(_SIGN_OFF + "the committer")
    return "", [*parts, "\n".join(trailers)] if parts else []


def _gh_command_message(command: Command, text_in: Callable[[str], str | None]) -> tuple[str, list[str | None]]:
    noun = next((word for word in command.words[1:] if word in ("pr", "issue", "release")), "")
    given = Arguments(command.words[1:], options_with_values("gh", noun) or "")
    bodies: list[str | None] = [*given.values("-b", "--body", "--notes", "--comment")]
    bodies += map(text_in, given.values("-F", "--body-file", "--notes-file"))
    return (given.value("-t", "--title", "--subject"), [one for one in bodies if one != ""]) if noun else ("", [])
