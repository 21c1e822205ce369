"""The files that a turn changed, as the matchers see them, from the baselines of `snapshots`."""

from __future__ import annotations

import os

from hardwon.disk.files import text_of
from hardwon.effects.changed_file import ChangedFile, within_budget
from hardwon.guard.snapshots import hash_of
from hardwon.model.strings import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.snapshots import Snapshots
    from hardwon.state.turn import Json


def unseen(snapshots: Snapshots) -> list[ChangedFile]:
    """Returns what shell and MCP calls changed without the guard seeing it."""
    baselines = snapshots.turn.baselines
    files = _files(snapshots, {path: baselines[path] for path in baselines.names()})
    for file in files:
        file.paths_may_change, file.undoes = not baselines[file.path]["is_direct"], False
    return files


def by_any_means(snapshots: Snapshots) -> list[ChangedFile]:
    """Returns what the agent changed, against the turn's start."""
    turn, tree = snapshots.turn, snapshots.trees[0]
    states = {path: turn.baselines[path] for path in turn.baselines.names()}
    states |= {path: turn.edited[path] for path in turn.edited.names() if "hash" in turn.edited[path]}
    unlisted = {snapshots.top.relative(path): path for path in states if not turn.seen[path]}
    ignored = {unlisted.get(name) for name in tree.would_ignore(list(unlisted))}
    return _files(snapshots, {path: state for path, state in states.items() if path not in ignored})


def _files(snapshots: Snapshots, states: dict[str, Json]) -> list[ChangedFile]:
    files = [file for path, state in states.items() if (file := _file(snapshots, path, state))]
    _find_renames(snapshots, files, states)
    return within_budget(files)


def _file(snapshots: Snapshots, path: str, before: Json) -> ChangedFile | None:
    existed, exists = bool(before.get("blob") or before.get("hash")), os.path.lexists(path)
    now = snapshots.turn.seen[path]
    if before.get("is_stashed") or not (existed or exists) or os.path.isdir(path):
        return None
    committed = snapshots.blobs(before.get("root", "")).reader(before.get("blob", ""))
    if exists and not now and (before.get("hash") or checksum(committed())) == hash_of(path):
        return None
    if exists and now and before.get("hash") == now["hash"]:
        return None
    file = ChangedFile([snapshots.top.relative(path)], lambda: (committed(), text_of(path)))
    file.path, file.deletes, file.is_new = path, not exists, not existed
    if "blob" not in before and (existed or before.get("share")):
        file.counts_before, file.is_unmeasured = snapshots.counts_of(before, path), "keys" not in before
    return file


def _find_renames(snapshots: Snapshots, files: list[ChangedFile], states: dict[str, Json]) -> None:
    """Pairs deleted files with new ones.

    A new file is taken for a deleted one renamed if git says so, or it has that one's text or base name.
    """
    gone = [file for file in files if file.deletes]
    if not gone or not (new := [file for file in files if file.is_new]):
        return
    by_name = {file.names[0]: file for file in gone}
    alike = {key: file for file in gone for key in (os.path.basename(file.path), _hash(file, states[file.path]))}
    for file in new:
        old = by_name.get(snapshots.trees[0].renamed_from.get(file.names[0], ""))
        old = old or alike.get(checksum(file.texts[1])) or alike.get(os.path.basename(file.path))
        if old and not old.moved_to:
            old.moved_to, file.source, file.counts_before = file.names, old.names, old.counts_before
            file.texts = old.texts[0], file.texts[1]


def _hash(file: ChangedFile, state: Json) -> str:
    return str(state.get("hash") or checksum(file.texts[0]))
