"""Moves spooled entries into the database, each exactly once."""

import os
from collections.abc import Callable
from typing import Any

from hardwon.base import files, spool
from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.store import calls, events, faults, features, messages
from hardwon.store.database import Store

BATCH = 2000  # files to a transaction, so that other writers get their turn


def store_spooled_files(
    store: Store, folder: str, take: Callable[[Store, dict[str, Any]], object], wanted: Callable[[str], bool] = bool
) -> None:
    """Stores and removes the files in a spool folder. A file whose name is not `wanted` is left where it is."""
    while any(map(wanted, files.list_folder(folder, spool.SUFFIX))):
        with store.transaction():
            names = files.list_folder(folder, spool.SUFFIX)
            done = already_stored_files(store, folder, names)
            names = list(filter(wanted, names))
            for name in names[:BATCH]:
                if name not in done:
                    _store_spool_file(store, os.path.join(folder, name), take)
                    mark_file_stored(store, folder, name)
        for name in names[:BATCH]:
            files.remove(os.path.join(folder, name))
        if len(names) <= BATCH:
            return


def store_entry(store: Store, entry: dict[str, Any]) -> bool:
    """Stores an event, a call, a fix or a message's location. Returns False if it was known already."""
    if "call" in entry:
        return bool(calls.add(store, [entry]))
    if "message" in entry:
        return messages.add(store, entry["message"])
    if "fix" in entry:
        return calls.add_fix(store, entry["fix"])
    event = Event(**entry["event"])
    event.feature = event.feature or features.feature_at(store, event.at, entry.get("branch", ""))
    return events.add(store, event, entry.get("copy", "")) is not None


def already_stored_files(store: Store, folder: str, names: list[str]) -> set[str]:
    """Returns the names of the spool files whose entries are already in the database. Needs the write lock."""
    done = {
        row[0]
        for row in store.db.execute(
            "SELECT name FROM committed WHERE folder = ?", (_relative_folder_name(store, folder),)
        )
    }
    gone = [(_relative_folder_name(store, folder), name) for name in done.difference(names)]
    store.db.executemany("DELETE FROM committed WHERE folder = ? AND name = ?", gone)
    return done


def mark_file_stored(store: Store, folder: str, name: str) -> None:
    store.db.execute("INSERT OR IGNORE INTO committed VALUES (?, ?)", (_relative_folder_name(store, folder), name))


def _relative_folder_name(store: Store, folder: str) -> str:
    return os.path.relpath(folder, store.workspace.private)


def _store_spool_file(store: Store, path: str, take: Callable[[Store, dict[str, Any]], object]) -> None:
    for entry in files.read_json_lines(path):
        try:
            take(store, entry)
        except (BadInput, LookupError, TypeError, ValueError, AttributeError) as error:
            faults.log(store.workspace, "spool", error)  # one bad entry must not hold up all later ones
