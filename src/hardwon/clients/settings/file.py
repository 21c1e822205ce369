"""One settings file in a project: read with care, written only when it changes."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from hardwon.clients.settings.jsonc import Document, Route
from hardwon.disk.files import write_atomic
from hardwon.model import system
from hardwon.model.errors import BadInput

MAX_BYTES = 2 * 1024 * 1024
_SETTINGS_WORDS = ("settings", "hooks", "mcp", "claude", "codex", "gemini", "opencode", "cursor", "copilot")


class SettingsFile:
    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.path = root / name
        self.original = self._read()

    def write(self, text: str) -> bool:
        if text == self.original:
            return False
        self._check_links()
        try:
            self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
            write_atomic(self.path, text)
        except OSError as error:
            raise BadInput("settings_unwritable", f"{self.path}: cannot be written: {error.strerror}") from error
        return True

    def delete(self) -> bool:
        """Removes the file, and the folders that held nothing else."""
        self._check_links()
        self.path.unlink()
        for folder in self.path.parents:
            if folder == self.root or folder.is_symlink() or any(folder.iterdir()):
                break
            folder.rmdir()
        return True

    def unreadable(self, why: str, line: int | None = None) -> BadInput:
        place = f"{self.path}:{line}" if line else self.path
        return BadInput("settings_unreadable", f"{place}: {why}. It was left as it is; fix it and try again.")

    def _read(self) -> str | None:
        try:
            if not self.path.is_file():
                self.path.stat()
                raise self.unreadable("not a regular file")
            if self.path.stat().st_size > MAX_BYTES:
                raise self.unreadable(f"larger than {MAX_BYTES >> 20} MB")
            return self.path.read_bytes().decode()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise self.unreadable(error.strerror or "cannot be read") from error
        except UnicodeDecodeError as error:
            raise self.unreadable("not UTF-8 text", error.object.count(b"\n", 0, error.start) + 1) from error

    def _check_links(self) -> None:
        """The user's own link may lead to any file of the same kind. One that came with a clone must stay inside."""
        links = [path for path in (self.path, *self.path.parents) if self.root in path.parents and path.is_symlink()]
        if not links:
            return
        target, root = self.path.resolve(), self.root.resolve()
        safe = target.suffix.removesuffix("c") == self.path.suffix.removesuffix("c")
        if safe and self._tracked(links):
            named = target.name == self.path.name or any(word in target.name.lower() for word in _SETTINGS_WORDS)
            safe = named and target.is_relative_to(root) and ".git" not in target.relative_to(root).parts
        if not safe:
            raise BadInput(
                "settings_link",
                f"{self.path} is a link to {target}, which is not a settings file of this project. "
                "Nothing was written there; remove the link and try again.",
            )

    def _tracked(self, links: list[Path]) -> bool:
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
            self.document = Document(text if text.strip("\ufeff \t\r\n") else text + "{}\n")
        except json.JSONDecodeError as error:
            raise self.unreadable(f"not valid JSON ({error.msg})", error.lineno) from error
        except (RecursionError, ValueError) as error:
            raise self.unreadable("not JSON that can be read") from error
        self._loaded = self.document.text
        self._expect((), dict)

    def put(self, route: Route, value: Any, name: str | None = None) -> None:
        """Appends `value` to the array at `route`, or sets it as `name` in the object there. Makes what is missing."""
        for depth in range(1, len(route) + 1):
            if self.document.get(*route[:depth]) is None:
                inner = [value] if name is None else {name: value}
                return self.put(route[:-1], inner, str(route[-1]))
            self._expect(route[:depth], list if name is None and depth == len(route) else dict)
        if name in self.document.get(*route) and name is not None:
            return self.document.replace((*route, name), value)
        return self.document.add(route, value, name)

    def take(self, route: Route) -> None:
        """Removes a value, and the containers that were made for it."""
        self.document.remove(route)
        if len(route) > 1 and self.document.is_spent(route[:-1]):
            self.take(route[:-1])

    def save(self) -> bool:
        text = self.document.text
        if text == self._loaded:
            return False
        if self.document.is_spent(()) and "".join(text.split()) == "{}" and not self.path.is_symlink():
            return self.delete()
        return self.write(text)

    def _expect(self, route: Route, kind: type) -> None:
        if not isinstance(self.document.get(*route), kind):
            what = f'"{route[-1]}"' if route else "the file"
            shape = "an object" if kind is dict else "a list"
            raise self.unreadable(f"{what} should hold {shape}", self.document.line(*route))


def setting(path: Path, *route: str) -> Any:
    """Returns a value from a file that Hardwon does not write. None if it cannot be had."""
    try:
        return JsonSettings(path.parent, path.name).document.get(*route)
    except BadInput:
        return None


def mentions_us(path: Path) -> bool:
    """Whether a file may hold entries. A broken one that has none must not stop an uninstall."""
    return path.is_file() and os.access(path, os.R_OK) and b"hardwon" in path.read_bytes()
