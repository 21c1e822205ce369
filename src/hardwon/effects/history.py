"""What happened before a call, as far as a matcher may ask."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.changed_file import ChangedFile
    from hardwon.effects.target import Target


class History:
    """As it stands, nothing has happened, which is what an example assumes. Each method may raise Unknown."""

    is_checked_afterwards = False  # whether the end of the turn will be judged

    def changed_in_turn(self) -> list[ChangedFile]:
        """Returns the files that the agent has changed in this turn, against HEAD."""
        return []

    def met(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        """Whether one step of `requires` is done, in the worktree at `root`. Edits count only in `counted` globs."""
        return False

    def gone(self, steps: list[tuple[str, list[str]]]) -> str:
        """Returns what is gone from the project, in words, if none of these steps can be taken any more."""
        return ""

    def stale_by(self) -> list[str]:
        """Returns the files whose change undid a success, as far as `met` has found any."""
        return []

    def asked(self, target: Target, phrases: list[str]) -> bool:
        """Whether the person asked for this act in this turn, or said yes after the rule stopped it."""
        return False

    def made(self, file: ChangedFile) -> bool:
        """Whether this conversation made the file, and HEAD does not have it."""
        return bool(file.was_made)

    def undoes(self, file: ChangedFile) -> bool:
        """Whether the change puts the file back as HEAD or the turn's start had it."""
        return bool(file.undoes)
