"""What really happened before a call: from git, the record of earlier runs, and the conversation's state."""

from __future__ import annotations

import os
from functools import cached_property

from hardwon.effects.history import History
from hardwon.model.strings import checksum
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.disk.workspace import Workspace
    from hardwon.effects.call import ResolvedCall
    from hardwon.effects.changed_file import ChangedFile
    from hardwon.model.rule import Rule
    from hardwon.state.conversation import Conversation
    from hardwon.state.turn import Turn


class LiveHistory(History):
    """`check` has no conversation, so there nothing has been read, run or asked for."""

    def __init__(self, workspace: Workspace, call: ResolvedCall, conversation: Conversation | None) -> None:
        self.workspace = workspace
        self.call = call
        self.conversation = conversation
        self._met: dict[str, bool] = {}

    def met(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        if sort in ("read", "ran"):
            return self.conversation is not None and self.conversation.done[checksum(sort, values)]
        from hardwon.guard.requirements import Requirements

        if (key := checksum(sort, values, counted, root)) not in self._met:
            try:
                requirements = Requirements(self.workspace, self.call.worktree(root), self.conversation)
                is_changed = sort == "changed"
                met = requirements.has_changed(values) if is_changed else requirements.is_met(sort, values, counted)
            except OSError:
                what = "was changed" if sort == "changed" else "has succeeded since the last edit"
                raise Unknown(f"Hardwon cannot tell whether `{values[0]}` {what}.") from None
            self._met[key] = met
        return self._met[key]

    def asked(self, rule: Rule, phrases: list[str]) -> bool:
        conversation = self.conversation
        if conversation is None:
            return False
        return rule.slug in conversation.confirmed or any(phrase in conversation.asked for phrase in phrases)

    def made(self, file: ChangedFile) -> bool:
        if file.was_made is None:
            path, conversation = file.path, self.conversation
            is_ours = conversation is not None and (conversation.made[checksum(path)] or self._turn.made(path))
            file.was_made = is_ours and not self._is_committed(file)
        return file.was_made

    def undoes(self, file: ChangedFile) -> bool:
        if file.undoes is None:
            file.undoes = self._undoes(file)
        return file.undoes

    def _undoes(self, file: ChangedFile) -> bool:
        if file.deletes:
            return not file.moved_to and self.made(file)
        before, after = file.texts
        if not file.whole or file.lost_after or file.source or (before == after and not file.is_new):
            return False
        if self.conversation and checksum(after) in self._turn.hashes(file.path):
            return True
        return bool(after) and self._committed_text(file) == after

    def _committed_text(self, file: ChangedFile) -> str:
        from hardwon.disk import git

        root = self.call.root_of(file.path)
        return git.text(root, f"HEAD:./{file.names[0]}") if root and self.workspace.checkout else ""

    def _is_committed(self, file: ChangedFile) -> bool:
        from hardwon.disk import git

        root = self.call.root_of(file.path)
        name = os.path.relpath(file.path, root).replace(os.sep, "/") if root else ""
        return root is not None and git.output(root, "cat-file", "-e", f"HEAD:./{name}") is not None

    @cached_property
    def _turn(self) -> Turn:
        from hardwon.state.turn import Turn

        return Turn.load(self.workspace, self.conversation.id if self.conversation else "")
