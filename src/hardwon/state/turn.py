"""What the hook remembers of the working tree: hashes, counts and times, never contents."""

from __future__ import annotations

import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model.strings import checksum
from hardwon.state.memory import Memory, State, Table, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict


class Turn(State):
    """One for each conversation and worktree. Files go by their absolute paths. See `guard.snapshots`."""

    # As of the last snapshot.
    taken = Value("taken", 0)  # on the file system's clock; 0 before the first
    trees = Table("tree", list[int]())  # by root: the reflog's mark, and the number of stashes
    seen = Table("seen", Json())  # the state of each uncommitted file
    key_sets = Table("keys", list[str]())  # the keys of the counts that a state was measured for

    # By call that may change files unseen: its `start` and `end`, whether it `is_direct`, and so on.
    windows = Table("window", Json())
    baselines = Table("baseline", Json())  # each file that such a call changed, as it would be without that

    is_unchecked = Value("unchecked", False)  # a baseline is newer than the last end of a turn

    began = Value("began", 0)  # the turn's start, which tells that the rest is of an earlier turn
    edited = Table("edited", Json())  # each file that a judged write changed, as it was before
    judged = Table("judged", "?")  # by file: its hash as a judged write leaves it; empty if that deletes it
    passed = Table("passed", False)  # by rule and file: the guard saw the write, and it was let through
    awaiting = Table("awaiting", Json())  # by call: its `judged` and `passed`, while the person is asked about it
    held = Table("held", False)  # by rule and file: a commit was held for it

    @classmethod
    def load(cls, workspace: Workspace, conversation: str) -> Turn:
        outermost = workspace.outermost
        return cls(Memory(outermost, "turns", f"{conversation} {outermost.root}"))

    def others(self, since: int) -> list[Turn]:
        """Those of other conversations that were active since a time on the file system's clock."""
        folder = os.path.dirname(self.memory.path)
        paths = (os.path.join(folder, name) for name in files.listing(folder, ".jsonl"))
        recent = [path for path in paths if path != self.memory.path and files.changed_at(path) >= since]
        return [Turn(self.memory.sibling(path)) for path in recent]

    def begin(self, at: int) -> None:
        """Starts a turn. A change that is stashed has not been judged yet, so it stays."""
        self.began = at
        for path in self.baselines.names():
            self.baselines[path] = self.baselines[path] if self.baselines[path].get("is_stashed") else {}
        for table in (self.windows, self.edited, self.judged, self.passed, self.awaiting, self.held):
            table.clear()
        self.memory.save()
        self.memory.compact()

    def close_windows(self, at: int, call: str = "") -> None:
        """Ends the window of one call, even if it was taken for ended, or all that are open but not
        in the background.
        """
        for name in [call] if call else self.windows.names():
            if (window := self.windows[name]) and (call or not window["end"]) and not window["in_background"]:
                self.windows[name] = window | {"end": at}
        self.memory.save()

    def note_let_through(self, call: Json) -> None:
        for path, expected in call.get("judged", {}).items():
            self.judged[path] = expected
        for key in call.get("passed", []):
            self.passed[key] = True

    def is_as_judged(self, path: str) -> bool:
        """Whether the file is just as a write that the guard saw left it."""
        if (expected := self.judged[path]) == "?":
            return False
        return expected == (checksum(files.text_of(path)) if os.path.lexists(path) else "")

    def hashes(self, path: str) -> list[str]:
        """Returns the hashes of what the file held before this turn changed it."""
        return [before["hash"] for before in (self.edited[path], self.baselines[path]) if before.get("hash")]
