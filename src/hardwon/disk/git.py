"""Asking git."""

import io
import os
import subprocess
from collections.abc import Callable
from functools import partial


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
    return _as_text(os.fsencode(output(folder, "cat-file", "blob", name) or ""))


class Blobs:
    """The texts of many blobs. One process reads them all, when the first is asked for."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._texts = {"": ""}
        self._wanted: list[str] = []

    def reader(self, blob: str) -> Callable[[], str]:
        """`blob` is its id, or empty for none."""
        self._wanted.append(blob)
        return partial(self._text, blob)

    def _text(self, blob: str) -> str:
        if blob not in self._texts:
            wanted = [one for one in dict.fromkeys(self._wanted) if one not in self._texts]
            found = io.BytesIO(os.fsencode(output(self._folder, "cat-file", "--batch", stdin="\n".join(wanted)) or ""))
            for one in wanted:
                _, *facts = found.readline().split() or [b""]
                self._texts[one] = _as_text(found.read(int(facts[1]) + 1)[:-1]) if facts[1:] else ""
        return self._texts[blob]


def _as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
