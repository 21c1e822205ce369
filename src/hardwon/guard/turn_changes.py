"""What a turn really changed in the working tree, which shows the edits that the guard could not see coming."""

from __future__ import annotations

import os

from hardwon import matchers
from hardwon.disk import reflog
from hardwon.disk.files import changed_at, text_of
from hardwon.disk.worktree import Worktree
from hardwon.effects.changed_file import ChangedFile, is_by_product
from hardwon.matchers import counting, paths
from hardwon.model.strings import checksum
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.disk.workspace import Workspace
    from hardwon.guard.scopes import Scopes
    from hardwon.rules.rulebook import Rulebook
    from hardwon.state.turn import Before, Turn

MAX_MEASURED = 300  # uncommitted files whose counts are taken; of the rest, only that they changed is known
MAX_JUDGED = 1000  # changed files


def list_files(scopes: Scopes, workspace: Workspace, turn: Turn) -> None:
    """Notes the state of each uncommitted file, so that what was there before is not put down to the agent.

    Later in a turn, it notes again the files that somebody else has changed since.
    """
    found = [os.path.join(workspace.root, name) for name in Worktree(workspace.root).status if not is_by_product(name)]
    if turn.is_listed:
        since = min((window[0] for window in turn.all_windows()), default=0)
        recent = (path for path in found if changed_at(path) >= since)
        found = [path for path in recent if not (turn.edited[path] or turn.window_of(path))]
    for at, path in enumerate(found):
        if at < MAX_MEASURED:
            turn.listed[path] = state_of(_books(scopes, workspace, path), path, "tree", "finish")
        else:
            turn.listed[path] = {"hash": "?" * os.path.lexists(path), "counts": {}}
    turn.is_listed = True


def state_of(books: list[Rulebook], path: str, *kinds: str) -> Before:
    """A file's hash, and the counts that the rules of these prefilter kinds would compare."""
    if not os.path.lexists(path):
        return {"hash": "", "counts": {}}
    text, counts = text_of(path), {}
    for book in books:
        file = ChangedFile([book.workspace.relative(path)])
        rules = [rule for kind in kinds for rule in book.prefiltered(kind, f"{file.names[0]}/".casefold())]
        for entry in (entry for rule in rules for entry in rule.entries if paths.covers(entry.values("paths"), file)):
            for name, value in entry.fields.items():
                if "measure" in vars(matchers.get(name)):
                    try:
                        counts[counting.key(name, value)] = counting.measure(name, value, file.names[0], text)
                    except Unknown:
                        continue
    return {"hash": checksum(text), "counts": counts}


class TurnChanges:
    """`mark` is the reflog's at the turn's start, or -1. Raises OSError if git cannot tell."""

    def __init__(self, tree: Worktree, turn: Turn, mark: int) -> None:
        self.tree = tree
        self.turn = turn
        base = reflog.base(tree.checkout, mark) if mark >= 0 else None
        self.incoming = tree.incoming()
        # For each file that differs from the base, the blob that the base has.
        self.blobs = {name: status.head for name, status in tree.status.items()}
        self.blobs |= {
            name: old for name, (old, _) in tree.committed_since(tree.head if base is None else base).items()
        }

    def unseen(self) -> list[ChangedFile]:
        """What changed while a shell or MCP call ran, against the state before the first of those."""
        files = []
        for path in self._paths() if self.turn.is_listed else ():
            window = None if self.turn.is_as_judged(path) else self.turn.window_of(path)
            if window and (file := self._file(path, self.turn.listed[path])):
                file.paths_may_change, file.undoes = not window[2], False
                files.append(file)
        return self._with_renames(files[:MAX_JUDGED])

    def all(self) -> list[ChangedFile]:
        """What the agent changed by any means, against the turn's start."""
        turn, edited = self.turn, set(self.turn.edited.names())
        ours = (path for path in self._paths() if path in edited or (turn.is_listed and turn.window_of(path)))
        files = [
            self._file(path, turn.edited[path] if "hash" in turn.edited[path] else turn.listed[path]) for path in ours
        ]
        return self._with_renames([file for file in files if file][:MAX_JUDGED])

    def _paths(self) -> list[str]:
        """An uncommitted file that is gone, or back as HEAD has it, is no longer among git's."""
        named = [
            os.path.join(self.tree.root, name)
            for name in self.blobs
            if not (is_by_product(name) or name in self.incoming)
        ]
        gone = [path for path in self.turn.listed.names() if not os.path.lexists(path)]
        return list(dict.fromkeys([*named, *gone]))

    def _file(self, path: str, before: Before) -> ChangedFile | None:
        name = os.path.relpath(path, self.tree.root).replace(os.sep, "/")
        existed, exists = bool(before["hash"] if before else self.blobs.get(name)), os.path.lexists(path)
        if not (existed or exists) or os.path.isdir(path) or (exists and before.get("hash") == checksum(text_of(path))):
            return None
        committed = self.tree.stored.reader("" if before else self.blobs.get(name, ""))
        file = ChangedFile([name], lambda: (committed(), text_of(path)))
        file.path, file.deletes, file.is_new = path, not exists, not existed
        file.counts_before = before["counts"] if before and existed else None
        return file

    def _with_renames(self, files: list[ChangedFile]) -> list[ChangedFile]:
        """A new file is taken for a deleted one renamed if git says so, or it has that one's text or base name."""
        gone = [file for file in files if file.deletes]
        new = [file for file in files if file.is_new] if gone else []
        blobs = self.tree.blobs([file.names[0] for file in new])
        for file in new:
            name = file.names[0]
            if old := next(
                (one for one in gone if not one.moved_to and self._is_renamed(one, file, blobs[name])), None
            ):
                old.moved_to, file.source, file.counts_before = file.names, old.names, old.counts_before
                file.texts = old.texts[0], file.texts[1]
        return files

    def _is_renamed(self, old: ChangedFile, new: ChangedFile, blob: str) -> bool:
        if self.tree.renamed_from.get(new.names[0]) == old.names[0] or self.blobs.get(old.names[0]) == blob:
            return True
        same_name = os.path.basename(old.path) == os.path.basename(new.path)
        return same_name or self.turn.listed[old.path].get("hash") == checksum(new.texts[1])


def by_workspace(scopes: Scopes, top: Workspace, files: list[ChangedFile]) -> list[tuple[Rulebook, list[ChangedFile]]]:
    """The files that each workspace at or below `top` covers, named from its own root."""
    found: dict[str, tuple[Rulebook, list[ChangedFile]]] = {}
    for file in files:
        for book in _books(scopes, top, file.path):
            prefix = top.relative(os.path.join(book.workspace.root, ""))
            found.setdefault(book.workspace.root, (book, []))[1].append(file.below(prefix))
    return list(found.values())


def _books(scopes: Scopes, top: Workspace, path: str) -> list[Rulebook]:
    return scopes.chain(top.other(os.path.dirname(path)) or top)
