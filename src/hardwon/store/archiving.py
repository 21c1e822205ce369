"""Archives and restores rules, lessons and brains. A file and its history change together or not at all."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.listing import ARCHIVE
from hardwon.guard import approved
from hardwon.rules import configfile
from hardwon.store import file_transaction, history, lessons, lookup, rule_versions
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction
from hardwon.store.lookup import ItemReference


@dataclass
class ArchiveMove:
    """The result of archiving or restoring an item.

    `changed` is false when the item was already where it was asked to go.
    """

    kind: str
    slug: str
    source_path: str | None
    dest_path: str | None
    changed: bool
    start_at: str
    entry_id: int | None = None

    def as_json(self, event_type: str) -> dict[str, Any]:
        data = asdict(self)
        return {f"{event_type}_entry_id": data.pop("entry_id"), "id": f"{self.kind}:{self.slug}", **data}


def archive(store: Store, name: str, reason: str, feature: str = "", dry_run: bool = False) -> ArchiveMove:
    if not reason.strip():
        raise BadInput("missing_reason", "say why it is archived, with --reason")
    with file_transaction.transaction(store, dry_run) as changing:
        return archive_or_restore(changing, lookup.find(store, name), True, reason, feature)


def restore(store: Store, name: str, reason: str = "", feature: str = "", dry_run: bool = False) -> ArchiveMove:
    with file_transaction.transaction(store, dry_run) as changing:
        item = lookup.find(store, name, prefer_archived=True)
        if text := approved.pinned_versions(store.workspace).get(item.path):
            changing.write(item.path, text)
            entry = history.start_new_entry(
                store, item.id, "restored", reason or "an agent's command had changed it", feature
            )
            shown = store.workspace.relative(item.path)
            return ArchiveMove(
                item.kind, item.name, shown, shown, True, clock.iso_timestamp(), None if dry_run else entry
            )
        return archive_or_restore(changing, item, False, reason, feature)


def restore_approved_versions(store: Store, reason: str = "", feature: str = "", dry_run: bool = False) -> list[str]:
    """Puts back the files that an agent's command has changed. Returns the rules' ids, and the settings' path."""
    held, settings = approved.pinned_versions(store.workspace), configfile.path(store.workspace)
    names = [f"rule:{slug}" for slug, path in sorted(store.rulebook.paths_by_slug().items()) if path in held]
    for name in names:
        restore(store, name, reason, feature, dry_run)
    if settings in held:
        with file_transaction.transaction(store, dry_run) as changing:
            changing.write(settings, held[settings])
        names.append(store.workspace.relative(settings))
    return names


def archive_or_restore(
    changing: FileTransaction, item: ItemReference, archiving: bool, reason: str, feature: str = ""
) -> ArchiveMove:
    """Moves an item into the archive or out of it, inside the caller's transaction."""
    store = changing.store
    planned, destination = _plan_move(store, item, archiving)
    if not planned.changed:
        return planned
    history.add_notice(store, "warn", "memory", f"{'archiving' if archiving else 'restoring'} {item.id}")
    if item.path:
        if item.kind == "rule":
            _record_new_version(store, item, archiving)
        changing.move(item.path, destination)
    elif lesson := lessons.get(store, item.name):
        lesson.status = "archived" if archiving else "promoted" if lesson.rule else "active"
        lessons.update(store, lesson)
    paths = {"source_path": planned.source_path, "dest_path": planned.dest_path}
    entry = history.start_new_entry(store, item.id, "archived" if archiving else "restored", reason, feature, **paths)
    planned.entry_id = None if changing.dry_run else entry
    return planned


def _record_new_version(store: Store, item: ItemReference, archiving: bool) -> None:
    """Updates the stored version of an archived or restored rule, so that the move is not logged as a hand edit."""
    rule_versions.drop(store, item.name)
    if not archiving:
        from hardwon.rules import rulefile  # brings YAML

        with suppress(BadInput):
            rule_versions.put(store, rulefile.read(item.path, item.name)[0])


def archive_path(folder: str, kind: str, name: str, day: str) -> str:
    """Returns an unused path in the archive for a file, adding -1, -2 and so on if the name is taken."""
    stem = os.path.join(folder, ARCHIVE, day, name)
    number = 0
    while os.path.lexists(path := stem + (f"-{number}" if number else "") + lookup.SUFFIXES[kind]):
        number += 1
    return path


def _plan_move(store: Store, item: ItemReference, archiving: bool) -> tuple[ArchiveMove, str]:
    changed = item.archived != archiving
    if not item.path:
        return ArchiveMove(item.kind, item.name, None, None, changed, clock.iso_timestamp()), ""
    destination = item.path
    if changed and archiving:
        destination = archive_path(item.folder, item.kind, item.name, clock.today())
    elif changed:
        destination = os.path.join(item.folder, item.name + lookup.SUFFIXES[item.kind])
        taken = [
            one.path
            for one in lookup.list_in_force(store, item.kind)
            if (one.name, one.folder) == (item.name, item.folder)
        ]
        if taken:
            raise BadInput("place_taken", f"{store.workspace.relative(taken[0])} exists; archive or rename it first")
    source, shown = map(store.workspace.relative, (item.path, destination))
    return ArchiveMove(item.kind, item.name, source, shown, changed, clock.iso_timestamp()), destination
