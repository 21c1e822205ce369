"""What the hook remembers of the working tree during a turn: hashes, counts and times, never contents."""

from __future__ import annotations

import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model.strings import checksum
from hardwon.state.memory import Memory, State, Table, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Before = dict[str, Any]  # "hash", which is empty for a file that was missing, and "counts"
else:
    Before = dict


class Turn(State):
    """One for each conversation and worktree. Files go by their absolute paths."""

    began = Value("began", 0)  # the turn's start, which tells that the rest is of an earlier turn
    is_listed = Value("listed", False)
    listed = Table("file", Before())  # each that differed from HEAD before the first call that could change any
    edited = Table("edited", Before())  # each that a judged write changed; empty if `listed` has its earlier state
    # By call: from when to when a shell or MCP call ran (0 while it does), and whether it edits directly.
    windows = Table("window", list[int]())
    touched = Table("touched", 0)  # by file or folder: its time before a judged write hid that
    judged = Table("judged", "?")  # by file: its hash as a judged write leaves it; empty if that deletes it
    passed = Table("passed", False)  # by rule and file: the guard saw the write, and it was let through
    awaiting = Table("awaiting", Before())  # by call: its `judged` and `passed`, while the person is asked about it
    held = Table("held", False)  # by rule and file: a commit was held for it
    earlier = Value("earlier", Before())  # the `windows` and the names `listed` of the last turn that had any

    @classmethod
    def load(cls, workspace: Workspace, conversation: str) -> Turn:
        outermost = workspace.outermost
        return cls(Memory(outermost, "turns", f"{conversation} {outermost.root}"))

    def others(self) -> list[Turn]:
        """Those of other conversations that were active during this one."""
        folder = os.path.dirname(self.memory.path)
        paths = (os.path.join(folder, name) for name in files.listing(folder, ".jsonl"))
        recent = [path for path in paths if path != self.memory.path and files.changed_at(path) >= self.began]
        return [Turn(self.memory.sibling(path)) for path in recent]

    def begin(self, at: int) -> None:
        self.began, self.is_listed = at, False
        for table in (
            self.listed,
            self.edited,
            self.windows,
            self.touched,
            self.judged,
            self.passed,
            self.awaiting,
            self.held,
        ):
            table.clear()
        self.memory.save()
        self.memory.compact()

    def all_windows(self) -> list[list[int]]:
        return [self.windows[name] for name in self.windows.names()]

    def close_windows(self, at: int, call: str = "") -> None:
        """That of one call, even if it was taken for ended, or all that are open."""
        for name in [call] if call else self.windows.names():
            if (window := self.windows[name]) and (call or not window[1]):
                self.windows[name] = [window[0], at, window[2]]
        self.memory.save()

    def window_of(self, path: str) -> list[int] | None:
        """That of the call which changed a file, if one did. A call that edits directly goes first."""
        folder = 0 if os.path.lexists(path) else self.touched[os.path.dirname(path)]
        return _window(self.all_windows(), path, self.touched[path] or folder)

    def note_let_through(self, call: Before) -> None:
        for path, expected in call.get("judged", {}).items():
            self.judged[path] = expected
        for key in call.get("passed", []):
            self.passed[key] = True

    def is_as_judged(self, path: str) -> bool:
        """Whether the file is just as a write that the guard saw left it, and nothing unseen came before."""
        if (expected := self.judged[path]) == "?" or self.touched[path]:
            return False
        return expected == (checksum(files.text_of(path)) if os.path.lexists(path) else "")

    def made(self, path: str) -> bool:
        """Whether a shell or MCP call made the file, given that HEAD does not have it."""
        is_this_turns = self.is_listed and not self.listed[path] and os.path.lexists(path) and self.window_of(path)
        return bool(is_this_turns) or self.made_earlier(path)

    def made_earlier(self, path: str) -> bool:
        windows = self.earlier.get("windows", [])
        return bool(windows and path not in self.earlier["listed"] and os.path.lexists(path) and _window(windows, path))

    def hashes(self, path: str) -> list[str]:
        """Of what the file held before this turn changed it."""
        return [before["hash"] for before in (self.edited[path], self.listed[path]) if before.get("hash")]


def _window(windows: list[list[int]], path: str, earlier: int = 0) -> list[int] | None:
    times = [files.changed_at(path), earlier] if windows else []
    holding = [one for one in windows if any(one[0] <= at <= (one[1] or at) for at in times)]
    return max(holding, key=lambda window: window[2], default=None)
