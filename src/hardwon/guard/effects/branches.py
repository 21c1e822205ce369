"""Works out the git branch that a command would run on."""

from __future__ import annotations

from hardwon.base import globs
from hardwon.base.workspace import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.call import ResolvedCall

_CREATING = ("-b", "-B", "-c", "-C", "--create", "--orphan")


def branch_matches(branches: list[str], branch: str) -> bool:
    # A list of exemptions alone means "every branch but these".
    others = ["*"] if all(glob.startswith("!") for glob in branches) else []
    return bool(branch) and globs.matches([*others, *map(globs.anchored, branches)], branch)


def branch_for_command(call: ResolvedCall, index: int | None = None) -> str:
    """Returns the git branch that a command would run on, following any `git switch` earlier in the line.

    If `index` is None, returns the branch that the call starts on.
    """
    if index is not None and call.commands[index].runs_in_container_or_remotely:
        return ""
    for earlier in reversed(call.commands[:index] if index is not None else []):
        if (
            earlier.program == "git"
            and not earlier.runs_in_container_or_remotely
            and (branch := _branch_switched_to(earlier.words))
        ):
            return branch
    if call.branch is not None:
        return call.branch
    is_edit = index is None and call.action.changes
    folder = call.absolute_path(call.action.changes[0].path) if is_edit else call.folder_of_command(index) or call.cwd
    checkout = Checkout.find(folder) or Checkout.find(call.root)
    return checkout.branch if checkout else ""


def is_branch_name(word: str) -> bool:
    """Returns whether a word looks like a branch name rather than a path: `1.2` does; `a.py`, `src/` and `.` do not."""
    stem, dot, suffix = word.rpartition(".")
    return not (word.endswith("/") or "*" in word or (dot and (suffix.isalpha() or not (stem and suffix))))


def _branch_switched_to(words: list[str]) -> str:
    verb = next((n for n in (1, 3) if words[n : n + 1] in (["checkout"], ["switch"])), 0)
    if not verb or "--" in words:
        return ""
    arguments = words[verb + 1 :]
    for flag, name in zip(arguments, arguments[1:], strict=False):  # noqa: RUF007
        if flag in _CREATING:
            return name
    plain = [word for word in arguments if not word.startswith("-")]
    return plain[0] if len(plain) == 1 and (words[verb] == "switch" or is_branch_name(plain[0])) else ""
