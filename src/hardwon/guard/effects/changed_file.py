"""Defines a change to one file, whether it comes from a call, a commit, a turn or an example."""

from __future__ import annotations

import os

from hardwon.base.caching import cached_property
from hardwon.base.files import MAX_TEXT
from hardwon.base.workspace import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

MAX_BYTES = 32 * 1024 * 1024  # of all the files of a commit or a turn
_SOURCE = frozenset(
    "c cc cpp cs cxx dart ex exs go h hpp hs java js jsx kt lua mjs cjs php py pyi rb rs scala sh sql svelte swift ts "  # noqa: SIM905
    "tsx vue zig".split()
)
BY_PRODUCTS = frozenset(
    {"__pycache__", "node_modules", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv", ".git", ".DS_Store", FOLDER}
)


class ChangedFile:
    """One changed file, as the matchers see it.

    `names` are its paths relative to the workspace root. `read` loads its text before and after the change, on first
    use.
    """

    path = ""  # absolute
    place = -1  # of the last command of the line that changes it
    deletes = False
    is_new = False
    makes_folder = False
    may_be_folder = False  # of what is deleted or put back
    source: list[str] = []  # the names that a renamed file had  # noqa: RUF012
    moved_to: list[str] = []  # for the old name of a renamed file  # noqa: RUF012
    files_inside: Sequence[ChangedFile] = ()  # the files of a folder that is deleted

    # How much the texts show.
    whole = True  # else they are only about right, as after `sed -i`
    is_excerpt = False  # they hold only the lines that differ
    lost_before = False  # the text had more than is known
    lost_after = False
    is_recorded = False
    # In place of the earlier text, which is never kept. Counts at the end of a list are 0, and None is unknown.
    counts_before: dict[str, list[int] | None] | None = None
    is_unmeasured = False  # there was no time to take those counts
    is_unread = False  # the call changes too much text
    is_merged = False  # its earlier text may hold both sides of a conflict

    # Facts that need a conversation or git to find out, once they are known.
    was_made: bool | None = None
    undoes: bool | None = None
    paths_may_change = False  # by a generator or a package manager, which a rule with only `paths` expects

    def __init__(self, names: list[str], read: Callable[[], tuple[str, str]] = lambda: ("", "")) -> None:
        self.names = names
        self._read = read
        self.counted: tuple[dict[str, list[int] | None], ...] = (
            {},
            {},
        )  # for each text, by `counting.key_for_field_counts`

    @cached_property
    def texts(self) -> tuple[str, str]:
        return self._read()

    @property
    def added_text(self) -> str:
        """Returns the lines that the change adds."""
        return self.removed_and_added_text[1]

    @cached_property
    def removed_and_added_text(self) -> tuple[str, str]:
        return changed_lines(*self.texts)

    def relative_to(self, prefix: str) -> ChangedFile:
        """Returns the same change with its names relative to a subfolder."""
        if not prefix:
            return self
        file = ChangedFile([])
        vars(file).update(vars(self))
        for names in ("names", "source", "moved_to"):
            vars(file)[names] = [name.removeprefix(prefix) for name in getattr(self, names)]
        return file


def changed_lines(before: str, after: str) -> tuple[str, str]:
    """Returns the removed lines and the added lines between two texts, ignoring their order."""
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


def skip_files_over_total_size(files: list[ChangedFile]) -> list[ChangedFile]:
    """Marks the largest files as not to be read, until the rest fit within the memory limit."""
    sizes = {file: min(os.path.getsize(file.path), MAX_TEXT) for file in files if os.path.isfile(file.path)}
    room = MAX_BYTES
    for file in sorted(sizes, key=sizes.__getitem__) if sum(sizes.values()) > room else ():
        if (room := room - sizes[file]) < 0:
            file.texts, file.is_unread = ("", ""), True
    return files


def is_source_code_file(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _SOURCE


def is_generated_by_tools(name: str) -> bool:
    return name.endswith(".pyc") or not BY_PRODUCTS.isdisjoint(name.split("/"))
