"""Asking git."""

import io
import os
import subprocess
from collections.abc import Callable
from functools import partial
from subprocess import DEVNULL, PIPE

from hardwon.disk.files import text_from

_BATCH_BYTES = 4 * 1024 * 1024


def output(
    folder: str | os.PathLike[str], *args: str, stdin: str = "", timeout: float = 20, codes: tuple[int, ...] = (0,)
) -> str | None:
    """What git prints, or None if it fails or is missing."""
    # Without optional locks, a question never gets in the way of the agent's own git commands.
    command = ["git", "--no-optional-locks", "-c", "core.quotepath=false", *args]
    try:
        done = subprocess.run(command, cwd=folder, input=os.fsencode(stdin), capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(done.stdout) if done.returncode in codes else None


def names(folder: str, *args: str) -> list[str] | None:
    """The entries of a listing that was asked for with -z."""
    listing = output(folder, *args)
    return None if listing is None else listing.split("\0")[:-1]


def text(folder: str, name: str) -> str:
    """Returns a blob as `files.text_from` does, or empty if there is none."""
    try:
        with subprocess.Popen(["git", "cat-file", "blob", name], cwd=folder, stdout=PIPE, stderr=DEVNULL) as process:
            found = text_from(process.stdout) if process.stdout else ""
            process.kill()
    except OSError:
        return ""
    return found


class Blobs:
    """The texts of many blobs. They are read in batches, when the first of a batch is asked for."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._texts = {"": ""}
        self._waiting: dict[str, int | None] = {}  # each with its size, once that is known

    def reader(self, blob: str) -> Callable[[], str]:
        """`blob` is its id or a name such as `HEAD:a.py`, or empty for none."""
        if blob not in self._texts:
            self._waiting.setdefault(blob, None)
        return partial(self._text, blob)

    def _text(self, blob: str) -> str:
        if blob not in self._texts:
            batch = self._batch(blob)
            data = (
                os.fsencode(output(self._folder, "cat-file", "--batch", stdin="\n".join(batch)) or "") if batch else b""
            )
            stream = io.BytesIO(data)
            for one in batch:
                facts = stream.readline().split()[-2:]
                is_found = facts[1:] and facts[1].isdigit()
                self._texts[one] = text_from(io.BytesIO(stream.read(int(facts[1]) + 1)[:-1])) if is_found else ""
                del self._waiting[one]
            if blob not in self._texts:
                self._texts[blob] = text(self._folder, blob)
        return self._texts[blob]

    def _batch(self, first: str) -> list[str]:
        """Returns as many of the waiting blobs as fit a batch, or none if `first` alone is too large."""
        if unsized := [one for one, size in self._waiting.items() if size is None]:
            listing = output(self._folder, "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(unsized)) or ""
            sizes = [int(line) if line.isdigit() else 0 for line in listing.splitlines()]
            self._waiting |= dict.fromkeys(unsized, 0) | dict(zip(unsized, sizes, strict=False))
        batch, room = [], _BATCH_BYTES
        for one in dict.fromkeys([first, *self._waiting]):
            if (size := self._waiting[one] or 0) <= room and one not in self._texts:
                batch.append(one)
                room -= size
        return batch if batch[:1] == [first] else []
