"""Finds other tools' files in a project, and tells which tool a named folder or file belongs to."""

import os
from fnmatch import fnmatch
from pathlib import Path

from hardwon.base.errors import BadInput
from hardwon.exchange.migration import BY_TOOL, aioson, documents, dot_learnings, hookify, learning_loop
from hardwon.exchange.migration.source_data import SourceData
from hardwon.inbox.documents.learnings import OF_THE_SKILL

_LOOP_FILES = ("rules.json", "lessons.json", "events.jsonl")
_HOOKIFY = ("hookify.*.md",)
_KNOWN = ".aioson, memory/learning, .cursor/rules, .claude/rules, hookify files or .learnings"


def read(place: str, is_project: bool = False) -> list[SourceData]:
    """Finds and reads other tools' rules and lessons in a folder or file.

    With `is_project`, files at the top are ignored: many projects have a `rules.json` of their own.
    """
    path = Path(os.path.abspath(place))
    if not (
        _rules_folder(".claude", path) or _rules_folder(".cursor", path)
    ):  # there, a link to shared rules keeps its name
        path = Path(os.path.realpath(place))
    if not path.exists():
        raise BadInput("not_found", f"{place} does not exist")
    found = _read_file(path) if path.is_file() else _read_project(path) or ([] if is_project else _read_folder(path))
    if not found:
        raise BadInput("nothing_to_migrate", f"{place} holds none of {_KNOWN}")
    return found


def _read_project(root: Path) -> list[SourceData]:
    readers = {
        "aioson": aioson.read,
        "learning-loop": learning_loop.read,
        "cursor": documents.read_cursor_rules,
        "claude": documents.read_claude_rules,
    }
    at = {tool: root / place for tool, place in BY_TOOL.items()}
    found = [reader(root, at[tool]) for tool, reader in readers.items() if at[tool].is_dir()]
    return found + _read_listed_files(
        root, _matching_files(at["hookify"].parent, _HOOKIFY), _matching_files(at["learnings"], OF_THE_SKILL)
    )


def _read_folder(path: Path) -> list[SourceData]:
    if path.name == ".aioson" or any((path / one).is_file() for one in ("runtime/aios.sqlite", "context/features.md")):
        return [aioson.read(path.parent, path)]
    for folder in (path, path / "learning"):
        if _matching_files(folder, _LOOP_FILES):
            return [learning_loop.read(folder.parent.parent if folder.parent.name == "memory" else path, folder)]
    found = []
    if rules := _rules_folder(".claude", path / "rules" if path.name == ".claude" else path):
        found.append(documents.read_claude_rules(path, rules, max(path, rules)))
    elif rules := _rules_folder(".cursor", path / "rules" if path.name == ".cursor" else path):
        found.append(documents.read_cursor_rules(path, rules, max(path, rules)))
    elif listed := _matching_files(path, ("*.mdc",)):
        found.append(documents.read_cursor_rules(path, path, *listed))
    return found + _read_listed_files(
        path, _matching_files(path, _HOOKIFY), [] if found else _matching_files(path, OF_THE_SKILL)
    )


def _read_file(path: Path) -> list[SourceData]:
    folder, name = path.parent, path.name.lower()
    if name in _LOOP_FILES:
        return _read_folder(folder)
    if rules := _rules_folder(".claude", folder):
        return [documents.read_claude_rules(path, rules, path)]
    if (rules := _rules_folder(".cursor", folder)) or name.endswith(".mdc"):
        return [documents.read_cursor_rules(path, rules or folder, path)]
    return _read_listed_files(
        folder, [path] if fnmatch(name, _HOOKIFY[0]) else [], [path] if name in OF_THE_SKILL else []
    )


def _read_listed_files(root: Path, hookify_files: list[Path], learnings: list[Path]) -> list[SourceData]:
    readers = ((hookify.read, hookify_files), (dot_learnings.read, learnings))
    return [reader(root, files) for reader, files in readers if files]


def _rules_folder(tool: str, path: Path) -> Path | None:
    """Returns the `.claude/rules` or `.cursor/rules` folder that contains the path, or None."""
    return next((one for one in (path, *path.parents) if one.parts[-2:] == (tool, "rules") and one.is_dir()), None)


def _matching_files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if any(fnmatch(file.name.lower(), pattern) for pattern in patterns)]
