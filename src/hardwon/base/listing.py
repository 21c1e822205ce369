"""Detects changes to rule files and to Hardwon's own code, so that caches can be rebuilt.

Every hook call does this, so it costs only one `stat` for each file. The code is checked too, since it can change
without a new version number.
"""

from __future__ import annotations

import os
import zlib
from stat import S_ISDIR

ARCHIVE = "_archived"
MAX_DEPTH = 8
_ROOT = os.path.dirname(os.path.dirname(__file__))
COMPILING = ("rules", "guard", "guard/matchers", "base", "base/text", "base/text/data")  # decide what the cache holds
JUDGING = (*COMPILING, "guard/shell", "guard/effects")  # and these decide a verdict


def change_stamps_in_folder(top: str, below: str = "") -> dict[str, int]:
    """Returns a change stamp for each possible rule file below a folder. Links to folders are listed, not followed."""
    found: dict[str, int] = {}
    folder = os.path.join(top, below)
    try:
        names = os.listdir(folder)
        # Walking the whole path again for each of a thousand files is a third of the cost.
        handle, start = (os.open(folder, os.O_RDONLY), "") if os.supports_dir_fd else (None, folder)
    except OSError:
        return found
    for name in names:
        if name[0] == "." or name == ARCHIVE:
            continue
        try:
            stat = os.stat(start + name, dir_fd=handle)
        except OSError:
            found[below + name] = 0
            continue
        if S_ISDIR(stat.st_mode) and below.count("/") < MAX_DEPTH and not os.path.islink(folder + name):
            found |= change_stamps_in_folder(top, f"{below}{name}/")
        else:
            found[below + name] = stat.st_mtime_ns + stat.st_ctime_ns + stat.st_size
    if handle is not None:
        os.close(handle)
    return found


def change_stamp(path: str) -> int:
    try:
        stat = os.stat(path)
    except OSError:
        return 0
    return stat.st_mtime_ns + stat.st_ctime_ns + stat.st_size


def source_folder_times() -> list[int]:
    """Returns the modification times of the source folders whose code builds the rule cache.

    Cheap enough for the hook. A folder's time moves when an installer or git replaces a file in it.
    """
    return [os.stat(f"{_ROOT}/{package}").st_mtime_ns for package in COMPILING]


def source_checksum(packages: tuple[str, ...] = JUDGING) -> str:
    """Returns a checksum of the source files of the given Hardwon packages."""
    crc = 0
    for folder in (f"{_ROOT}/{package}/" for package in packages):
        for name in sorted(name for name in os.listdir(folder) if name.endswith((".py", ".txt"))):
            with open(folder + name, "rb") as file:
                crc = zlib.crc32(file.read(), crc)
    return f"{crc:08x}"
