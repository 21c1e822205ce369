"""Finds a project's instruction files (AGENTS.md, CLAUDE.md and the like), and the folder that each one governs."""

import posixpath
import re
from pathlib import Path

from hardwon.disk import files, git

_NAMES = ["agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"]
_NAMES += [".cursorrules", ".windsurfrules", ".clinerules", "copilot-instructions.md"]
# Read even if git does not track them: CLAUDE.local.md is meant to be ignored, and a new project has no commit yet.
_AT_ROOT = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules"]
_AT_ROOT += [".claude/CLAUDE.md", ".github/copilot-instructions.md"]
_CLIENTS_FOLDER = re.compile(r"(?:^|/)\.(?:claude|codex|cursor|gemini|github(?=/(?:copilot-)?instructions))/.*", re.I)
_VENDORED = re.compile(
    r"(?i)(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed|s)?|(?:third|3rd)[_-]?party|extern(?:als?)?|deps"
    r"|site-packages|\.?venv|pods|\.yarn|(?:__)?fixtures(?:__)?|testdata|\.git|\.hardwon)/"
)


def find(root: Path) -> list[Path]:
    """The root's come first."""
    patterns = [f":(glob,icase)**/{name}" for name in _NAMES]
    tracked = [name for name in git.names(str(root), "ls-files", "-z", "--", *patterns) or [] if not is_vendored(name)]
    names = sorted([*_AT_ROOT, *_without_marked(root, tracked)], key=folder_of)
    return [path for name in dict.fromkeys(names) if (path := root / name).is_file() and files.is_within(path, root)]


def is_instruction_file(path: Path) -> bool:
    return path.name.lower().endswith((*_NAMES, "instructions.md", ".local.md", ".mdc"))


def is_vendored(name: str) -> bool:
    return bool(_VENDORED.search(name))


def folder_of(name: str) -> str:
    """`name` is relative to the root. Empty for a file that governs the whole project."""
    if posixpath.isabs(name):
        return ""
    if own := _CLIENTS_FOLDER.search(name):
        return name[: own.start()]
    return posixpath.dirname(name) if posixpath.basename(name).lower() in _NAMES else ""


def _without_marked(root: Path, names: list[str]) -> list[str]:
    """Less those that .gitattributes marks `linguist-vendored`."""
    asked = "".join(f"{name}\0" for name in names)
    answer = (names and git.output(root, "check-attr", "-z", "--stdin", "linguist-vendored", stdin=asked)) or ""
    parts = answer.split("\0")
    marked = {name for name, value in zip(parts[::3], parts[2::3], strict=False) if value in ("set", "true")}
    return [name for name in names if name not in marked]
