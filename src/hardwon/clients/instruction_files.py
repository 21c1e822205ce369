"""Finds the instruction files, such as AGENTS.md, that each client loads when a conversation starts.

If it is unclear whether a client loads a file, it counts as not loaded: showing a rule twice is better than never
showing it.
"""

from __future__ import annotations

import os

from hardwon import clients
from hardwon.base import files

_MAX_FILES = 50


def read(client: str, root: str, start: str, before: int) -> dict[str, str]:
    """Returns each file's text by its real path, for a conversation that began in the folder `start`.

    A file that has changed since `before`, in nanoseconds, is left out, as the client holds an older version.
    """
    paths, facts = _instruction_paths(client, root, start), clients.CLIENTS[client]
    room, texts = facts.max_instruction_bytes, {}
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
        if facts.follows_imports and "@" in text and ".md" in text:
            paths += [one for one in _imported_files(path, text, root) if one not in paths][
                : max(_MAX_FILES - len(paths), 0)
            ]
    return texts


def _instruction_paths(client: str, root: str, start: str) -> list[str]:
    below = os.path.relpath(os.path.realpath(start), root).split(os.sep) if files.is_within(start, root) else []
    folders = [os.path.join(root, *below[:depth]) for depth in range(len(below) + 1) if "." not in below[:depth]]
    facts = clients.CLIENTS[client]
    paths = [path for folder in folders for group in facts.instructions for path in _first_existing_file(folder, group)]
    if facts.rules_folder:
        rules = os.path.join(root, facts.rules_folder)
        paths += [path for name in files.list_folder(rules, ".md") for path in _first_existing_file(rules, (name,))]
    paths = paths or _first_existing_file(root, facts.fallback_instructions)
    return paths + _first_existing_file(clients.user_settings_location(client)[0], facts.user_instructions)


def _first_existing_file(folder: str, names: tuple[str, ...]) -> list[str]:
    return [path for name in names if os.path.isfile(path := os.path.join(folder, name))][:1]


def _imported_files(path: str, text: str, root: str) -> list[str]:
    """Returns the project files that an instruction file imports with `@path`.

    As in the clients, imports inside code and files outside the project do not count.
    """
    import re

    prose = re.sub(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`", " ", text)
    names = re.findall(r"(?<!\S)@([\w./-]+\.md)\b", prose)[:_MAX_FILES]
    found = [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]
    return [one for one in dict.fromkeys(found) if os.path.isfile(one) and files.is_within(one, root)]
