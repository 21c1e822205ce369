"""The changes in a patch of the `*** Begin Patch` kind, which several clients share."""

from __future__ import annotations

from hardwon.model.action import Action, Change

BEGIN, _END = "*** Begin Patch", "*** End Patch"
_HEADINGS = {"*** Add File": "write", "*** Update File": "edit", "*** Delete File": "delete"}


def changes(patch: str) -> list[Change]:
    files: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        # An indented heading counts, except among an update's lines, where a leading space marks context.
        in_update = bool(files) and files[-1][0] == "edit"
        heading, _, path = (line if in_update else line.lstrip()).partition(":")
        if heading in _HEADINGS and path.strip():
            files.append((_HEADINGS[heading], path.strip(), []))
        elif files:
            files[-1][2].append(line)
    return [change for kind, path, lines in files for change in _of_file(kind, path, lines)]


def update(path: str, lines: list[str], moved_to: str = "") -> list[Change]:
    """One edit for each hunk. A move deletes the old path and edits the new."""
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line)
    target = moved_to or path
    edits = [Change(target, "edit", _marked(hunk, "+"), _marked(hunk, "-")) for hunk in hunks]
    edits = [edit for edit in edits if edit.after or edit.before] or [Change(target, "edit")]
    return [Change(path, "delete"), *edits] if moved_to else edits


def through_shell(call: Action) -> None:
    """Fill in the changes of `apply_patch <<EOF`. A line that does nothing else is an edit and no command."""
    before, _, rest = call.command.partition(BEGIN)
    leading, found, redirect = before.replace("applypatch", "apply_patch").rpartition("apply_patch")
    if not found or "\n" in redirect.strip() or leading.rstrip(" \t")[-1:] not in ("", "\n", ";", "&", "|", "("):
        return
    body, _, after = rest.rpartition(_END)
    call.changes = changes(body)
    folder = leading.strip().removesuffix("&&").strip()
    if folder.startswith("cd ") and not any(sign in folder for sign in ";&|$`\n"):
        leading = ""
        for change in call.changes:
            if not change.path.startswith("/"):
                change.path = folder[3:].strip().strip("'\"") + "/" + change.path
    delimiter = redirect.strip().removeprefix("<<").strip()
    inert = delimiter[:1] in ("'", '"') and delimiter[1:-1].isalnum() and after.split() == [delimiter[1:-1]]
    if call.changes and not leading.strip() and inert and f"\n{delimiter[1:-1]}\n" not in body:
        call.command = ""


def _of_file(kind: str, path: str, lines: list[str]) -> list[Change]:
    if kind != "edit":
        return [Change(path, kind, _marked(lines, "+"))]
    moves = [line.partition(":")[2].strip() for line in lines[:1] if line.startswith("*** Move to:")]
    return update(path, lines, *moves)


def _marked(lines: list[str], sign: str) -> str:
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith(sign))
