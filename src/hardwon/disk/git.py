"""Asking git."""

import os
import subprocess


def output(folder: str | os.PathLike[str], *args: str, stdin: str = "", timeout: float = 20) -> str | None:
    """What git prints, or None if it fails or is missing."""
    # Without optional locks, a question never gets in the way of the agent's own git commands.
    command = ["git", "--no-optional-locks", "-c", "core.quotepath=false", *args]
    try:
        done = subprocess.run(command, cwd=folder, input=os.fsencode(stdin), capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(done.stdout) if done.returncode == 0 else None


def names(folder: str, *args: str) -> list[str] | None:
    """The entries of a listing that was asked for with -z."""
    listing = output(folder, *args)
    return None if listing is None else listing.split("\0")[:-1]


def text(folder: str, name: str) -> str:
    """The text of a blob as a file of it would be read, or empty if there is none."""
    found = output(folder, "cat-file", "blob", name) or ""
    return os.fsencode(found).decode("utf-8-sig", "replace").replace("\r\n", "\n")
