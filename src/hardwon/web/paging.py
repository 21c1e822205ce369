"""One page of a long list."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Page:
    """`name` is its parameter in the address. A number that is no page gives the nearest that is."""

    def __init__(self, query: Mapping[str, str], total: int, size: int, name: str = "page") -> None:
        asked = query.get(name, "")
        self.name = name
        self.total = total
        self.size = size
        self.last = max(1, -(-total // size))
        self.number = min(max(1, int(asked[:12]) if asked.isdecimal() else 1), self.last)
        self.start = (self.number - 1) * size
        self.end = min(total, self.start + size)

    def of(self, items: Sequence[Item]) -> list[Item]:
        return list(items[self.start : self.end])
