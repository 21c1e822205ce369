"""The shipped tables, which `python -m training` writes. A line is a key, a tab and its value, in sorted order.

They load on every prompt, which asks for few keys, so they are searched as they are: a dict takes longer to build.
"""

from __future__ import annotations

import os
from bisect import bisect_left

FOLDER = os.path.join(os.path.dirname(__file__), "tables")


class Table:
    def __init__(self, name: str) -> None:
        with open(os.path.join(FOLDER, f"{name}.tsv"), encoding="utf-8") as file:
            self._lines = file.read().split("\n")
        self._last = len(self._lines) - 1  # the empty one, after the last line break

    def get(self, key: str, default: str = "") -> str:
        found, _, value = self._from(key).partition("\t")
        return value if found == key else default

    def has_start(self, start: str) -> bool:
        return self._from(start).startswith(start)

    def _from(self, key: str) -> str:
        return self._lines[bisect_left(self._lines, key, 0, self._last)]


_loaded: dict[str, Table] = {}


def table(name: str) -> Table:
    if name not in _loaded:
        _loaded[name] = Table(name)
    return _loaded[name]
