"""The state of the working tree, which shows an edit however it was made."""

from __future__ import annotations

import os

from hardwon.disk import git
from hardwon.disk.workspace import FOLDER, Workspace
from hardwon.model import globs
from hardwon.model.strings import checksum

_HASHED_BYTES = 4 * 1024 * 1024  # a larger file is judged by its size and time
_BY_PRODUCTS = ("__pycache__", "node_modules", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv", ".git", FOLDER)


class Worktree:
    """Raises OSError if git cannot tell. `paths` are globs for the files that count; with none, all do."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self._in_git = workspace.checkout is not None
        self._blobs: dict[str, str] = {}
        if self._in_git:
            for entry in self._names("ls-files", "-z", "--stage"):
                facts, _, name = entry.partition("\t")
                self._blobs[name] = facts.split()[1]
            self._dirty = self._names("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        else:
            self._dirty = self._walk()

    def fingerprint(self, paths: list[str]) -> str:
        """Follows content, so staging, committing or touching a file does not change it."""
        state = {name: self._blobs[name] for name in self._counted(list(self._blobs), paths)}
        small = []
        for name in self._counted(self._dirty, paths):
            path = os.path.join(self.root, name)
            if not os.path.lexists(path):
                state.pop(name, None)
            elif self._is_hashable(name):
                small.append(name)
            elif not os.path.isdir(path):
                state[name] = f"{os.lstat(path).st_size} {os.lstat(path).st_mtime_ns}"
        if small:
            listed = "".join(os.path.join(self.root, name) + "\n" for name in small)
            blobs = git.output(self.root, "hash-object", "--stdin-paths", stdin=listed)
            if blobs is None:
                raise OSError("git cannot read the working tree")
            state.update(zip(small, blobs.split(), strict=True))
        return checksum(sorted(state.items()))

    def touched_since(self, paths: list[str], nanoseconds: int) -> bool:
        for name in self._counted([*self._dirty, *self._blobs], paths):
            path = os.path.join(self.root, name)
            while not os.path.lexists(path):  # a deletion shows on the folder
                path = os.path.dirname(path)
            stat = os.lstat(path)
            if max(stat.st_mtime_ns, stat.st_ctime_ns) >= nanoseconds:
                return True
        return False

    def has_unshared(self, paths: list[str]) -> bool:
        """Whether any file that counts is changed, staged, or committed but not pushed."""
        staged = git.names(self.root, "diff", "-z", "--name-only", "--relative", "--cached")
        ahead = git.names(self.root, "diff", "-z", "--name-only", "--relative", "@{upstream}...HEAD")
        return bool(self._counted([*self._dirty, *(staged or []), *(ahead or [])], paths))

    def _is_hashable(self, name: str) -> bool:
        path = os.path.join(self.root, name)
        plain = self._in_git and name.isprintable() and os.path.isfile(path) and not os.path.islink(path)
        return plain and os.path.getsize(path) <= _HASHED_BYTES

    def _counted(self, names: list[str], paths: list[str]) -> list[str]:
        ours = (name for name in dict.fromkeys(names) if not any(part in _BY_PRODUCTS for part in name.split("/")))
        return [name for name in ours if not paths or globs.matches(paths, name)]

    def _names(self, *args: str) -> list[str]:
        if (names := git.names(self.root, *args)) is None:
            raise OSError("git cannot list the working tree")
        return names

    def _walk(self) -> list[str]:
        found = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _BY_PRODUCTS]
            found += [os.path.relpath(os.path.join(folder, name), self.root).replace(os.sep, "/") for name in names]
        return found
