"""Tells a `hardwon` command that an agent started it, so that it puts no question that the agent could answer."""

from __future__ import annotations

import os
import time

from hardwon.disk import files
from hardwon.disk.workspace import Workspace

PROMPTING = ("review", "teach", "edit", "import", "migrate", "learn", "doctor")
# Clients set these for their agent's shell. Claude Code's editor extension also sets CLAUDECODE for the person's.
_VARIABLES = ("CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCLAW_SHELL")
_WAITS = 600  # seconds from the hook's call to the command's start, which a permission dialog can take


def announce(workspace: Workspace, line: str) -> bool:
    """Notes the commands that a line of the agent's may run, and says whether there are any."""
    words = "".join(one if one.isalnum() else " " for one in line).split()
    names = [name for name in PROMPTING if name in words]
    for name in names:
        files.write_atomic(os.path.join(workspace.private_folder("agent"), name), "", follow=False)
    return bool(names)


def withdraw(workspace: Workspace) -> None:
    for name in PROMPTING:
        files.remove(os.path.join(workspace.private, "agent", name))


def is_by_agent(workspace: Workspace | None, name: str) -> bool:
    """Whether an agent started this process. The hook's note is for one run, and is used up."""
    try:
        path = os.path.join(workspace.private, "agent", name) if workspace else ""
        is_announced = time.time() - os.path.getmtime(path) < _WAITS and files.remove(path)
    except OSError:
        is_announced = False
    in_claude = bool(os.environ.get("CLAUDECODE")) and not os.environ.get("CLAUDE_CODE_SSE_PORT")
    return is_announced or in_claude or any(map(os.environ.get, _VARIABLES))
