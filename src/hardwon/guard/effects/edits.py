"""Finds the files that a call would change, whether by an edit tool, a patch or the shell."""

from __future__ import annotations

import os

from hardwon.base import quick_json
from hardwon.base.caching import cached_property
from hardwon.base.files import text_or_empty
from hardwon.base.tool_call import FileChange
from hardwon.guard.effects.changed_file import ChangedFile
from hardwon.guard.effects.reads import MAX_FILES, expand_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.shell import FileWrite


class FileEdit(ChangedFile):
    """Collects all of a call's changes to one file. Its names are the path as written and with symlinks resolved."""

    def __init__(self, call: ResolvedCall, path: str, written: str) -> None:
        super().__init__(call.matchable_paths(path, written), self._apply_edits)
        self.call = call
        self.path = path
        self.base = path  # the file whose text it starts from
        self.changes: list[FileChange] = []
        is_created = call.created is None or any(name in call.created for name in self.names)
        self._existed = os.path.lexists(path) if call.live else not is_created
        self.whole = call.live or not self._existed
        self.is_excerpt = self.is_recorded = not self.whole

    def add(self, change: FileChange) -> None:
        self.changes.append(change)
        self.deletes = change.kind == "delete"
        self.is_new = not (self._existed or self.deletes)
        self.may_be_folder = self.deletes and not (self.call.live and os.path.isfile(self.path))
        if change.kind in ("write", "delete"):
            self.whole, self.lost_after = True, False
            self.lost_before = not self.call.live and (self._existed or self.deletes)

    @cached_property
    def files_inside(self) -> list[ChangedFile]:  # type: ignore[override]
        """Returns the files in a deleted folder that git does not ignore."""
        found: list[ChangedFile] = []
        for name in _files_in(self.path) if self.deletes and self.names and self.call.live else ():
            inner = FileEdit(self.call, path := os.path.join(self.path, name), path)
            inner.add(FileChange(path, "delete"))
            inner.place, inner.moved_to = self.place, [f"{folder}/{name}" for folder in self.moved_to]
            found.append(inner)
        return found

    def _apply_edits(self) -> tuple[str, str]:
        """Returns the file's text before and after the edits.

        A replacement that is not found in the file is added to both texts as a fragment.
        """
        before = after = text_or_empty(self.base) if self.call.live else ""
        for change in self.changes:
            new, old = change.after.replace("\r\n", "\n"), change.before.replace("\r\n", "\n")
            if change.kind == "cell":
                before, after, self.whole = f"{before}\n{_notebook_cell_source(before, old)}", f"{after}\n{new}", False
            elif change.kind != "edit":
                after = new
            elif not old:
                after += ("\n" if bool(new) and after[-1:] not in ("", "\n") else "") + new
            elif old in after:
                after = after.replace(old, new, -1 if change.replace_all else 1)
            else:
                before, after, self.whole = f"{before}\n{old}", f"{after}\n{new}", False
        return before, after


class _EditCollector:
    """Collects a call's file changes in order, so that each sees the result of the ones before it."""

    def __init__(self, call: ResolvedCall) -> None:
        self.call = call
        self.by_path: dict[str, FileEdit] = {}

    def add(self, change: FileChange) -> FileEdit:
        call = self.call
        written, path = os.path.normpath(call.absolute_path(change.path)), call.resolved_path(change.path)
        if change.kind == "delete" and call.live and os.path.islink(call.absolute_path(change.path)):
            path = os.path.join(
                call.resolved_path(os.path.dirname(written)), os.path.basename(written)
            )  # only the link
        edit = self.by_path.get(path) or self.by_path.setdefault(path, FileEdit(call, path, written))
        edit.add(change)
        if (
            change.source
            and (names := call.matchable_paths(origin := call.resolved_path(change.source)))
            and call.relative_path(origin)
        ):
            edit.base, edit.source = origin, names
        return edit

    def add_write(self, write: FileWrite, moved: set[str]) -> None:
        for path in expand_path(self.call, write.path, write.glob):
            changes = (
                self._changes_from_copy_or_move(write, path, write.source in moved)
                if write.source
                else [_to_file_change(write, path)]
            )
            for change in changes:
                edit = self.add(change)
                edit.place = max(edit.place, write.index)
                edit.makes_folder = write.kind == "folder"
                edit.may_be_folder |= write.kind == "restore" and os.path.isdir(edit.path)
                edit.whole &= write.kind != "edit"
                edit.lost_after |= not (write.is_known and (self.call.live or not write.source))

    def current_text(self, path: str) -> str:
        """Returns a file's text after the changes collected so far."""
        earlier = self.by_path.get(resolved := self.call.resolved_path(path))
        return earlier._apply_edits()[1] if earlier else text_or_empty(resolved) if self.call.live else ""

    def collected_edits(self) -> list[FileEdit]:
        for edit in self.by_path.values():
            if edit.source and (old := self.by_path.get(edit.base)) and old.deletes:
                old.moved_to = edit.names
        return list(self.by_path.values())

    def _changes_from_copy_or_move(self, write: FileWrite, destination: str, is_move: bool) -> list[FileChange]:
        call, changes = self.call, []
        for source in expand_path(call, write.source, write.source_glob):
            path, origin = destination, call.resolved_path(source)
            if (
                destination.endswith(("/", "/."))
                or destination == "."
                or os.path.isdir(call.absolute_path(destination))
            ):
                path = os.path.join(destination, os.path.basename(source.rstrip("/")))
            # As in `echo x > t && mv t a`, a file that the line itself wrote is not renamed.
            if is_move and call.relative_path(origin) and origin not in self.by_path:
                inner = _files_in(origin) if call.live else []
                changes.append(FileChange(path, "edit", source=source))
                changes += [FileChange(f"{path}/{name}", "edit", source=f"{source}/{name}") for name in inner]
            else:
                changes.append(FileChange(path, "write", self.current_text(source)))
                changes += [FileChange(f"{path}/{name}", "edit") for name in (_files_in(origin) if call.live else [])]
        return changes


def gather_edits(call: ResolvedCall) -> list[FileEdit]:
    edits = _EditCollector(call)
    for change in call.action.changes:
        edits.add(change)
    writes = _shell_writes(call) if call.may_write else []
    moved = {write.path for write in writes if write.kind == "delete"}
    for write in writes:
        if write.kind == "patch":
            from hardwon.guard.shell.file_access import file_writes_from_patch

            for inner in file_writes_from_patch(call.parsed_line, write.index, edits.current_text(write.path)):
                edits.add_write(inner, moved)
        else:
            edits.add_write(write, moved)
    return edits.collected_edits()


def _to_file_change(write: FileWrite, path: str) -> FileChange:
    if write.kind in ("write", "delete"):
        return FileChange(path, write.kind, write.text)
    return FileChange(path, "edit", write.text, write.removed.replace("\\", ""))


def _files_in(folder: str) -> list[str]:
    if not os.path.isdir(folder) or os.path.islink(folder):
        return []
    from itertools import islice

    from hardwon.base import git

    names = git.run_and_list_names(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    walked = (os.path.relpath(os.path.join(top, name), folder) for top, _, found in os.walk(folder) for name in found)
    return list(islice(walked if names is None else names, MAX_FILES))


def _notebook_cell_source(notebook: str, name: str) -> str:
    """Returns the source of a cell, by its id or as `cell-N`."""
    try:
        cells = enumerate(quick_json.loads(notebook)["cells"])
        return next(("".join(cell["source"]) for n, cell in cells if name in (cell.get("id"), f"cell-{n}")), "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""


def _shell_writes(call: ResolvedCall) -> list[FileWrite]:
    from hardwon.guard.shell.file_access import file_writes_in_line

    return file_writes_in_line(call.parsed_line)
