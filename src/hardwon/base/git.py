"""Runs git commands, with network access turned off."""

import io
import os
import subprocess
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE

from hardwon.base.files import MAX_TEXT, decode_stream


def output(
    folder: str | os.PathLike[str], *args: str, stdin: str = "", timeout: float = 20, codes: tuple[int, ...] = (0,)
) -> str | None:
    """Returns what git prints, or None if it fails or is missing."""
    # Without optional locks, a question never gets in the way of the agent's own git commands.
    command, given = ["git", "--no-optional-locks", "-c", "core.quotepath=false", *args], os.fsencode(stdin)
    try:
        done = subprocess.run(
            command, cwd=folder, input=given, capture_output=True, timeout=timeout, env=_offline_environment()
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(done.stdout) if done.returncode in codes else None


def run_and_list_names(folder: str, *args: str) -> list[str] | None:
    """Runs a git command that prints NUL-separated names, and returns the names, or None if it fails."""
    listing = output(folder, *args)
    return None if listing is None else listing.split("\0")[:-1]


def blob_text(folder: str, name: str) -> str:
    """Returns the text of one git blob, or an empty string if it does not exist."""
    return BlobReader(folder).text(name)


class BlobReader:
    """Reads the contents of many git blobs through one git process, which starts at the first read."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def lazy_text(self, blob: str) -> Callable[[], str]:
        return partial(self.text, blob)

    def text(self, blob: str) -> str:
        """Returns the text for an id or a name such as `HEAD:a.py`, or empty if there is none."""
        with suppress(OSError):
            return self._read_blob(blob) if blob and "\n" not in blob else ""
        return ""

    def _read_blob(self, blob: str) -> str:
        if self._process is None or self._process.poll() is not None:
            pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL}
            command = ["git", "cat-file", "--batch"]
            self._process = subprocess.Popen(command, cwd=self._folder, env=_offline_environment(), **pipes)  # type: ignore[call-overload]
            self._stop = weakref.finalize(self, _kill_process, self._process)
        asking, answer = self._process.stdin, self._process.stdout
        assert asking and answer
        asking.write(os.fsencode(blob) + b"\n")
        asking.flush()
        kind, size = [b"", b"", *answer.readline().split()][-2:]
        if not size.isdigit():
            return ""
        if int(size) <= MAX_TEXT:
            data = answer.read(int(size) + 1)[:-1]
            return decode_stream(io.BytesIO(data)) if kind == b"blob" else ""
        found = decode_stream(answer)
        self._stop()  # which is quicker than reading the rest
        return found


def _kill_process(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _offline_environment() -> dict[str, str]:
    """Returns an environment in which a partial clone does not fetch the objects that it lacks."""
    return {**os.environ, "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
