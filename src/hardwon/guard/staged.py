"""The edit and commit rules, applied to what git is about to commit."""

import os
from collections.abc import Callable

from hardwon.disk import git
from hardwon.disk.workspace import FOLDER
from hardwon.effects.changed_file import ChangedFile
from hardwon.effects.history import History
from hardwon.guard.judging import by_rules
from hardwon.guard.scopes import Scopes
from hardwon.guard.turn_changes import by_workspace
from hardwon.model import globs
from hardwon.model.errors import BadInput
from hardwon.model.rule import Rule
from hardwon.model.tool_call import ToolCall
from hardwon.model.verdict import Unknown, Verdict

_NO_BLOB = "0" * 7


class _NoConversation(History):
    """A person commits, or CI checks: what an agent read, ran or was asked for cannot be told."""

    def __init__(self, live: History, names: list[str]) -> None:
        self.live = live
        self.names = names

    def met(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        if sort != "changed":
            raise Unknown
        return any(globs.matches(values, name) for name in self.names) or self.live.met(sort, values, counted, root)

    def asked(self, rule: Rule, phrases: list[str]) -> bool:
        raise Unknown


def judge_diff(scopes: Scopes, base: str = "") -> Verdict:
    """The index against HEAD, or against where it parted from `base`. Paths are from the outermost workspace."""
    top = scopes.book.workspace.outermost
    verdict = Verdict([])
    for book, files in by_workspace(scopes, top, _files(top.root, base)):
        call = scopes.resolve(book, ToolCall())
        call.edits = call.staged = files
        call.history = _NoConversation(call.history, [file.names[0] for file in files])
        found = by_rules(book, call)
        for match in found.matches:
            match.path = match.path and top.relative(os.path.join(match.root, match.path))
        verdict = verdict.joined(found)
    return verdict


def _files(root: str, base: str) -> list[ChangedFile]:
    against = [(git.output(root, "merge-base", "--end-of-options", base, "HEAD") or "").strip()] if base else []
    listing = git.names(root, "diff", "--cached", "--raw", "-z", "-M", "--relative", "--no-abbrev", *against)
    if listing is None or against == [""]:
        raise BadInput("no_diff", f"git cannot compare with {base!r}" if base else "--staged needs a git repository")
    files, blobs = [], git.Blobs(root)
    entries = iter(listing)
    for entry in entries:
        _, _, old, new, status = entry.split()
        names = [next(entries) for _ in range(2 if status[0] in "RC" else 1)]
        files.append(file := ChangedFile(names[-1:], _texts(blobs, old, new)))
        file.deletes, file.is_new = status == "D", status[0] in "ARC"
        if status[0] == "R":
            files.append(renamed := ChangedFile(names[:1]))
            renamed.deletes, renamed.moved_to, file.source = True, file.names, renamed.names
    for file in files:
        file.path = os.path.join(root, file.names[0])
    return [file for file in files if FOLDER not in file.names[0].split("/")]  # a rule quotes what it forbids


def _texts(blobs: git.Blobs, old: str, new: str) -> Callable[[], tuple[str, str]]:
    before, after = (blobs.reader("" if blob.startswith(_NO_BLOB) else blob) for blob in (old, new))
    return lambda: (before(), after())
