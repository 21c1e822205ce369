"""Stores the hook's state in small files beside the database, so that it works even if the database does not."""

from __future__ import annotations

import os

from hardwon.base import files, quick_json
from hardwon.base.errors import BadInput
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generic, TypeVar

    T = TypeVar("T")
else:  # importing typing would slow every hook call
    T = None
    Generic = {T: object}

KINDS = ("conversations", "turns", "proofs", "cache", "edits")
_COMPACT_AFTER = 40  # lines


class LogBackedDict:
    """A dictionary that is saved as an append-only log, so that an agent's parallel calls can all write to it."""

    def __init__(self, workspace: Workspace, kind: str, name: str) -> None:
        self._workspace = workspace
        self._kind = kind
        self.path = os.path.join(workspace.private, kind, checksum(name) + ".jsonl")
        self._load()

    def open_sibling(self, path: str) -> LogBackedDict:
        """Opens another `LogBackedDict` of the same kind, given the path of its file."""
        other = LogBackedDict.__new__(LogBackedDict)
        other._workspace, other._kind, other.path = self._workspace, self._kind, path
        other._load()
        return other

    def _load(self) -> None:
        self.values: dict[str, Any] = {}
        self._unsaved: dict[str, Any] = {}
        self.readable = True
        try:
            lines = files.read_json_lines(self.path)
        except OSError:
            lines, self.readable = [], False
        self._lines = len(lines)
        for line in lines:
            self.values.update(line)

    def get(self, key: str, default: T) -> T:
        """Returns a stored value.

        A value of another type, which another version may have left, reads as the default.
        """
        value = self.values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        """Sets a value. None removes the key."""
        if self.values.get(key) != value:
            self.values[key] = self._unsaved[key] = value

    def update(self, values: dict[str, Any]) -> None:
        self._unsaved |= {key: value for key, value in values.items() if self.values.get(key) != value}
        self.values |= values

    def save(self) -> bool:
        """Writes the changes. Returns False if that fails."""
        if self._unsaved and not self._append("\n" + quick_json.dumps(self._unsaved)):  # a torn line costs only itself
            return False
        self._unsaved = {}
        return True

    def is_writable(self) -> bool:
        return self._append("\n")

    def compact(self, after: int = _COMPACT_AFTER) -> None:
        """Rewrites a long log as one line. Call between turns, when nothing else writes."""
        if self._lines > after:
            kept = {key: value for key, value in self.values.items() if value is not None}
            files.write_atomic(self.path, quick_json.dumps(kept), follow=False)

    def _append(self, text: str) -> bool:
        try:
            self._workspace.private_folder(self._kind)
            files.append(self.path, text)
        except (OSError, BadInput):
            return False
        return True


class StoredState:
    """Base class for state saved in a `LogBackedDict`, declared with `StoredValue` and `StoredTable` attributes.

    `suffix` is added to each key, so that several records can share one file.
    """

    def __init__(self, memory: LogBackedDict, suffix: str = "") -> None:
        self.memory = memory
        self.suffix = suffix


class StoredValue(Generic[T]):
    """Declares one stored attribute of a `StoredState`.

    Assign a new value to change it; a list that is changed in place is not saved.
    """

    def __init__(self, key: str, default: T) -> None:
        self.key = key
        self.default = default

    def __get__(self, state: StoredState, owner: object) -> T:
        return state.memory.get(self.key + state.suffix, self.default)

    def __set__(self, state: StoredState, value: T) -> None:
        state.memory.set(self.key + state.suffix, None if value == self.default else value)


class StoredTable(Generic[T]):
    """Declares a stored mapping on a `StoredState`.

    Each key is saved separately, so parallel calls do not overwrite each other's entries.
    """

    def __init__(self, key: str, default: T) -> None:
        self.key = key
        self.default = default

    def __get__(self, state: StoredState, owner: object) -> StoredRows[T]:
        return StoredRows(state, self.key + " ", self.default)


class StoredRows(Generic[T]):
    def __init__(self, state: StoredState, prefix: str, default: T) -> None:
        self._memory, self._prefix, self._suffix, self._default = state.memory, prefix, state.suffix, default

    def __getitem__(self, name: str) -> T:
        return self._memory.get(self._prefix + name + self._suffix, self._default)

    def __setitem__(self, name: str, value: T) -> None:
        self._memory.set(self._prefix + name + self._suffix, None if value == self._default else value)

    def set_many(self, names: list[str], value: T) -> None:
        """Stores the same value under each of the names. The value must differ from the table's default."""
        self._memory.update({self._prefix + name + self._suffix: value for name in names})

    def names(self) -> list[str]:
        start, end = self._prefix, self._suffix
        keys = [key for key, value in self._memory.values.items() if key.startswith(start) and value is not None]
        return [key.removeprefix(start).removesuffix(end) for key in keys if key.endswith(end)]

    def clear(self) -> None:
        for name in self.names():
            self[name] = self._default


def remove_old_state(workspace: Workspace, before: float) -> None:
    """Deletes the hook's state and cache files that were last modified before the given time."""
    for kind in KINDS:
        folder = os.path.join(workspace.private, kind)
        for path in (os.path.join(folder, name) for name in files.list_folder(folder, "")):
            if os.path.getmtime(path) < before:
                files.remove(path)
