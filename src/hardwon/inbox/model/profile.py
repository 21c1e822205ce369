"""A short description of a project for a model: the layout of its tracked files, and its manifests' scripts."""

import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hardwon.clients.payload import parsed, table
from hardwon.disk import files, git
from hardwon.disk.workspace import FOLDER
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.strings import one_line

_ALL_FILES = 80  # a project with no more files is listed whole
_MAX_FOLDERS = 50
_MAX_NAMES = 40
_MAX_MANIFESTS = 8
_MAX_SCRIPTS = 25
_MAX_BYTES = 300_000
_TARGET = re.compile(r"(?m)^@?([A-Za-z][\w.-]*)[^:=\n]*:(?!=)")
_WITH_TARGETS = ("makefile", "gnumakefile", "justfile")
_MANIFESTS = ("package.json", "composer.json", "pyproject.toml", *_WITH_TARGETS)
_PYPROJECT_TASKS = ("project.scripts", "tool.poe.tasks", "tool.pdm.scripts", "tool.taskipy.tasks")


class Profile:
    def __init__(self, root: str) -> None:
        names = git.names(root, "ls-files", "-z") or []
        self._tracked = sorted((name for name in names if not name.startswith(f"{FOLDER}/")), key=_by_depth)
        manifests = [name for name in self._tracked if posixpath.basename(name).lower() in _MANIFESTS]
        self._lines = [*_layout(self._tracked)]
        for name in manifests[:_MAX_MANIFESTS]:
            if scripts := _scripts(Path(root), name)[:_MAX_SCRIPTS]:
                self._lines.append(f"Scripts of {name}: {'; '.join(scripts)}")

    def text(self, about: str) -> str:
        """Returns the profile, with the paths of the files whose names occur in `about`."""
        words = {word.rstrip(".") for word in re.findall(r"[\w.-]+\.\w[\w.-]*", about)}
        named = [name for name in self._tracked if "/" in name and name.rpartition("/")[2] in words]
        if named and len(self._tracked) > _ALL_FILES:
            return "\n".join([*self._lines, f"Files that the items name: {', '.join(named[:_MAX_NAMES])}"])
        return "\n".join(self._lines) or "No files are tracked."


def _by_depth(name: str) -> tuple[int, str]:
    return name.count("/"), name


def _layout(tracked: list[str]) -> Iterator[str]:
    if len(tracked) <= _ALL_FILES:
        yield from [f"Tracked files: {', '.join(sorted(tracked))}"] * bool(tracked)
        return
    yield f"Files at the root: {', '.join([name for name in tracked if '/' not in name][:_MAX_NAMES])}"
    suffixes: dict[str, Counter[str]] = {}
    for name in tracked:
        if folder := "/".join(name.split("/")[:-1][:2]):
            suffixes.setdefault(folder, Counter())[posixpath.splitext(name)[1]] += 1
    largest = sorted(suffixes, key=lambda folder: -suffixes[folder].total())[:_MAX_FOLDERS]
    yield "Folders, with their number of files and commonest suffixes:"
    for folder in sorted(largest):
        common = " ".join(suffix for suffix, _ in suffixes[folder].most_common(3) if suffix)
        yield f"{folder}/ {suffixes[folder].total()} {common}".rstrip()


def _scripts(root: Path, name: str) -> list[str]:
    """Lists a manifest's scripts. Nothing for a manifest that cannot be read: the profile is only a hint."""
    if (root / name).is_symlink() or not files.is_within(root / name, root):
        return []
    try:
        source = files.read_text(root / name, _MAX_BYTES, "a manifest")
        if posixpath.basename(name).lower() in _WITH_TARGETS:
            return list(dict.fromkeys(_TARGET.findall(source)))
        manifest = tomllib.loads(source) if name.endswith(".toml") else parsed(source)
    except (OSError, BadInput, ValueError):
        return []
    found = []
    for place in _PYPROJECT_TASKS if name.endswith(".toml") else ["scripts"]:
        scripts = manifest
        for key in place.split("."):
            scripts = table(scripts, key)
        # Redacted before it is shortened, so that no half of a secret is left.
        found += [f"{script} = {one_line(redact(str(command)), 80)}" for script, command in scripts.items()]
    return found
