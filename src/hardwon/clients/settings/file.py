"""Edits a JSON settings file in place, keeping its comments and layout, so that `remove` exactly undoes `add`."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.base import system
from hardwon.base.errors import BadInput
from hardwon.base.files import write_atomic

MAX_BYTES = 2 * 1024 * 1024
_SETTINGS_WORDS = ("settings", "hooks", "mcp", *clients.NAMES)
Route = tuple[str | int, ...]
_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_SCALARS = json.JSONDecoder()


class SettingsFile:
    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.path = root / name
        self.original = self._read()

    def write(self, text: str) -> bool:
        if text == self.original:
            return False
        self._reject_unsafe_symlinks()
        try:
            self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
            write_atomic(self.path, text)
        except OSError as error:
            raise BadInput("settings_unwritable", f"{self.path}: cannot be written: {error.strerror}") from error
        return True

    def delete(self) -> bool:
        """Deletes the file, and any parent folders that this leaves empty."""
        self._reject_unsafe_symlinks()
        self.path.unlink()
        for folder in self.path.parents:
            if folder == self.root or folder.is_symlink() or any(folder.iterdir()):
                break
            folder.rmdir()
        return True

    def unreadable_error(self, why: str, line: int | None = None) -> BadInput:
        place = f"{self.path}:{line}" if line else self.path
        return BadInput("settings_unreadable", f"{place}: {why}. It was left as it is; fix it and try again.")

    def _read(self) -> str | None:
        try:
            if not self.path.is_file():
                self.path.stat()
                raise self.unreadable_error("not a regular file")
            if self.path.stat().st_size > MAX_BYTES:
                raise self.unreadable_error(f"larger than {MAX_BYTES >> 20} MB")
            return self.path.read_bytes().decode()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise self.unreadable_error(error.strerror or "cannot be read") from error
        except UnicodeDecodeError as error:
            raise self.unreadable_error("not UTF-8 text", error.object.count(b"\n", 0, error.start) + 1) from error

    def _reject_unsafe_symlinks(self) -> None:
        """Raises an error if the settings file is reached through an unsafe symlink.

        A link that the user made may lead anywhere, but one that came with a clone must stay in the project.
        """
        links = [path for path in (self.path, *self.path.parents) if self.root in path.parents and path.is_symlink()]
        if not links:
            return
        target, root = self.path.resolve(), self.root.resolve()
        safe = target.suffix.removesuffix("c") == self.path.suffix.removesuffix("c")
        if safe and self._is_tracked(links):
            named = target.name == self.path.name or any(word in target.name.lower() for word in _SETTINGS_WORDS)
            safe = named and target.is_relative_to(root) and ".git" not in target.relative_to(root).parts
        if not safe:
            raise BadInput(
                "settings_link",
                f"{self.path} is a link to {target}, which is not a settings file of this project. "
                "Nothing was written there; remove the link and try again.",
            )

    def _is_tracked(self, links: list[Path]) -> bool:
        names = [system.relative(link, self.root) for link in links]
        try:
            listing = subprocess.run(["git", "ls-files", "--", *names], cwd=self.root, capture_output=True, check=False)
        except OSError:
            return True
        return bool(listing.stdout)


class JsonSettings(SettingsFile):
    def __init__(self, root: Path, name: str) -> None:
        super().__init__(root, name)
        text = "{\n}\n" if self.original is None else self.original
        try:
            self.document = JsonDocument(text if text.strip("\ufeff \t\r\n") else text + "{}\n")
        except json.JSONDecodeError as error:
            raise self.unreadable_error(f"not valid JSON ({error.msg})", error.lineno) from error
        except (RecursionError, ValueError) as error:
            raise self.unreadable_error("not JSON that can be read") from error
        self._loaded = self.document.text
        self._require_type((), dict)

    def set_or_append(self, route: Route, value: Any, name: str | None = None) -> None:
        """Appends `value` to the array at `route`, or sets `name` in the object there, creating missing parents."""
        for depth in range(1, len(route) + 1):
            if self.document.get(*route[:depth]) is None:
                inner = [value] if name is None else {name: value}
                return self.set_or_append(route[:-1], inner, str(route[-1]))
            self._require_type(route[:depth], list if name is None and depth == len(route) else dict)
        if name in self.document.get(*route) and name is not None:
            return self.document.replace((*route, name), value)
        return self.document.add(route, value, name)

    def remove_value(self, route: Route) -> None:
        """Removes a value, and any parent arrays or objects that Hardwon created and that are now empty."""
        self.document.remove(route)
        if len(route) > 1 and self.document.is_empty_added_container(route[:-1]):
            self.remove_value(route[:-1])

    def save(self) -> bool:
        text = self.document.text
        if text == self._loaded:
            return False
        if self.document.is_empty_added_container(()) and "".join(text.split()) == "{}" and not self.path.is_symlink():
            return self.delete()
        return self.write(text)

    def _require_type(self, route: Route, kind: type) -> None:
        if not isinstance(self.document.get(*route), kind):
            what = f'"{route[-1]}"' if route else "the file"
            shape = "an object" if kind is dict else "a list"
            raise self.unreadable_error(f"{what} should hold {shape}", self.document.line_number(*route))


def read_setting(path: Path, *route: str) -> Any:
    """Reads a value from a settings file that Hardwon does not write. Returns None if that fails."""
    try:
        return JsonSettings(path.parent, path.name).document.get(*route)
    except BadInput:
        return None


def mentions_hardwon(path: Path) -> bool:
    """Returns whether a settings file mentions Hardwon, so that `uninstall` can skip others without parsing them."""
    return path.is_file() and os.access(path, os.R_OK) and b"hardwon" in path.read_bytes()


@dataclass
class _JsonNode:
    start: int  # of the member's name, if it has one
    opening: int
    end: int = 0
    comma: int | None = None
    value: Any = None
    children: list[tuple[str | int, "_JsonNode"]] = field(default_factory=list)


class JsonDocument:
    """Edits JSON text in place.

    Raises json.JSONDecodeError for text that is not JSON, comments and trailing commas aside.
    """

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = found[0] if (found := _INDENT.search(text)) else "  "
        self._load(text)

    def get(self, *route: str | int) -> Any:
        try:
            return self._find_node(route).value
        except KeyError:
            return None

    def line_number(self, *route: str | int) -> int:
        return self.text.count("\n", 0, self._find_node(route).opening) + 1

    def add(self, route: Route, value: Any, name: str | None = None) -> None:
        """Appends a value to the array at `route`, or adds it as `name` to the object there."""
        parent, text = self._find_node(route), self.text
        margin = self._newline + self._step * (len(route) + 1)
        item = margin + ("" if name is None else f"{json.dumps(name)}: ") + self._format_value(value, margin)
        at = len(text[: parent.end - 1].rstrip())
        last = parent.children[-1][1] if parent.children else None
        if last and last.comma is None:
            self._load(f"{text[: last.end]},{text[last.end : at]}{item}{text[at:]}")
        else:
            self._load(f"{text[:at]}{item}{',' if last else ''}{text[at:]}")

    def replace(self, route: Route, value: Any) -> None:
        node = self._find_node(route)
        written = self._format_value(value, self._newline + self._step * len(route))
        self._load(self.text[: node.opening] + written + self.text[node.end :])

    def remove(self, route: Route) -> None:
        node, text = self._find_node(route), self.text
        before, after = text[: node.start].rstrip(), text[node.end :]
        earlier = [other.comma for _, other in self._find_node(route[:-1]).children if other.start < node.start]
        if node.comma is not None:
            after = text[node.end : node.comma] + text[node.comma + 1 :]
        elif earlier and (comma := earlier[-1]) is not None:
            before = before[:comma] + before[comma + 1 :]
        if "//" in before.rpartition("\n")[2] and after.partition("\n")[0].strip() and self._ends_in_comment(node):
            before += self._newline
        self._load(before + after)

    def is_empty_added_container(self, route: Route) -> bool:
        """Returns whether an array or object is empty and was created by `add`.

        `add` writes one over several lines, whereas a user's own empty one is `{}` or `[]`.
        """
        node = self._find_node(route)
        inside = self.text[node.opening + 1 : node.end - 1]
        return inside.isspace() and "\n" in inside

    def _ends_in_comment(self, node: _JsonNode) -> bool:
        """Returns whether the last `//` before the node opens a comment, and is not part of a string."""
        line = self.text[: node.start].rstrip().rpartition("\n")[2]
        return "//" in re.sub(r'"(?:[^"\\]|\\.)*+"', "", line)

    def _format_value(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", margin)

    def _find_node(self, route: Route) -> _JsonNode:
        node = self._root
        for step in route:
            node = dict(node.children)[step]
        return node

    def _load(self, text: str) -> None:
        self.text = text
        self._root = self._parse(self._skip_blanks_and_comments(0))
        if (rest := self._skip_blanks_and_comments(self._root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, rest)

    def _skip_blanks_and_comments(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def _parse(self, at: int) -> _JsonNode:
        text, node = self.text, _JsonNode(at, at)
        closing = {"{": "}", "[": "]"}.get(text[at : at + 1])
        if closing is None:
            node.value, node.end = _SCALARS.raw_decode(text, at)
            return node
        at = self._skip_blanks_and_comments(at + 1)
        while not text.startswith(closing, at):
            start = at
            name, at = self._parse_key(at) if closing == "}" else (len(node.children), at)
            child = self._parse(at)
            child.start = start
            node.children.append((name, child))
            at = self._skip_blanks_and_comments(child.end)
            if text.startswith(",", at):
                child.comma, at = at, self._skip_blanks_and_comments(at + 1)
            elif not text.startswith(closing, at):
                raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, at)
        values = {name: child.value for name, child in node.children}
        node.value, node.end = values if closing == "}" else list(values.values()), at + 1
        return node

    def _parse_key(self, at: int) -> tuple[str | int, int]:
        if not self.text.startswith('"', at):
            raise json.JSONDecodeError("Expecting a name in double quotes", self.text, at)
        name, at = _SCALARS.raw_decode(self.text, at)
        at = self._skip_blanks_and_comments(at)
        if not self.text.startswith(":", at):
            raise json.JSONDecodeError("Expecting ':'", self.text, at)
        return name, self._skip_blanks_and_comments(at + 1)
