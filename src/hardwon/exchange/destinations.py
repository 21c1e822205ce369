"""Where `sync`, `export` and `report` may write."""

import os
import re
from pathlib import Path

from hardwon import clients
from hardwon.disk import files
from hardwon.disk.workspace import Workspace, personal_rules
from hardwon.model import system
from hardwon.model.errors import BadInput

# How each kind of file begins, in this version and those before it. A formatter may have changed the spacing.
_OPENINGS = {
    "export": re.compile(rb'\A\W*\{\s*"metadata"\s*:\s*\{.*"export_version"', re.S),
    "report": re.compile(rb"(?i)\A\W*<!doctype html>.*<title>[^<]*Hardwon\s+report", re.S),
}
_OPENING_BYTES = 4096


def check(workspace: Workspace, path: Path) -> None:
    """Refuses Hardwon's own files and links out of the project: an agent may run these commands unasked."""
    own = (workspace.rules, os.path.join(workspace.folder, "config.toml"), workspace.private, personal_rules())
    hooks = (os.path.join(workspace.root, os.path.expanduser(name)) for name in clients.HOOK_FILES)
    if any(files.is_within(path, place) for place in (*own, *hooks)):
        said = f"{workspace.relative(path)} is among Hardwon's rules, settings or data"
        raise BadInput("protected_path", f"{said}; name another place")
    for part in (path.absolute(), *path.absolute().parents):
        if part.is_symlink() and files.is_within(part.parent, workspace.root):
            steps = system.relative(os.path.realpath(part), workspace.root).lower().split("/")
            if {"..", ".git"} & set(steps):
                said = f"{workspace.relative(part)} is a link that leads out of the project"
                raise BadInput("outside_workspace", f"{said}; name its target to write there")


def check_replaceable(workspace: Workspace, path: Path, kind: str) -> None:
    """Checks that an export or a report may be written to this path.

    As `check`, for an "export" or a "report". It may replace only an empty file or an earlier one of its kind.
    """
    check(workspace, path)
    if not path.is_file():
        return
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening.strip() and not _OPENINGS[kind].match(opening):
        said = f"{workspace.relative(path)} exists and is not an earlier {kind}"
        raise BadInput("file_exists", f"{said}; name another file, or delete that one first")
