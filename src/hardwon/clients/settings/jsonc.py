"""Edits to JSON with comments that touch only the bytes concerned, so that `remove` undoes `add` exactly."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

Route = tuple[str | int, ...]

_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_SCALARS = json.JSONDecoder()


@dataclass
class _Node:
    start: int  # of the member's name, if it has one
    opening: int
    end: int = 0
    comma: int | None = None
    value: Any = None
    children: list[tuple[str | int, "_Node"]] = field(default_factory=list)


class Document:
    """Raises json.JSONDecodeError for text that is not JSON, comments and trailing commas aside."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = found[0] if (found := _INDENT.search(text)) else "  "
        self._load(text)

    def get(self, *route: str | int) -> Any:
        try:
            return self._node(route).value
        except KeyError:
            return None

    def line(self, *route: str | int) -> int:
        return self.text.count("\n", 0, self._node(route).opening) + 1

    def add(self, route: Route, value: Any, name: str | None = None) -> None:
        """Appends to the array, or under `name` to the object, at `route`."""
        parent, text = self._node(route), self.text
        margin = self._newline + self._step * (len(route) + 1)
        item = margin + ("" if name is None else f"{json.dumps(name)}: ") + self._written(value, margin)
        at = len(text[: parent.end - 1].rstrip())
        last = parent.children[-1][1] if parent.children else None
        if last and last.comma is None:
            self._load(f"{text[: last.end]},{text[last.end : at]}{item}{text[at:]}")
        else:
            self._load(f"{text[:at]}{item}{',' if last else ''}{text[at:]}")

    def replace(self, route: Route, value: Any) -> None:
        node = self._node(route)
        written = self._written(value, self._newline + self._step * len(route))
        self._load(self.text[: node.opening] + written + self.text[node.end :])

    def remove(self, route: Route) -> None:
        node, text = self._node(route), self.text
        before, after = text[: node.start].rstrip(), text[node.end :]
        earlier = [other.comma for _, other in self._node(route[:-1]).children if other.start < node.start]
        if node.comma is not None:
            after = text[node.end : node.comma] + text[node.comma + 1 :]
        elif earlier and (comma := earlier[-1]) is not None:
            before = before[:comma] + before[comma + 1 :]
        if "//" in before.rpartition("\n")[2] and after.partition("\n")[0].strip() and self._ends_in_comment(node):
            before += self._newline
        self._load(before + after)

    def is_spent(self, route: Route) -> bool:
        """Whether a container is empty and was written by `add`.

        Those span lines. An empty one of the user's is `{}` or `[]`, and stays so, because `add` leaves a
        closing bracket where it finds it.
        """
        node = self._node(route)
        inside = self.text[node.opening + 1 : node.end - 1]
        return inside.isspace() and "\n" in inside

    def _ends_in_comment(self, node: _Node) -> bool:
        """Whether the last `//` before the node opens a comment, and is not part of a string."""
        line = self.text[: node.start].rstrip().rpartition("\n")[2]
        return "//" in re.sub(r'"(?:[^"\\]|\\.)*+"', "", line)

    def _written(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", margin)

    def _node(self, route: Route) -> _Node:
        node = self._root
        for step in route:
            node = dict(node.children)[step]
        return node

    def _load(self, text: str) -> None:
        self.text = text
        self._root = self._parse(self._skip(0))
        if (rest := self._skip(self._root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, rest)

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def _parse(self, at: int) -> _Node:
        text, node = self.text, _Node(at, at)
        closing = {"{": "}", "[": "]"}.get(text[at : at + 1])
        if closing is None:
            node.value, node.end = _SCALARS.raw_decode(text, at)
            return node
        at = self._skip(at + 1)
        while not text.startswith(closing, at):
            start = at
            name, at = self._name(at) if closing == "}" else (len(node.children), at)
            child = self._parse(at)
            child.start = start
            node.children.append((name, child))
            at = self._skip(child.end)
            if text.startswith(",", at):
                child.comma, at = at, self._skip(at + 1)
            elif not text.startswith(closing, at):
                raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, at)
        values = {name: child.value for name, child in node.children}
        node.value, node.end = values if closing == "}" else list(values.values()), at + 1
        return node

    def _name(self, at: int) -> tuple[str | int, int]:
        if not self.text.startswith('"', at):
            raise json.JSONDecodeError("Expecting a name in double quotes", self.text, at)
        name, at = _SCALARS.raw_decode(self.text, at)
        at = self._skip(at)
        if not self.text.startswith(":", at):
            raise json.JSONDecodeError("Expecting ':'", self.text, at)
        return name, self._skip(at + 1)
