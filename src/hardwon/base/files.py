"""Reads files, and writes them so that a crash leaves the old content or the new, never a part."""

from __future__ import annotations

import os
import time

from hardwon.base import quick_json, system
from hardwon.base.errors import BadInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

PRIVATE = 0o700
MAX_TEXT = 8 * 1024 * 1024  # bytes
_BINARY_TEST = 8000  # bytes in which git, too, looks for a NUL


def write_atomic(path: str | os.PathLike[str], text: str | bytes, *, follow: bool = True) -> None:
    """Writes a file through a temporary file and a rename, keeping its permissions. Line endings are not converted."""
    target = os.path.realpath(path) if follow else os.fspath(path)
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    temporary = os.path.join(folder, f".{name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(text if isinstance(text, bytes) else text.encode(errors="replace"))
        if os.path.isfile(target):
            os.chmod(temporary, os.stat(target).st_mode)
        system.replace(temporary, target)
    except BaseException as error:
        if isinstance(error, OSError):
            error.filename = target
        remove(temporary)
        raise


def read_text(path: str | os.PathLike[str], limit: int, what: str) -> str:
    """Reads a person's file. Raises BadInput if it has over `limit` bytes or is not UTF-8."""
    if os.path.getsize(path) > limit:
        raise BadInput.in_file("too_large", path, 0, f"{what} may hold {limit:,} bytes at most")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput.in_file("bad_encoding", path, line, "this is not UTF-8; save the file as UTF-8") from None


class TruncatedText(str):
    """Marks a string as only the first MAX_TEXT bytes of a longer file."""


def text_or_empty(path: str) -> str:
    """Reads a project's file as text, for testing rules on it. Returns an empty string if it cannot be read."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return decode_stream(file)
    except OSError:
        pass
    return ""


def decode_stream(stream: IO[bytes]) -> str:
    """Decodes up to MAX_TEXT bytes of a stream. For a binary file it reads only the first block, which holds a NUL."""
    data = stream.read(_BINARY_TEST)
    if b"\0" not in data:
        data += stream.read(MAX_TEXT + 1 - len(data))
    text = data[:MAX_TEXT].decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    return TruncatedText(text) if len(data) > MAX_TEXT else text


def remove_temp_files_of(path: str) -> None:
    """Removes the temporary files that a crashed `write_atomic` left beside this file."""
    folder, name = os.path.split(os.path.realpath(path))
    for one in list_folder(folder, ".tmp"):
        if one.startswith(f".{name[:100]}."):
            remove(os.path.join(folder, one))


def remove_old_temp_files(folder: str) -> None:
    """Removes a folder's `write_atomic` temporary files that are over a minute old, whose writer must have died."""
    for name in list_folder(folder, ".tmp"):
        path, mark = os.path.join(folder, name), name.removesuffix(".tmp").rpartition(".")[2]
        try:
            if len(mark) == 12 and not mark.strip("0123456789abcdef") and os.lstat(path).st_mtime < time.time() - 60:
                remove(path)
        except OSError:
            continue


def append(path: str, text: str) -> None:
    """Appends to a private file in one write, since other processes may append at the same time."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)
    with open(os.open(path, flags, 0o600), "wb") as file:
        system.lock_for_append(file)
        file.write(text.encode(errors="replace"))


def read_json_lines(path: str) -> list[dict[str, Any]]:
    """Reads one of Hardwon's JSON Lines files, skipping any line that a crash or a full disk cut short."""
    try:
        with open(path, "rb") as file:
            lines = file.readlines()
    except FileNotFoundError:
        return []
    objects = []
    for line in lines:
        try:
            objects.append(quick_json.loads(line))
        except ValueError:
            continue
    return [one for one in objects if isinstance(one, dict)]


def list_folder(folder: str, suffix: str) -> list[str]:
    """Returns the sorted names in a folder that end in `suffix`, or an empty list if the folder does not exist."""
    return sorted(name for name in os.listdir(folder) if name.endswith(suffix)) if os.path.isdir(folder) else []


def changed_at(path: str) -> int:
    """Returns when a file last changed, in nanoseconds. For a deleted file, returns when its folder changed."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return system.changed_at(os.lstat(path))


def remove(path: str | os.PathLike[str]) -> bool:
    """Removes a file, and returns whether this call was the one that removed it."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True


def is_within(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> bool:
    """Returns whether `path`, with its symlinks followed, lies in `folder`."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))
