"""Reads the state of the working tree, mostly with one `git status`, to find edits however they were made."""

from __future__ import annotations

import os

from hardwon.base import git
from hardwon.base.caching import cached_property
from hardwon.base.files import is_within, text_or_empty
from hardwon.base.workspace import FOLDER, Checkout

_HASHED_BYTES = 4 * 1024 * 1024  # a larger file is judged by its size and time
_MAX_WALKED = 50_000  # files, outside git
_MAX_SUBMODULES = 20
_IN_PROGRESS = {
    "MERGE_HEAD": "HEAD...MERGE_HEAD",
    "CHERRY_PICK_HEAD": "CHERRY_PICK_HEAD^!",
    "rebase-merge": "REBASE_HEAD^!",
}
_UNWALKED = ("__pycache__", "node_modules", ".venv", ".git", FOLDER)


class FileStatus:
    """The blob ids of a file in HEAD and in the index. Each is empty if the file is not there."""

    def __init__(self, head: str = "", index: str = "") -> None:
        self.head = head.strip("0") and head
        self.index = index.strip("0") and index


class Worktree:
    """Lists the changed files of a working tree.

    Raises OSError if git cannot tell. Names are from `root`. Outside git, every file counts as untracked.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.checkout = Checkout.find(root)
        self.head = ""
        self.stashes = 0
        self.status: dict[str, FileStatus] = {}  # each file that differs from HEAD or the index
        self.renamed_from: dict[str, str] = {}
        self.stored = git.BlobReader(root)
        self._blobs: dict[str, str] = {}
        if self.checkout:
            self._read_status(os.path.join(root, "")[len(os.path.join(self.checkout.top, "")) :].replace(os.sep, "/"))
        else:
            self.status = dict.fromkeys(self._walk_files(), FileStatus())

    @cached_property
    def new_paths_by_old_path(self) -> dict[str, str]:
        return {old: new for new, old in self.renamed_from.items()}

    def object_ids(self, names: list[str]) -> dict[str, str]:
        """Returns git's object id for each file's current content, or empty for a missing file."""
        small = []
        for name in (name for name in names if name not in self._blobs):
            path = os.path.join(self.root, name)
            if not os.path.lexists(path) or (os.path.isdir(path) and not os.path.islink(path)):
                self._blobs[name] = ""
            elif self.checkout and _is_small_regular_file(path):
                small.append(name)
            else:
                self._blobs[name] = f"{os.lstat(path).st_size} {os.lstat(path).st_mtime_ns}"
        if small:
            listed = "".join(os.path.join(self.root, name) + "\n" for name in small)
            if (blobs := git.output(self.root, "hash-object", "--stdin-paths", stdin=listed)) is None:
                raise OSError("git cannot read the working tree")
            self._blobs.update(zip(small, blobs.split(), strict=True))
        return {name: self._blobs[name] for name in names}

    def with_submodules(self) -> list[Worktree]:
        """Returns this working tree, followed by the working tree of each submodule that is checked out."""
        top = self.checkout.top if self.checkout else self.root
        listed = (line.partition("=") for line in text_or_empty(os.path.join(top, ".gitmodules")).splitlines())
        roots = [os.path.normpath(os.path.join(top, path.strip())) for key, _, path in listed if key.strip() == "path"]
        inner = [root for root in roots if root != self.root and is_within(root, self.root)][:_MAX_SUBMODULES]
        return [self, *(Worktree(root) for root in inner if os.path.lexists(os.path.join(root, ".git")))]

    def files_committed_since(self, commit: str, until: str = "") -> dict[str, tuple[str, str]]:
        """Returns the files that differ between `commit` and `until` (default HEAD), with their old and new blobs."""
        if commit == (until := until or self.head):
            return {}
        options = ("--raw", "-z", "--no-renames", "--relative", "--no-abbrev", "--ignore-submodules")
        listing = self._list_names_or_raise("diff", *options, *self._commit_range(commit, until))
        pairs = zip(listing[::2], listing[1::2], strict=True)
        return {name: ((one := FileStatus(*facts.split()[2:4])).head, one.index) for facts, name in pairs}

    def paths_being_merged_in(self) -> set[str]:
        return files_being_merged_in(self.root, self.checkout)

    def list_ignored_files(self, specs: list[str]) -> list[str]:
        asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *filter(None, specs))
        return git.run_and_list_names(self.root, *asked) or []

    def ignored_among(self, names: list[str]) -> set[str]:
        listing = git.output(self.root, "check-ignore", "-z", "--stdin", stdin="\0".join(names)) if names else ""
        return set((listing or "").split("\0"))

    def _commit_range(self, commit: str, until: str) -> list[str]:
        empty = "" if commit and until else git.output(self.root, "hash-object", "-t", "tree", "--stdin") or ""
        return [commit or empty.strip(), until or empty.strip()]

    def _read_status(self, prefix: str) -> None:
        options = (
            "--porcelain=v2",
            "-z",
            "--branch",
            "--show-stash",
            "--no-ahead-behind",
            "-uall",
            "--ignore-submodules",
        )
        entries = iter(self._list_names_or_raise("status", *options, *(["--", "."] if prefix else [])))
        for entry in entries:
            if entry.startswith("# branch.oid "):
                self.head = entry.split()[2].replace("(initial)", "")
            elif entry.startswith("# stash "):
                self.stashes = int(entry.split()[2])
            elif entry[0] == "?" and f"{FOLDER}/" not in entry:
                self.status.setdefault(entry[2:].removeprefix(prefix), FileStatus())
            elif count := {"1": 8, "2": 9, "u": 10}.get(entry[0]):
                *facts, name = entry.split(" ", count)
                name, (head, index) = name.removeprefix(prefix), facts[8:10] if entry[0] == "u" else facts[6:8]
                self.status[name] = FileStatus("" if entry[0] == "2" else head, index)
                if entry[0] == "2" and (old := next(entries).removeprefix(prefix)) and facts[8][0] == "R":
                    self.status[old], self.renamed_from[name] = FileStatus(head), old

    def _list_names_or_raise(self, *args: str) -> list[str]:
        if (names := git.run_and_list_names(self.root, *args)) is None:
            raise OSError("git cannot list the working tree")
        return names

    def _walk_files(self) -> list[str]:
        found = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _UNWALKED]
            found += [os.path.relpath(os.path.join(folder, name), self.root).replace(os.sep, "/") for name in names]
            if len(found) > _MAX_WALKED:
                raise OSError(f"outside git, a project may have {_MAX_WALKED:,} files")
        return found


def files_being_merged_in(root: str, checkout: Checkout | None) -> set[str]:
    """Returns the files that the other side changed in a merge, cherry-pick or rebase in progress."""
    for marker, commits in _IN_PROGRESS.items():
        if checkout and os.path.exists(os.path.join(checkout.git, marker)):
            return set(git.run_and_list_names(root, "diff", "-z", "--name-only", "--relative", commits) or ())
    return set()


def _is_small_regular_file(path: str) -> bool:
    plain = path.isprintable() and os.path.isfile(path) and not os.path.islink(path)
    return plain and os.path.getsize(path) <= _HASHED_BYTES
