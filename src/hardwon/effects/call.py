"""An action as seen from a workspace. The line is parsed, and the disk consulted, only when something asks."""

from __future__ import annotations

import os
from functools import cached_property

from hardwon.model import prefilter
from hardwon.model.tool_call import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.effects.edits import FileEdit
    from hardwon.shell import Command, Reading


class ResolvedCall:
    """A replayed call or an example gives its `branch` and the files that it `created`, and the disk is left alone."""

    def __init__(
        self,
        action: ToolCall,
        root: str,
        wrappers: Sequence[str] = (),
        branch: str | None = None,
        created: Sequence[str] = (),
    ) -> None:
        self.action = action
        self.line = action.command
        self.root = root
        self.cwd = os.path.join(root, action.cwd)
        self.wrappers = wrappers
        self.branch = branch
        self.live = branch is None
        self.created = created

    @cached_property
    def prefilter_text(self) -> str | None:
        text = prefilter.prefilter_text(self.line)
        if text and "push" in text:  # `git push` need not name its branch
            from hardwon.effects import branches

            text += f" HEAD:{branches.at(self)}"
        return text

    @cached_property
    def reading(self) -> Reading:
        from hardwon.shell import read

        return read(self.line, self.wrappers)

    @property
    def commands(self) -> list[Command]:
        return self.reading.commands if self.line else []

    @property
    def problem(self) -> str:
        """The shell reader's, if the line had to be read."""
        return self.reading.problem if "reading" in vars(self) else ""

    @cached_property
    def edits(self) -> list[FileEdit]:
        writes = self.reading.writes if self.line and prefilter.may_write(self.line) else []
        if not writes and not self.action.changes:
            return []
        from hardwon.effects.edits import gather

        return gather(self, writes)

    def reads(self) -> list[str]:
        """The files of the workspace that it reads, from the root."""
        paths = self.action.reads + (self.reading.reads if self.line and prefilter.may_read(self.line) else [])
        return [name for path in paths if (name := self.name(self.resolved(path)))]

    def absolute(self, path: str) -> str:
        return os.path.join(self.cwd, os.path.expanduser(path.replace("\0", "")))

    def resolved(self, path: str) -> str:
        return os.path.realpath(self.absolute(path)) if self.live else os.path.normpath(self.absolute(path))

    def name(self, path: str) -> str:
        """An absolute path from the root, or empty if it lies outside."""
        root = os.path.join(self.root, "")
        return path[len(root) :].replace(os.sep, "/") if path.startswith(root) else "." * (path == self.root)
