"""The shipped tables, which `python -m training` writes. A line is a key, a tab and its value, in sorted order.

They load on every prompt, which asks for few keys, so their bytes are searched as they are: even splitting the lines
takes longer.
"""

from __future__ import annotations

import os
from functools import cache, lru_cache

FOLDER = os.path.join(os.path.dirname(__file__), "tables")
_REMEMBERED = 20_000
_SCANNED = 4096  # bytes; below this, scanning is quicker than halving


class Table:
    def __init__(self, name: str) -> None:
        with open(os.path.join(FOLDER, f"{name}.tsv"), "rb") as file:
            self._data = b"\n" + file.read()
        # `learn` asks for the same few keys again and again.
        self.get, self.has_start = lru_cache(_REMEMBERED)(self._get), lru_cache(_REMEMBERED)(self._has_start)

    def _get(self, key: str, default: str = "") -> str:
        rest = self._after(key + "\t")
        return default if rest is None else rest.decode()

    def _has_start(self, start: str) -> bool:
        return self._after(start) is not None

    def _after(self, text: str) -> bytes | None:
        data, start = self._data, b"\n" + text.encode(errors="replace")
        low, high, size = 0, len(data), len(start)
        while high - low > _SCANNED:
            middle = data.find(b"\n", (low + high) // 2)
            if data[middle : middle + size] < start:
                low = middle
            else:
                high = middle
        at = data.find(start, low, high + size)
        return data[at + size : data.find(b"\n", at + size)] if at >= 0 else None


@cache
def table(name: str) -> Table:
    return Table(name)
