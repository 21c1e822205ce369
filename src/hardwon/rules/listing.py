"""Lists the rule files with what changes when one does. Every hook call does this, so it is one `stat` a file."""

from __future__ import annotations

import os
from stat import S_ISDIR

ARCHIVE = "_archived"
MAX_DEPTH = 8


def of_folder(top: str, below: str = "") -> dict[str, int]:
    """Lists, by name, every file that might be a rule, and each link to a folder, which is not followed."""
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
            found |= of_folder(top, f"{below}{name}/")
        else:
            found[below + name] = stat.st_mtime_ns + stat.st_ctime_ns + stat.st_size
    if handle is not None:
        os.close(handle)
    return found


def of_file(path: str) -> int:
    try:
        stat = os.stat(path)
    except OSError:
        return 0
    return stat.st_mtime_ns + stat.st_ctime_ns + stat.st_size
