"""Manages the spool: files in which hooks queue records for the next command to store in the database.

A hook thus never waits for the database. Each batch is a file of its own, so no writer can race the reader. In a
sandbox that makes .git read-only, batches wait in an outbox in the working tree. A hook also notes that an agent starts
a `hardwon` command, so that the command asks no question that the agent could answer.
"""

from __future__ import annotations

import os
import time

from hardwon.base import clock, files, quick_json
from hardwon.base.errors import BadInput
from hardwon.base.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SUFFIX = ".jsonl"
_LONG = 100  # files
WAITING = "It waits in the outbox, since the database is read-only here, and the next hook or command stores it."
PROMPTING = ("review", "teach", "edit", "import", "migrate", "learn", "doctor")
_WAITS = 600  # seconds from the hook's call to the command's start, which a permission dialog can take


def has_many_entries(workspace: Workspace) -> bool:
    return len(files.list_folder(os.path.join(workspace.private, "spool"), SUFFIX)) > _LONG


def write_batch(folder: str, entries: list[dict[str, Any]]) -> None:
    """Writes entries to a new spool file. They must be redacted already."""
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}{SUFFIX}"
    files.write_atomic(
        os.path.join(folder, name), "".join(quick_json.dumps(one) + "\n" for one in entries), follow=False
    )


def outbox_folder(workspace: Workspace) -> str:
    if os.path.dirname(workspace.folder) == workspace.root:
        return os.path.join(workspace.folder, "local", "outbox")
    # This worktree follows the main one's rules, and a .hardwon folder of its own would hide them.
    return os.path.join(workspace.root, ".hardwon-outbox")


def leave_in_outbox(workspace: Workspace, kind: str, arguments: list[dict[str, Any]]) -> None:
    outbox = outbox_folder(workspace)
    if workspace.checkout is None:
        raise BadInput("cannot_write", f"cannot write to {workspace.relative(workspace.private)}")
    if outbox_is_symlink(outbox):
        raise BadInput("outside_workspace", f"{workspace.relative(outbox)} leads through a link; remove the link")
    if not os.path.lexists(ignore := os.path.join(outbox, ".gitignore")):
        files.write_atomic(ignore, "*\n", follow=False)
    place = {"kind": kind, "at": clock.iso_timestamp(), "branch": workspace.branch}
    write_batch(outbox, [place | {"given": given} for given in arguments])


def outbox_is_symlink(outbox: str) -> bool:
    return os.path.realpath(outbox) != outbox


def record_agent_started_command(workspace: Workspace, line: str) -> bool:
    """Notes that the agent is about to run `hardwon`, so that the command knows that no person typed it."""
    words = "".join(one if one.isalnum() else " " for one in line).split()
    names = [name for name in PROMPTING if name in words]
    for name in names:
        files.write_atomic(os.path.join(workspace.private_folder("agent"), name), "", follow=False)
    return bool(names)


def clear_agent_started_command(workspace: Workspace) -> None:
    for name in PROMPTING:
        files.remove(os.path.join(workspace.private, "agent", name))


def was_started_by_agent(workspace: Workspace, name: str) -> bool:
    """Returns whether the hook saw an agent start this command, and deletes the marker so that it counts only once."""
    path = os.path.join(workspace.private, "agent", name)
    try:
        return time.time() - os.path.getmtime(path) < _WAITS and files.remove(path)
    except OSError:
        return False
