"""Defines `Target`, the part of a call that a matcher tests, and `History`, its view of earlier calls."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.base.rule import Entry, Rule
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile


class Target:
    """One command, file, read or text that an entry is tested on.

    `kind` is the kind of entry, with "write" for create, modify and delete. `place` is the command's index in the line.
    `text` is None if it cannot be known. A matcher that holds may set a `note` for the agent, and the file's `line`.
    """

    note = ""
    line = 0
    is_body_only = False  # a message with no title
    is_asked_for = False
    is_partial = False  # a text of which the line computes a part
    beside: Sequence[ChangedFile] = ()  # all the files of its call, commit or turn

    def __init__(
        self,
        rule: Rule,
        entry: Entry,
        call: ResolvedCall,
        kind: str,
        place: int | None = None,
        file: ChangedFile | None = None,
        names: list[str] | None = None,
        text: str | None = None,
        is_in_doubt: bool = False,
    ) -> None:
        self.rule = rule
        self.entry = entry
        self.call = call
        self.kind = kind
        self.place = place
        self.file = file
        self.names = file.names if file else names or []
        self.text = text
        self.is_in_doubt = is_in_doubt  # what it stands for is not known, so it can be no sure match


class History:
    """Answers a matcher's questions about what came before a call.

    This base class assumes that nothing did. Each method may raise Unknown.
    """

    is_checked_afterwards = False  # whether the end of the turn will be judged

    def files_changed_in_turn(self) -> list[ChangedFile]:
        """Returns the files that the agent has changed in this turn, against HEAD."""
        return []

    def is_step_done(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        """Returns whether one step of a rule's `requires` has been done in the worktree at `root`.

        Only edits to files that match the `counted` globs make an earlier run out of date.
        """
        return False

    def describe_removed_step(self, steps: list[tuple[str, list[str]]]) -> str:
        """Names the deleted script or file that makes all of these required steps impossible, or returns empty."""
        return ""

    def files_changed_since_required_run(self) -> list[str]:
        """Returns the files whose change made an earlier required run out of date, as `is_step_done` found them."""
        return []

    def was_asked_for(self, target: Target, phrases: list[str]) -> bool:
        """Returns whether the person asked for this act in this turn, or said yes after the rule stopped it."""
        return False

    def was_created_in_conversation(self, file: ChangedFile) -> bool:
        """Returns whether the file was created in this conversation and has not been committed."""
        return bool(file.was_made)

    def undoes_change(self, file: ChangedFile) -> bool:
        """Returns whether the change restores the file to its content in HEAD or at the start of the turn."""
        return bool(file.undoes)
