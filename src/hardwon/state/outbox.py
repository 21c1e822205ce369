"""Where entries wait in the working tree while a sandbox makes .git read-only."""

import os
from typing import Any

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.state import spool

WAITING = "It waits in the outbox, since the database is read-only here, and the next hook or command stores it."


def folder(workspace: Workspace) -> str:
    if os.path.dirname(workspace.folder) == workspace.root:
        return os.path.join(workspace.folder, "local", "outbox")
    # This worktree follows the main one's rules, and a .hardwon folder of its own would hide them.
    return os.path.join(workspace.root, ".hardwon-outbox")


def leave(workspace: Workspace, kind: str, arguments: list[dict[str, Any]]) -> None:
    outbox = folder(workspace)
    if workspace.checkout is None:
        raise BadInput("cannot_write", f"cannot write to {workspace.relative(workspace.private)}")
    if is_linked(outbox):
        raise BadInput("outside_workspace", f"{workspace.relative(outbox)} leads through a link; remove the link")
    if not os.path.lexists(ignore := os.path.join(outbox, ".gitignore")):
        files.write_atomic(ignore, "*\n", follow=False)
    place = {"kind": kind, "at": clock.stamp(), "branch": workspace.branch}
    spool.leave(outbox, [place | {"given": given} for given in arguments])


def is_linked(outbox: str) -> bool:
    return os.path.realpath(outbox) != outbox
