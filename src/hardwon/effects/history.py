"""What happened before a call, as far as a matcher may ask."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.changed_file import ChangedFile
    from hardwon.model.rule import Rule


class History:
    """As it stands, nothing has happened, which is what an example assumes. Each method may raise Unknown."""

    def met(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        """Whether one step of `requires` is done, in the worktree at `root`. Edits count only in `counted` globs."""
        return False

    def asked(self, rule: Rule, phrases: list[str]) -> bool:
        """Whether the person asked for one of these in this turn, or said yes after the rule stopped a call."""
        return False

    def made(self, file: ChangedFile) -> bool:
        """Whether this conversation made the file, and HEAD does not have it."""
        return bool(file.was_made)

    def undoes(self, file: ChangedFile) -> bool:
        """Whether the change puts the file back as HEAD or the turn's start had it."""
        return bool(file.undoes)
