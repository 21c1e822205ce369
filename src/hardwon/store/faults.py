"""Logs the unexpected errors of hooks and commands, for `doctor` to show."""

from __future__ import annotations

import json
import os

from hardwon.base import clock, files
from hardwon.base.errors import HardwonError
from hardwon.base.workspace import Workspace
from hardwon.guard.secrets import redact

MAX_BYTES = 512 * 1024


def path(workspace: Workspace) -> str:
    return os.path.join(workspace.private, "faults.log")


def log(workspace: Workspace, where: str, error: BaseException) -> None:
    """Appends an unexpected error to the log. It never raises, since there would be nowhere to report that."""
    import time
    import traceback

    try:
        at = clock.iso_timestamp(time.time() if getattr(error, "reason", "") == "bad_clock" else None)
        message = redact(f"{type(error).__name__}: {error}"[:500])
        trace = "".join(traceback.format_tb(error.__traceback__))
        workspace.private_folder()
        if os.path.exists(path(workspace)) and os.path.getsize(path(workspace)) > MAX_BYTES:
            clear(workspace)
        files.append(path(workspace), json.dumps({"at": at, "where": where, "message": message, "trace": trace}) + "\n")
    except (OSError, HardwonError):
        pass


def read(workspace: Workspace) -> list[dict[str, str]]:
    return files.read_json_lines(path(workspace))


def clear(workspace: Workspace) -> None:
    """Empties the error log by renaming it to `.old`, which replaces any earlier `.old` file."""
    if os.path.exists(path(workspace)):
        os.replace(path(workspace), path(workspace) + ".old")
