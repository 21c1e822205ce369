"""Parses patches in the `*** Begin Patch` format, which several clients use."""

from __future__ import annotations

import os

from hardwon.base.tool_call import FileChange, ToolCall

BEGIN, _END = "*** Begin Patch", "*** End Patch"
_HEADINGS = {"*** Add File": "write", "*** Update File": "edit", "*** Delete File": "delete"}


def parse_changes(patch: str) -> list[FileChange]:
    lines = patch.replace("\r\n", "\n").split("\n")
    headings: list[tuple[int, str, str]] = []
    for number in [number for number, line in enumerate(lines) if " File:" in line]:
        # An indented heading counts, except among an update's lines, where a leading space marks context.
        in_update = bool(headings) and headings[-1][1] == "edit"
        heading, _, path = (lines[number] if in_update else lines[number].lstrip()).partition(":")
        if heading in _HEADINGS and path.strip():
            headings.append((number, _HEADINGS[heading], path.strip()))
    ends = [number for number, _, _ in headings[1:]] + [len(lines)]
    files = zip(headings, ends, strict=False)
    return [
        change for (start, kind, path), end in files for change in _changes_of_file(kind, path, lines[start + 1 : end])
    ]


def edits_from_hunks(path: str, lines: list[str], moved_to: str = "") -> list[FileChange]:
    """Converts a patch's Update File section to one edit for each hunk. A move also deletes the old path."""
    hunks: list[tuple[list[str], list[str]]] = [([], [])]
    for line in lines:
        sign = line[:1]
        if sign == "+":
            hunks[-1][0].append(line)
        elif sign == "-":
            hunks[-1][1].append(line)
        elif sign == "@":
            hunks.append(([], []))
    target = moved_to or path
    edits = [
        FileChange(target, "edit", _strip_diff_signs(added), _strip_diff_signs(removed))
        for added, removed in hunks
        if added or removed
    ]
    edits = edits or [FileChange(target, "edit")]
    if target == path:
        return edits
    edits[0].source = path
    return [FileChange(path, "delete"), *edits]


def add_shell_patch_changes(call: ToolCall) -> None:
    """Adds the file changes of an `apply_patch <<EOF` shell command to its call.

    If the command does nothing else, the call becomes a plain edit.
    """
    before, _, rest = call.command.partition(BEGIN)
    leading, found, redirect = before.replace("applypatch", "apply_patch").rpartition("apply_patch")
    if not found or "\n" in redirect.strip() or leading.rstrip(" \t")[-1:] not in ("", "\n", ";", "&", "|", "("):
        return
    body, _, after = rest.rpartition(_END)
    call.changes = parse_changes(body)
    if folder := _leading_cd_folder(leading):
        leading = ""
        for change in call.changes:
            change.path = os.path.join(folder, change.path)
            change.source = change.source and os.path.join(folder, change.source)
    word = redirect.strip().removeprefix("<<").strip()
    delimiter = word.strip("'\"")
    is_data = word != delimiter or not ("$(" in body or "`" in body)
    is_whole = delimiter.isidentifier() and after.split() == [delimiter] and f"\n{delimiter}\n" not in body
    if call.changes and not leading.strip() and is_data and is_whole:
        call.command = ""


def _leading_cd_folder(leading: str) -> str:
    """Returns the folder of `cd FOLDER &&`, if that is all that comes before the patch."""
    program, _, word = leading.strip().removesuffix("&&").strip().partition(" ")
    word = word.strip()
    special = {"'": "'", '"': '"$`'}.get(word[:1], ";&|$`<>()\n")
    folder = word[1:-1] if word[:1] in ("'", '"') else word
    return folder if program == "cd" and not any(sign in folder for sign in special) else ""


def _changes_of_file(kind: str, path: str, lines: list[str]) -> list[FileChange]:
    if kind != "edit":
        return [FileChange(path, kind, _strip_diff_signs([line for line in lines if line[:1] == "+"]))]
    moves = [line.partition(":")[2].strip() for line in lines[:1] if line.startswith("*** Move to:")]
    return edits_from_hunks(path, lines, *moves)


def _strip_diff_signs(lines: list[str]) -> str:
    return "".join([f"{line[1:]}\n" for line in lines])
