"""The files that a call would change, whether by an edit tool, a patch or the shell."""

from __future__ import annotations

import json
import os
from functools import cached_property

from hardwon.model.prefilter import RULES_BELOW
from hardwon.model.tool_call import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall
    from hardwon.shell import Write

MAX_FILE_BYTES = 8 * 1024 * 1024  # of an existing file's text, to compare with
MAX_FILES = 5000  # that one wildcard or folder stands for


class FileEdit:
    """All that a call does to one file. `names` are its paths from the root: as written, and with links followed."""

    def __init__(self, call: ResolvedCall, path: str, written: str) -> None:
        self.call = call
        self.path = path
        self.names = [name for name in dict.fromkeys(map(call.name, (path, written))) if name]
        self.changes: list[FileChange] = []
        self.last_command = -1
        self.exact = True  # whether `texts` shows all that happens to it

    @property
    def deletes(self) -> bool:
        return any(change.kind == "delete" for change in self.changes)

    @property
    def is_file(self) -> bool:
        return self.call.live and os.path.isfile(self.path)

    @property
    def creates(self) -> bool:
        if self.changes[-1].kind == "delete":
            return False
        if self.call.live:
            return not os.path.lexists(self.path)
        return any(name in self.call.created for name in self.names)

    @cached_property
    def texts(self) -> tuple[str, str]:
        """The file before and after. A replacement that is not found in it is added to both as a fragment."""
        before = after = _text_of(self.path) if self.call.live else ""
        for change in self.changes:
            new, old = change.after.replace("\r\n", "\n"), change.before.replace("\r\n", "\n")
            if change.kind == "cell":
                before, after = f"{before}\n{_cell(before, old)}", f"{after}\n{new}"
            elif change.kind != "edit":
                after = new
            elif old and old in after:
                after = after.replace(old, new, 1)
            else:
                before, after = f"{before}\n{old}", f"{after}\n{new}"
        return before, after

    @cached_property
    def within(self) -> list[str]:
        """For a folder that is removed, the names of the files in it that git does not ignore."""
        if not (self.deletes and self.names and self.call.live):
            return []
        return [self.call.name(os.path.join(self.path, name)) for name in _files_in(self.path)]


def gather(call: ResolvedCall, writes: list[Write]) -> list[FileEdit]:
    edits: dict[str, FileEdit] = {}

    def add(change: FileChange) -> FileEdit:
        written = os.path.normpath(call.absolute(change.path))
        path = call.resolved(change.path)
        if change.kind == "delete" and call.live and os.path.islink(call.absolute(change.path)):
            path = os.path.join(
                call.resolved(os.path.dirname(written)), os.path.basename(written)
            )  # only the link goes
        edit = edits.get(path) or edits.setdefault(path, FileEdit(call, path, written))
        edit.changes.append(change)
        return edit

    for change in call.action.changes:
        add(change)
    moved = {write.path for write in writes if write.kind == "delete"}
    for write in writes:
        for path in _expanded(call, write.path, write.glob):
            copies = _copies(call, write, path, write.source in moved, edits) if write.source else None
            for change in [_change(write, path)] if copies is None else copies:
                edit = add(change)
                edit.last_command, edit.exact = max(edit.last_command, write.index), False
    return list(edits.values())


def _change(write: Write, path: str) -> FileChange:
    if write.kind in ("write", "delete"):
        return FileChange(path, write.kind, write.text)
    return FileChange(path, "edit", write.text, write.removed.replace("\\", ""))


def _copies(
    call: ResolvedCall, write: Write, destination: str, is_move: bool, earlier: dict[str, FileEdit]
) -> list[FileChange]:
    changes = []
    for source in _expanded(call, write.source, write.source_glob):
        path, origin = destination, call.resolved(source)
        if destination.endswith(("/", "/.")) or destination == "." or os.path.isdir(call.absolute(destination)):
            path = os.path.join(destination, os.path.basename(source.rstrip("/")))
        # Moving a file within the project adds no text to it.
        adds = call.live and not (is_move and call.name(origin))
        drafted = origin in earlier and earlier[origin].changes[-1].kind == "write"  # as in `echo x > t && mv t a`
        text = earlier[origin].changes[-1].after if drafted else _text_of(origin) if adds else ""
        changes.append(FileChange(path, "write", text))
        changes += [FileChange(os.path.join(path, name)) for name in (_files_in(origin) if call.live else [])]
    return changes


def _expanded(call: ResolvedCall, path: str, is_glob: bool) -> list[str]:
    otherwise = [] if is_glob and RULES_BELOW in path else [path]
    if not (is_glob and call.live):
        return otherwise
    import glob
    from itertools import islice

    found = glob.iglob(os.path.expanduser(path), root_dir=call.cwd, recursive=True)
    return list(islice(found, MAX_FILES)) or otherwise


def _files_in(folder: str) -> list[str]:
    if not os.path.isdir(folder) or os.path.islink(folder):
        return []
    from itertools import islice

    from hardwon.disk import git

    names = git.names(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    walked = (os.path.relpath(os.path.join(top, name), folder) for top, _, found in os.walk(folder) for name in found)
    return list(islice(walked if names is None else names, MAX_FILES))


def _cell(notebook: str, name: str) -> str:
    """The source of a cell, by its id or as `cell-N`."""
    try:
        cells = enumerate(json.loads(notebook)["cells"])
        return next(("".join(cell["source"]) for n, cell in cells if name in (cell.get("id"), f"cell-{n}")), "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""


def _text_of(path: str) -> str:
    try:
        if os.path.isfile(path):
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read(MAX_FILE_BYTES)
    except OSError:
        pass
    return ""
