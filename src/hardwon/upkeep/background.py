"""Starts `hardwon maintain` in the background: once a day, and when a long history has new messages."""

import os
import subprocess
import sys

from hardwon.base import clock, files, system
from hardwon.base.workspace import Workspace


def claim_todays_maintenance(workspace: Workspace) -> bool:
    """Claims today's maintenance. Returns True for exactly one caller a day."""
    folder = workspace.private_folder("maintained")
    try:
        with open(os.path.join(folder, clock.today()), "x"):
            pass
    except FileExistsError:
        return False
    for day in files.list_folder(folder, "")[:-7]:
        if day != clock.today():
            files.remove(os.path.join(folder, day))
    return True


def maintain_if_due(workspace: Workspace) -> None:
    if claim_todays_maintenance(workspace):
        start_maintenance_process(workspace)


def start_maintenance_process(workspace: Workspace) -> None:
    # -P and a folder of our own keep a project's `hardwon.py` from being imported in our place.
    command = [sys.executable, "-P", "-m", "hardwon", "-C", workspace.root, "maintain", "--background"]
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        command,
        cwd=workspace.private,
        env={**os.environ, "HARDWON_HOOK": "1"},
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        **system.process_group_options(),
    )
