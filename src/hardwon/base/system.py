"""Hides the differences between Linux, macOS and Windows."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen
    from typing import IO, Any

IS_WINDOWS = sys.platform == "win32"
IGNORES_CASE = sys.platform in ("win32", "darwin")  # in file names, by default
_COARSE_CLOCK = 5  # Linux stamps files by a clock that ticks every few milliseconds
_REPLACE_TRIES = 50
_LOCKED_BYTE = 2**31 - 2  # past any content, because Windows keeps readers out of a locked range


def fold_case(name: str) -> str:
    """Returns a file's or program's name in the form in which this system compares it."""
    return name.lower() if IGNORES_CASE else name


def native_path(path: str) -> str:
    """Turns Git Bash's `/c/project` into `c:/project` on Windows."""
    has_drive = path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/")
    return f"{path[1].upper()}:/{path[3:]}" if IS_WINDOWS and has_drive else path


def relative(path: str | os.PathLike[str], start: str | os.PathLike[str]) -> str:
    """Returns the relative path from `start` to `path` with forward slashes, or all of `path` on another drive."""
    is_same_drive = fold_case(os.path.splitdrive(os.path.abspath(path))[0]) == fold_case(
        os.path.splitdrive(os.path.abspath(start))[0]
    )
    return (os.path.relpath(path, start) if is_same_drive else os.fspath(path)).replace(os.sep, "/")


def now_on_file_clock() -> int:
    """Returns the current time in nanoseconds, from the same clock that sets file timestamps."""
    if sys.platform == "linux":
        return time.clock_gettime_ns(_COARSE_CLOCK)
    else:  # noqa: RET505  (mypy checks each platform's branch only in this form)
        return time.time_ns()


def changed_at(status: os.stat_result) -> int:
    """Returns when a file last changed, in nanoseconds. On Windows `st_ctime` is when it was created."""
    return max(status.st_ctime_ns, status.st_mtime_ns) if IS_WINDOWS else status.st_ctime_ns


def replace(source: str, target: str) -> None:
    """Renames a file over another. Windows refuses while a reader has the target open, so there it waits."""
    for _ in range(_REPLACE_TRIES if IS_WINDOWS else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.01)
    return os.replace(source, target)


def lock_for_append(file: IO[bytes]) -> None:
    """Locks a file until it is closed. Needed only on Windows, where appends are not atomic."""
    if sys.platform == "win32":
        import msvcrt

        for _ in range(100 * _REPLACE_TRIES):
            os.lseek(file.fileno(), _LOCKED_BYTE, os.SEEK_SET)
            try:
                return msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            except OSError:
                time.sleep(0.001)
    return None


def shell_arguments(line: str) -> str | list[str]:
    """Returns the arguments for `Popen` that run a line in the system's own shell."""
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /D /S /C "{line}"' if IS_WINDOWS else ["/bin/sh", "-c", line]


def process_group_options() -> dict[str, Any]:
    """Returns the `Popen` options that start a process in a new process group."""
    if sys.platform == "win32":
        import subprocess

        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    else:  # noqa: RET505
        return {"start_new_session": True}


def kill_group(child: Popen[bytes]) -> None:
    """Ends a process that was started with `process_group_options`, and all that it started."""
    if sys.platform == "win32":
        import subprocess

        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
            child.kill()
    else:
        import signal

        try:
            os.killpg(child.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass
