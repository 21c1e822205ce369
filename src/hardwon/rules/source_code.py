"""Tells when Hardwon's own code has changed, as it can while the version stays, so that caches are built again."""

from __future__ import annotations

import os
import zlib

_ROOT = os.path.dirname(os.path.dirname(__file__))
COMPILING = ("rules", "matchers", "model", "text", "text/data")  # the packages that decide what the rule cache holds
JUDGING = (*COMPILING, "shell", "effects", "guard")  # and those that decide a verdict


def times() -> list[int]:
    """When the compiling files last changed. Cheap enough for the hook, but it also changes on a mere reinstall."""
    return [os.stat(path).st_mtime_ns for path in _files(COMPILING)]


def stamp(packages: tuple[str, ...] = JUDGING) -> str:
    """A checksum of the files' contents."""
    crc = 0
    for path in _files(packages):
        with open(path, "rb") as file:
            crc = zlib.crc32(file.read(), crc)
    return f"{crc:08x}"


def _files(packages: tuple[str, ...]) -> list[str]:
    folders = [f"{_ROOT}/{package}/" for package in packages]
    return [one + name for one in folders for name in sorted(os.listdir(one)) if name.endswith((".py", ".txt"))]
