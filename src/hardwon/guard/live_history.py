"""Tells matchers what happened before a live call, using git, recorded runs and the conversation's state."""

from __future__ import annotations

import os
from functools import cached_property, partial

from hardwon.base.strings import checksum
from hardwon.guard.effects.changed_file import ChangedFile, skip_files_over_total_size
from hardwon.guard.effects.target import History
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.commit_log import RemovedPathsAndTasks
    from hardwon.base.conversation import Conversation, Turn
    from hardwon.base.workspace import Workspace
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.target import Target


class LiveHistory(History):
    """The `History` of a live call.

    `hardwon check` has no conversation, so for it nothing has been read, run or asked for.
    """

    def __init__(self, workspace: Workspace, call: ResolvedCall, conversation: Conversation | None) -> None:
        self.workspace = workspace
        self.call = call
        self.conversation = conversation
        self.is_checked_afterwards = conversation is not None
        self._met: dict[str, bool] = {}
        self._stale_by: list[str] = []

    def files_changed_in_turn(self) -> list[ChangedFile]:
        return self._find_files_changed_in_turn

    def files_changed_since_required_run(self) -> list[str]:
        return self._stale_by

    def describe_removed_step(self, steps: list[tuple[str, list[str]]]) -> str:
        from hardwon.guard.requirements import describe_impossible_steps

        return describe_impossible_steps(self._removed_paths_and_scripts, steps)

    def is_step_done(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        if sort in ("read", "ran"):
            return self.conversation is not None and self.conversation.done[checksum(sort, values)]
        from hardwon.guard.requirements import RequiredStepTracker

        if (key := checksum(sort, values, counted, root)) not in self._met:
            try:
                requirements = RequiredStepTracker(self.workspace, self.call.worktree(root), self.conversation)
                is_changed = sort == "changed"
                met = (
                    requirements.has_changes_in_paths(values)
                    if is_changed
                    else requirements.is_met(sort, values, counted)
                )
            except OSError:
                what = "was changed" if sort == "changed" else "has succeeded since the last edit"
                raise Undecidable(f"Hardwon cannot tell whether `{values[0]}` {what}.") from None
            self._met[key] = met
            self._stale_by += requirements.files_that_outdated_run
        return self._met[key]

    def was_asked_for(self, target: Target, phrases: list[str]) -> bool:
        conversation = self.conversation
        if conversation is None or not (conversation.confirmed or conversation.asked):
            return False
        from hardwon.guard import permission

        act = permission.allowance_key(self.call, target.kind, "".join(target.names[:1]), target.place)
        if f"{target.rule.slug} {act}" in conversation.confirmed:
            return True
        asked = ((request, phrase) for phrase in phrases for request in conversation.asked.get(phrase, ()))
        return any(permission.request_permits_action(request, phrase, target) for request, phrase in asked)

    def was_created_in_conversation(self, file: ChangedFile) -> bool:
        if file.was_made is None:
            path, conversation = file.path, self.conversation
            is_ours = conversation is not None and conversation.made[checksum(path)]
            file.was_made = is_ours and not self._is_committed(file)
        return file.was_made

    def undoes_change(self, file: ChangedFile) -> bool:
        if file.undoes is None:
            file.undoes = self._restores_committed_text(file)
        return file.undoes

    def _restores_committed_text(self, file: ChangedFile) -> bool:
        if file.deletes:
            return not file.moved_to and self.was_created_in_conversation(file)
        before, after = file.texts
        if not file.whole or file.lost_after or file.source or (before == after and not file.is_new):
            return False
        if self.conversation and checksum(after) in self._current_turn.earlier_hashes(file.path):
            return True
        return bool(after) and self._committed_text(file) == after

    def _committed_text(self, file: ChangedFile) -> str:
        from hardwon.base import git

        root = self.call.root_for_path(file.path)
        return git.blob_text(root, f"HEAD:./{file.names[0]}") if root and self.workspace.checkout else ""

    def _is_committed(self, file: ChangedFile) -> bool:
        from hardwon.base import git

        root = self.call.root_for_path(file.path)
        name = os.path.relpath(file.path, root).replace(os.sep, "/") if root else ""
        return root is not None and git.output(root, "cat-file", "-e", f"HEAD:./{name}") is not None

    @cached_property
    def _find_files_changed_in_turn(self) -> list[ChangedFile]:
        if self.conversation is None or self._current_turn.began != self.conversation.turn_began:
            return []
        from hardwon.base import git
        from hardwon.base.files import text_or_empty

        blobs, files = git.BlobReader(self.workspace.root), []
        for path in dict.fromkeys([*self._current_turn.edited.names(), *self._current_turn.baselines.names()]):
            if (name := self.call.relative_path(path)) and "\n" not in name:
                before = blobs.lazy_text(f"HEAD:./{name}")
                files.append(
                    file := ChangedFile([name], partial(lambda old, new: (old(), text_or_empty(new)), before, path))
                )
                file.path = path
        return skip_files_over_total_size(files)

    @cached_property
    def _removed_paths_and_scripts(self) -> RemovedPathsAndTasks:
        from hardwon.base.commit_log import RemovedPathsAndTasks

        return RemovedPathsAndTasks(self.workspace.root, committed=True)  # or deleting a script would lift the rule

    @cached_property
    def _current_turn(self) -> Turn:
        from hardwon.base.conversation import Turn

        return Turn.load(self.workspace, self.conversation.id if self.conversation else "")
