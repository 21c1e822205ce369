"""The shipped tables, which `python -m training` writes. A line is a key, a tab and its value, in sorted order.

They load on every prompt, which asks for few keys, so they are searched as they are: a dict takes longer to build.
"""

from __future__ import annotations

import os
from bisect import bisect_left
from functools import cache, lru_cache

FOLDER = os.path.join(os.path.dirname(__file__), "tables")
_REMEMBERED = 20_000


class Table:
    def __init__(self, name: str) -> None:
        with open(os.path.join(FOLDER, f"{name}.tsv"), "rb") as file:
            self._lines = [*file.read().splitlines(), b"\xff"]  # no key comes after the last
        # `learn` asks for the same few keys again and again.
        self.get, self.has_start = lru_cache(_REMEMBERED)(self._get), lru_cache(_REMEMBERED)(self._has_start)

    def _get(self, key: str, default: str = "") -> str:
        rest = self._after(key + "\t")
        return default if rest is None else rest.decode()

    def _has_start(self, start: str) -> bool:
        return self._after(start) is not None

    def _after(self, text: str) -> bytes | None:
        start = text.encode(errors="replace")
        line = self._lines[bisect_left(self._lines, start)]
        return line[len(start) :] if line.startswith(start) else None


@cache
def table(name: str) -> Table:
    return Table(name)
