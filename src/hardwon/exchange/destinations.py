"""Where `sync`, `export` and `report` may write."""

import os
from pathlib import Path

from hardwon import clients
from hardwon.disk import files
from hardwon.disk.workspace import Workspace, personal_rules
from hardwon.model.errors import BadInput


def check(workspace: Workspace, path: Path) -> None:
    """An agent may run these commands unasked, and a clone may hold links."""
    own = (workspace.rules, os.path.join(workspace.folder, "config.toml"), workspace.private, personal_rules())
    hooks = (os.path.join(workspace.root, os.path.expanduser(name)) for name in clients.HOOK_FILES)
    if any(files.is_within(path, place) for place in (*own, *hooks)):
        said = f"{workspace.relative(path)} is among Hardwon's rules, settings or data"
        raise BadInput("protected_path", f"{said}; name another place")
    for part in (path.absolute(), *path.absolute().parents):
        if part.is_symlink() and files.is_within(part.parent, workspace.root):
            steps = os.path.relpath(os.path.realpath(part), workspace.root).lower().split(os.sep)
            if {"..", ".git"} & set(steps):
                said = f"{workspace.relative(part)} is a link that leads out of the project"
                raise BadInput("outside_workspace", f"{said}; name its target to write there")
