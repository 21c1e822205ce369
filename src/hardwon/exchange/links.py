"""Links on the way to a file that `sync` or `export` is to write."""

import os
from pathlib import Path

from hardwon.model.errors import BadInput
from hardwon.store import files
from hardwon.store.workspace import Workspace


def check(workspace: Workspace, path: Path) -> None:
    """A clone's link must not get a file outside the project, or one of git's own, written."""
    for part in (path.absolute(), *path.absolute().parents):
        if part.is_symlink() and files.is_within(part.parent, workspace.root):
            steps = os.path.relpath(os.path.realpath(part), workspace.root).lower().split(os.sep)
            if {"..", ".git"} & set(steps):
                said = f"{workspace.relative(part)} is a link that leads out of the project"
                raise BadInput("outside_workspace", f"{said}; name its target to write there")
