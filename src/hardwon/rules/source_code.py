"""Tells when Hardwon's own code has changed, as it can while the version stays, so that caches are built again."""

from __future__ import annotations

import os
import zlib

_ROOT = os.path.dirname(os.path.dirname(__file__))
COMPILING = ("rules", "matchers", "model", "text", "text/data")  # the packages that decide what the rule cache holds
JUDGING = (*COMPILING, "shell", "effects", "guard")  # and those that decide a verdict


def times() -> list[int]:
    """Returns when the compiler's source folders last changed.

    Cheap enough for the hook. A folder's time moves when an installer or git replaces a file in it.
    """
    return [os.stat(f"{_ROOT}/{package}").st_mtime_ns for package in COMPILING]


def stamp(packages: tuple[str, ...] = JUDGING) -> str:
    """Returns a checksum of the files' contents."""
    crc = 0
    for folder in (f"{_ROOT}/{package}/" for package in packages):
        for name in sorted(name for name in os.listdir(folder) if name.endswith((".py", ".txt"))):
            with open(folder + name, "rb") as file:
                crc = zlib.crc32(file.read(), crc)
    return f"{crc:08x}"
