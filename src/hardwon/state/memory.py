"""What hooks remember between calls, in small files beside the database so that its troubles are not theirs."""

from __future__ import annotations

import json
import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model.errors import BadInput
from hardwon.model.strings import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TIDY_AFTER = 40  # lines


class Memory:
    """A mapping kept as a log of changes, since an agent's parallel calls write to it at once."""

    def __init__(self, workspace: Workspace, kind: str, name: str) -> None:
        self._workspace = workspace
        self._kind = kind
        self.path = os.path.join(workspace.private, kind, checksum(name) + ".jsonl")
        self.values: dict[str, Any] = {}
        self.readable = True
        try:
            lines = files.read_objects(self.path)
        except OSError:
            lines, self.readable = [], False
        self._lines = len(lines)
        for line in lines:
            self.values.update(line)

    def get(self, key: str) -> Any:
        return self.values.get(key)

    def put(self, changes: dict[str, Any]) -> bool:
        """False if it could not be kept. None forgets a key."""
        changes = {key: value for key, value in changes.items() if self.values.get(key) != value}
        if changes and not self._append("\n" + json.dumps(changes)):  # a torn line costs only itself
            return False
        self.values.update(changes)
        return True

    def is_writable(self) -> bool:
        return self._append("\n")

    def _append(self, text: str) -> bool:
        try:
            self._workspace.private_folder(self._kind)
            files.append(self.path, text)
        except (OSError, BadInput):
            return False
        return True

    def tidy(self) -> None:
        """Folds the log into one line. Call between turns, when nothing else writes."""
        if self._lines > _TIDY_AFTER:
            kept = {key: value for key, value in self.values.items() if value is not None}
            files.write_atomic(self.path, json.dumps(kept), follow=False)


def conversation(workspace: Workspace, name: str) -> Memory:
    return Memory(workspace, "conversations", name)


def last_conversation(workspace: Workspace) -> str | None:
    folder = os.path.join(workspace.private, "conversations")
    paths = [os.path.join(folder, name) for name in files.listing(folder, ".jsonl")]
    lines = files.read_objects(max(paths, key=os.path.getmtime)) if paths else []
    return next((line["id"] for line in lines if "id" in line), None)


def expire(workspace: Workspace, before: float) -> None:
    """Forgets conversations, proofs and caches that nothing has touched since a time on the file system's clock."""
    for kind in ("conversations", "proofs", "cache"):
        folder = os.path.join(workspace.private, kind)
        for path in (os.path.join(folder, name) for name in files.listing(folder, "")):
            if os.path.getmtime(path) < before:
                files.remove(path)
