"""A change to one file as the matchers see it: of a call, a commit, a turn, a recorded call or an example."""

from __future__ import annotations

from functools import cached_property

from hardwon.disk.workspace import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

BY_PRODUCTS = frozenset(
    {"__pycache__", "node_modules", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv", ".git", ".DS_Store", FOLDER}
)


class ChangedFile:
    """`names` are its paths from the root. `read` gives its text before and after, when something asks."""

    path = ""  # absolute
    place = -1  # of the last command of the line that changes it
    deletes = False
    is_new = False
    makes_folder = False
    may_be_folder = False  # of what is deleted or put back
    source: list[str] = []  # the names that a renamed file had  # noqa: RUF012
    moved_to: list[str] = []  # for the old name of a renamed file  # noqa: RUF012
    within: Sequence[ChangedFile] = ()  # the files of a folder that is deleted

    # How much the texts show.
    whole = True  # else they are only about right, as after `sed -i`
    is_excerpt = False  # they hold only the lines that differ
    lost_before = False  # the text had more than is known
    lost_after = False
    is_recorded = False
    counts_before: dict[str, list[int]] | None = None  # in place of the earlier text, which is never kept

    # Facts that need a conversation or git to find out, once they are known.
    was_made: bool | None = None
    undoes: bool | None = None
    paths_may_change = False  # by a generator or a package manager, which a rule with only `paths` expects

    def __init__(self, names: list[str], read: Callable[[], tuple[str, str]] = lambda: ("", "")) -> None:
        self.names = names
        self._read = read

    @cached_property
    def texts(self) -> tuple[str, str]:
        return self._read()

    def below(self, prefix: str) -> ChangedFile:
        """As a workspace in that folder names it."""
        if not prefix:
            return self
        file = ChangedFile([])
        vars(file).update(vars(self))
        for names in ("names", "source", "moved_to"):
            vars(file)[names] = [name.removeprefix(prefix) for name in getattr(self, names)]
        return file


def changed_lines(before: str, after: str) -> tuple[str, str]:
    """The lines that only the first text has, and those that only the second has."""
    left: dict[str, int] = {}
    for line in before.split("\n"):
        left[line] = left.get(line, 0) + 1
    added = []
    for line in after.split("\n"):
        if left.get(line):
            left[line] -= 1
        else:
            added.append(line)
    return "\n".join(line for line, count in left.items() for _ in range(count)), "\n".join(added)


def is_by_product(name: str) -> bool:
    return name.endswith(".pyc") or not BY_PRODUCTS.isdisjoint(name.split("/"))
