"""`requires`: remembers the state of the working tree in which each required command last succeeded."""

from __future__ import annotations

from functools import cached_property

from hardwon.disk.workspace import Workspace
from hardwon.disk.worktree import Worktree
from hardwon.effects import branches
from hardwon.guard import matching
from hardwon.model.prefilter import READERS
from hardwon.model.rule import Rule
from hardwon.model.strings import checksum
from hardwon.model.verdict import Match
from hardwon.state.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall

_HARMLESS = {"git", "gh", "echo", "printf", "tee", "cd", "ls", "true", "exit"}


class Requirements:
    """`began` is when the conversation did, in nanoseconds on the file system's clock, if that is known."""

    def __init__(self, workspace: Workspace, began: int | None = None) -> None:
        self.workspace = workspace
        self.began = began
        self.proofs = Memory(workspace, "proofs", workspace.root)

    @cached_property
    def tree(self) -> Worktree:
        return Worktree(self.workspace)

    def unmet(self, rule: Rule) -> list[str]:
        """Raises OSError if that cannot be known."""
        if not self.proofs.readable:
            raise OSError("the record of earlier runs cannot be read")
        state = self.tree.fingerprint(rule.paths)
        missing = [one for one in rule.requires if self.proofs.get(checksum(one, rule.paths), "") != state]
        if missing and rule.paths and not self._edited(rule, self.began) and not self.tree.has_unshared(rule.paths):
            return []  # nothing that counts was edited at all
        if missing and not self.proofs.is_writable():
            raise OSError("a run cannot be recorded")
        return missing

    def note_success(self, rule: Rule, call: ResolvedCall, started: int | None) -> None:
        """Call when the line, which `started` then, has run and exited with 0."""
        for required in proven(rule, call):
            if _goes_on(rule, call, required) and self._edited(rule, started):
                continue  # as in `pytest && ./format.sh`
            self.proofs.set(checksum(required, rule.paths), self.tree.fingerprint(rule.paths))
        self.proofs.save()
        self.proofs.compact()

    def note_failure(self, rule: Rule, call: ResolvedCall) -> None:
        """A run that fails takes back an earlier success. Only a line's last command is surely to blame."""
        for required in rule.requires:
            if len(call.commands) - 1 in matching.running([required], call, through_runners=True):
                self.proofs.set(checksum(required, rule.paths), None)
        self.proofs.save()

    def at_end_of_turn(self, rule: Rule, turn_began: int | None) -> Match | None:
        if rule.branches and not branches.is_among(rule.branches, self.workspace.branch):
            return None
        edited = self._edited(rule, turn_began) if turn_began else self.tree.has_unshared(rule.paths)
        missing = self.unmet(rule) if edited else []
        return Match(rule, rule.enforce, matching.requirement_note(missing)) if missing else None

    def _edited(self, rule: Rule, since: int | None) -> bool:
        return since is not None and self.tree.touched_since(rule.paths, since)


def proven(rule: Rule, call: ResolvedCall) -> list[str]:
    """The rule's required patterns that a successful run of this line proves, with no edit after them."""
    found = []
    for required in rule.requires:
        runs = [n for n in matching.running([required], call, through_runners=True) if _really_runs(call, n)]
        if runs and not any(edit.last_command > runs[-1] and matching.counts(rule, edit) for edit in call.edits):
            found.append(required)
    return found


def _goes_on(rule: Rule, call: ResolvedCall, required: str) -> bool:
    """Whether a program that might edit files runs after the required one."""
    last = matching.running([required], call, through_runners=True)[-1]
    checks = matching.running(rule.requires, call, through_runners=True)
    later = (one for n, one in enumerate(call.commands) if n > last and n not in checks and not one.by_runner)
    return any(one.program not in READERS | _HARMLESS for one in later)


def _really_runs(call: ResolvedCall, index: int) -> bool:
    command = call.commands[index]
    return command.proven and not {"--help", "--version", "--collect-only", "--dry-run"} & set(command.words)
