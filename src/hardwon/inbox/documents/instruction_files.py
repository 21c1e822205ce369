"""Finds a project's instruction files (AGENTS.md, CLAUDE.md and the like), and the folder that each one governs."""

import posixpath
import re
from pathlib import Path

from hardwon.disk import files, git

MAX_BYTES = 500_000
_NAMES = ["agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"]
_NAMES += [".cursorrules", ".windsurfrules", ".clinerules", "copilot-instructions.md"]
# Read even if git does not track them: CLAUDE.local.md is meant to be ignored, and a new project has no commit yet.
_AT_ROOT = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules"]
_AT_ROOT += [".claude/CLAUDE.md", ".github/copilot-instructions.md"]
_RULE_FILES = [".claude/rules/**/*.md", ".cursor/rules/**/*.mdc", ".github/instructions/**/*.instructions.md"]
_MANUAL = re.compile(r"(?i)(?:^|/)(?:docs?|documentation|guides?|manual|book|wiki|content|pages|(?:web)?site)/")
_MANY_PAGES = 4
_CLIENTS_FOLDER = re.compile(r"(?:^|/)\.(?:claude|codex|cursor|gemini|github(?=/(?:copilot-)?instructions))/.*", re.I)
_VENDORED = re.compile(
    r"(?i)(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed|s)?|(?:third|3rd)[_-]?party|extern(?:als?)?|deps"
    r"|site-packages|\.?venv|pods|\.yarn|(?:__)?fixtures(?:__)?|testdata|\.git|\.hardwon)/"
)


def find(root: Path) -> list[Path]:
    """The root's come first."""
    patterns = [f":(glob,icase)**/{name}" for name in _NAMES + _RULE_FILES]
    listed = git.names(str(root), "ls-files", "-z", "--", *patterns) or []
    tracked = [name for name in listed if not (is_vendored(name) or _is_page(root, name))]
    own = [path.relative_to(root).as_posix() for pattern in _RULE_FILES for path in sorted(root.glob(pattern))]
    names = sorted([*_AT_ROOT, *own, *_without_marked(root, tracked)], key=folder_of)
    return [path for name in dict.fromkeys(names) if (path := root / name).is_file() and files.is_within(path, root)]


def is_instruction_file(path: Path) -> bool:
    is_rule_file = "/.claude/rules/" in f"/{path.as_posix()}" and path.suffix == ".md"
    return is_rule_file or path.name.lower().endswith((*_NAMES, "instructions.md", ".local.md", ".mdc"))


def is_vendored(name: str) -> bool:
    return bool(_VENDORED.search(name))


def folder_of(name: str) -> str:
    """Returns the folder that an instruction file governs.

    `name` is relative to the root. Empty for a file that governs the whole project.
    """
    if posixpath.isabs(name):
        return ""
    if own := _CLIENTS_FOLDER.search(name):
        return name[: own.start()]
    return posixpath.dirname(name) if posixpath.basename(name).lower() in _NAMES else ""


def _is_page(root: Path, name: str) -> bool:
    """Whether it is a manual's page about agents: its name is not in capitals, and it stands among other pages."""
    path = root / name
    if not folder_of(name) or _CLIENTS_FOLDER.search(name) or path.name.partition(".")[0].isupper():
        return False
    return bool(_MANUAL.search(name)) or len(list(path.parent.glob("*.md"))) >= _MANY_PAGES


def _without_marked(root: Path, names: list[str]) -> list[str]:
    """Leaves out the files that .gitattributes marks `linguist-vendored`."""
    asked = "".join(f"{name}\0" for name in names)
    answer = (names and git.output(root, "check-attr", "-z", "--stdin", "linguist-vendored", stdin=asked)) or ""
    parts = answer.split("\0")
    marked = {name for name, value in zip(parts[::3], parts[2::3], strict=False) if value in ("set", "true")}
    return [name for name in names if name not in marked]
