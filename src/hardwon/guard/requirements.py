"""`requires`: remembers the state of the working tree in which each required command or tool last succeeded."""

from __future__ import annotations

import os

from hardwon.disk import git, reflog
from hardwon.disk.files import changed_at
from hardwon.effects.changed_file import is_by_product
from hardwon.model import globs
from hardwon.model.strings import checksum
from hardwon.state.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from hardwon.disk.workspace import Workspace
    from hardwon.disk.worktree import Worktree
    from hardwon.state.conversation import Conversation

_DEFAULT_BRANCHES = ("origin/HEAD", "main", "master")


class Requirements:
    """`counted` are globs for the files whose edits count; with none, all do. Raises OSError if git cannot tell."""

    def __init__(self, workspace: Workspace, tree: Worktree, conversation: Conversation | None = None) -> None:
        self.tree = tree
        self.conversation = conversation
        self.proofs = proofs(workspace, tree.root)

    def is_met(self, sort: str, values: list[str], counted: list[str]) -> bool:
        if not self.proofs.readable:
            raise OSError("the record of earlier runs cannot be read")
        if self._is_current(self.proofs.values.get(key(sort, values, counted)), counted):
            return True
        if counted and not self._has_unshared(counted):
            return True  # nothing that counts was edited at all
        if not self.proofs.is_writable():
            raise OSError("a run cannot be recorded")
        return False

    def note_success(self, sort: str, values: list[str], counted: list[str]) -> None:
        state = {"head": self.tree.head, "files": self.tree.blobs(_counted(self.tree.status, counted))}
        self.proofs.set(key(sort, values, counted), state)
        self.proofs.save()
        self.proofs.compact()

    def edited_since(self, counted: list[str], nanoseconds: int) -> bool:
        paths = (os.path.join(self.tree.root, name) for name in _counted(self.tree.status, counted))
        return any(changed_at(path) >= nanoseconds for path in paths)

    def has_changed(self, paths: list[str]) -> bool:
        """Among the uncommitted changes and the commits since the upstream, or else since the default branch."""
        if _counted(self.tree.status, paths):
            return True
        branch = self.tree.checkout.branch if self.tree.checkout else ""
        bases = ["@{upstream}", *(_DEFAULT_BRANCHES if branch not in _DEFAULT_BRANCHES else ())]
        ahead = next((names for base in bases if (names := self._ahead_of(base)) is not None), None)
        # A push empties what is ahead, so the turn's own commits count too.
        return bool(_counted(ahead or [], paths) or _counted(self._committed(in_turn=ahead is not None), paths))

    def _has_unshared(self, counted: list[str]) -> bool:
        """Whether a file that counts is changed, staged, committed in this conversation, or not pushed."""
        found = _counted(self.tree.status, counted) or _counted(self._committed(in_turn=False), counted)
        return bool(found or _counted(self._ahead_of("@{upstream}") or [], counted))

    def _ahead_of(self, base: str) -> list[str] | None:
        if not self.tree.head:
            return None
        return git.names(self.tree.root, "diff", "-z", "--name-only", "--relative", f"{base}...HEAD", "--")

    def _committed(self, in_turn: bool) -> list[str]:
        checkout, conversation = self.tree.checkout, self.conversation
        if checkout is None or conversation is None:
            return []
        mark = (conversation.turn_marks if in_turn else conversation.marks)[checkout.top]
        base = reflog.base(checkout, mark) if mark >= 0 else None
        return [] if base is None else list(self.tree.committed_since(base))

    def _is_current(self, state: Any, counted: list[str]) -> bool:
        """It follows content, so staging, committing or touching a file changes nothing."""
        tree = self.tree
        if isinstance(state, str):
            return state == self._checksum_of_0_1(counted)
        if not isinstance(state, dict):
            return False
        try:
            committed = tree.committed_since(state["head"])
        except OSError:  # that commit is gone
            return False
        names = _counted([*state["files"], *tree.status, *committed], counted)
        now = tree.blobs([name for name in names if name in tree.status or name in state["files"]])
        for name in names:
            in_head = tree.status[name].head if name in tree.status else ""
            old, new = committed.get(name, (in_head, in_head))
            if state["files"].get(name, old) != now.get(name, new):
                return False
        return True

    def _checksum_of_0_1(self, counted: list[str]) -> str:
        """What 0.1.0 kept, so that a run from before an upgrade still counts."""
        listing = (entry.split("\t", 1) for entry in git.names(self.tree.root, "ls-files", "-z", "--stage") or ())
        blobs = {name: facts.split()[1] for facts, name in listing} | self.tree.blobs(list(self.tree.status))
        return checksum(sorted((name, blobs[name]) for name in _counted(blobs, counted) if blobs[name]))


def proofs(workspace: Workspace, root: str) -> Memory:
    return Memory(workspace, "proofs", root)


def key(sort: str, values: list[str], counted: list[str]) -> str:
    return checksum(values[0], counted) if sort == "command" else checksum(sort, values, counted)


def _counted(names: Iterable[str], paths: list[str]) -> list[str]:
    return [one for one in dict.fromkeys(names) if (not paths or globs.matches(paths, one)) and not is_by_product(one)]
