"""Keeps the text of git-ignored files, and of files outside the project, out of what is stored."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Json = dict[str, Any]

_SIDES = ("before", "after", "content")
_SHORT = 20  # characters; a longer line is not in the rest of a command by chance


def remove_private_file_text(
    entries: list[Json], root: str, ignored: Callable[[str, list[str]], set[str]] | None = None
) -> None:
    """Removes the text of ignored and outside files from calls and events, in place, leaving only their paths."""
    parts = [entry.get("call") or entry.get("event") or {} for entry in entries]
    files = [file for part in parts for file in _file_records_in(part) if any(map(file.get, _SIDES))]
    written = [(part, path, text) for part in parts for path, text in _shell_write_paths_and_texts(part, root)]
    names = {*(file["path"] for file in files), *(path for _, path, _ in written)}
    private = {name for name in names if os.path.isabs(name) or name.startswith(("~", "../", "$"))}
    private |= (ignored or ignored_paths)(root, sorted(names - private)) if names - private else set()
    for file in (file for file in files if file["path"] in private):
        file |= {f"lost_{side}": True for side in _SIDES[:2] if file.get(side) and "kind" in file}
        file |= {side: "" for side in _SIDES if side in file}
    for part, _, text in (one for one in written if one[1] in private):
        _remove_text_from_command(part, text)


def ignored_paths(root: str, names: list[str]) -> set[str]:
    from hardwon.base import git

    # Git refuses all for one name that lies behind a link or in a submodule.
    listing = git.output(root, "check-ignore", "-z", "--stdin", stdin="\0".join(names), codes=(0, 1))
    if listing is None and len(names) > 1 and os.path.exists(os.path.join(root, ".git")):
        half = len(names) // 2
        return ignored_paths(root, names[:half]) | ignored_paths(root, names[half:])
    return set((listing or "").split("\0")) & set(names)


def _file_records_in(part: Json) -> list[Json]:
    example = part.get("data", {}).get("example")
    found = [*part.get("changes", ()), *part.get("details", {}).get("files", ())]
    return found + ([example] if isinstance(example, dict) and "path" in example else [])


def _shell_write_paths_and_texts(part: Json, root: str) -> Iterator[tuple[str, str]]:
    line = part.get("command") or (part.get("problem", "") if part.get("source") in ("tool", "hook") else "")
    heads = (one for one in line.split("\n") if "<<" in one or "echo " in one or "printf " in one)
    if any("tee " in one or ">" in one.replace("2>", "").replace(">&", "") for one in heads):
        from hardwon.guard.shell import parse_line
        from hardwon.guard.shell.file_access import file_writes_in_line

        for write in file_writes_in_line(parse_line(line)):
            if write.text and write.kind in ("write", "append"):
                folder = "" if write.path.startswith(("~", "$")) else part.get("cwd", "")
                path = os.path.normpath(os.path.join(folder, write.path))
                yield path.removeprefix(os.path.join(root, "")), write.text


def _remove_text_from_command(part: Json, text: str) -> None:
    """Removes the content of a private file from the stored command that wrote it by `echo` or a here-document."""
    import re

    lines = sorted({line.strip() for line in text.split("\n")} - {""}, key=len, reverse=True)
    start, end = r"""((?:^|['"]|\\n|(?:echo|printf|<<<) (?:-\w+ )?)[ \t]*)""", r"""(?=[ \t\r]*(?:$|['">|]|\\n))"""
    data = part.get("data", {})
    for holder, name in ((part, "command"), (part, "problem"), (data, "command"), (data, "example")):
        for line in lines if isinstance(holder.get(name), str) else ():
            if len(line) > _SHORT:
                holder[name] = holder[name].replace(line, "…")
            elif line in holder[name]:
                holder[name] = re.sub(start + re.escape(line) + end, r"\1…", holder[name], flags=re.MULTILINE)
