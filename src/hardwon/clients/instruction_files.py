"""The instruction files that each client puts in its model's context when a conversation starts.

A file is left out where that is in doubt: a rule that is shown twice costs less than one that is never shown.
"""

from __future__ import annotations

import os

from hardwon.base import files

# Of each group, a client reads the first file that exists in a folder.
_PROJECT = {
    "claude": (("CLAUDE.md",), ("CLAUDE.local.md",), (".claude/CLAUDE.md",)),
    "codex": (("AGENTS.override.md", "AGENTS.md"),),
    "gemini": (("GEMINI.md",),),
    "opencode": (("AGENTS.md", "CLAUDE.md"),),
    "cursor": (("AGENTS.md",),),
    "copilot": (("AGENTS.md",), (".github/copilot-instructions.md",)),
    "openclaw": (("AGENTS.md",),),
}
# The variable that moves the user's folder, its default, and the group of files there.
_PERSONAL = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude", ("CLAUDE.md",)),
    "codex": ("CODEX_HOME", "~/.codex", ("AGENTS.override.md", "AGENTS.md")),
    "gemini": ("GEMINI_CLI_HOME", "~", (".gemini/GEMINI.md",)),
}
_FOLLOW_IMPORTS = ("claude", "gemini")
_MAX_BYTES = {"codex": 32 * 1024, "openclaw": 12_000}  # these cut off what is longer
_DEFAULT_MAX_BYTES = 512 * 1024
_MAX_FILES = 50


def read(client: str, root: str, start: str, before: int) -> dict[str, str]:
    """Returns each file's text by its real path, for a conversation that began in the folder `start`.

    A file that has changed since `before`, in nanoseconds, is left out, as the client holds an older version.
    """
    paths = _paths(client, root, start)
    room, texts = _MAX_BYTES.get(client, _DEFAULT_MAX_BYTES), {}
    for path in paths:
        try:
            if os.stat(path).st_mtime_ns > before:
                continue
            with open(path, "rb") as file:
                data = file.read(room)
        except OSError:
            continue
        room -= len(data)
        first, *commented = data.decode(errors="replace").removeprefix("\ufeff").split("<!--")
        text = "\n".join([first, *(piece.partition("-->")[2] for piece in commented)])
        if text.startswith("---") and "\npaths:" in text.partition("\n---")[0]:
            continue  # loaded only once the agent reads one of those paths
        texts[os.path.realpath(path)] = text
        if client in _FOLLOW_IMPORTS and "@" in text and ".md" in text:
            paths += [one for one in _imports(path, text, root) if one not in paths][: max(_MAX_FILES - len(paths), 0)]
    return texts


def _paths(client: str, root: str, start: str) -> list[str]:
    below = os.path.relpath(os.path.realpath(start), root).split(os.sep) if files.is_within(start, root) else []
    folders = [os.path.join(root, *below[:depth]) for depth in range(len(below) + 1) if "." not in below[:depth]]
    paths = [path for folder in folders for group in _PROJECT.get(client, ()) for path in _first(folder, group)]
    if client == "claude":
        rules = os.path.join(root, ".claude", "rules")
        paths += [path for name in files.listing(rules, ".md") for path in _first(rules, (name,))]
        paths = paths or _first(root, ("AGENTS.md",))
    if client in _PERSONAL:
        variable, default, group = _PERSONAL[client]
        paths += _first(os.path.expanduser(os.environ.get(variable) or default), group)
    return paths


def _first(folder: str, names: tuple[str, ...]) -> list[str]:
    return [path for name in names if os.path.isfile(path := os.path.join(folder, name))][:1]


def _imports(path: str, text: str, root: str) -> list[str]:
    """Those inside the project: a client asks before it loads any other. None looks inside code."""
    import re

    prose = re.sub(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`", " ", text)
    names = re.findall(r"(?<!\S)@([\w./-]+\.md)\b", prose)[:_MAX_FILES]
    found = [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]
    return [one for one in dict.fromkeys(found) if os.path.isfile(one) and files.is_within(one, root)]
