"""Keeps rotating backups of the database, and restores one."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from hardwon.base import clock, files, system
from hardwon.base.errors import CorruptData
from hardwon.base.workspace import Workspace
from hardwon.store import database
from hardwon.store.database import Store

KEPT = 3


def back_up_and_rotate(store: Store) -> str | None:
    """Makes today's backup if there is none, and deletes the oldest. Raises CorruptData if the database is damaged."""
    folder = store.workspace.private_folder("backups")
    path = os.path.join(folder, f"hardwon-{clock.today()}.db")
    if os.path.exists(path):
        return None
    if found := database_problem(store):
        raise CorruptData("corrupt_database", f"no backup was made: {found[0]}; run `hardwon doctor --fix`")
    for name in files.list_folder(folder, ".tmp"):
        files.remove(os.path.join(folder, name))
    temporary = f"{path}.{os.getpid()}.tmp"
    store.db.execute("VACUUM INTO ?", (temporary,))
    with open(temporary, "rb+") as file:
        os.fsync(file.fileno())
    system.replace(temporary, path)
    for old in list_all(store.workspace)[KEPT:]:
        files.remove(old)
    return path


def list_all(workspace: Workspace) -> list[str]:
    """Lists the backups, newest first, in the order in which they were made, whatever the clock said."""
    folder = os.path.join(workspace.private, "backups")
    paths = [os.path.join(folder, name) for name in files.list_folder(folder, ".db")]
    return sorted(paths, key=lambda path: (os.path.getmtime(path), path), reverse=True)


def database_problem(store: Store) -> list[str]:
    """Returns what is wrong with the database, if anything."""
    return _integrity_problem(store.db)


def damaged_backups(workspace: Workspace) -> list[str]:
    """Returns the backups that could not be restored."""
    return [path for path in list_all(workspace) if not _is_intact(path)]


def replace_damaged(store: Store) -> list[str]:
    """Deletes the damaged backups if the database is sound, and makes a new one. Returns those deleted."""
    found = [] if database_problem(store) else damaged_backups(store.workspace)
    for path in found:
        files.remove(path)
    if found:
        back_up_and_rotate(store)
    return found


def restore(workspace: Workspace) -> tuple[str | None, str]:
    """Replaces the database with its newest undamaged backup. Returns that backup, and where the old file was moved."""
    path = database.path(workspace)
    source = next((one for one in list_all(workspace) if _is_intact(one)), None)
    files.remove(path + ".tmp")
    if source:
        with closing(open_backup(source)) as backup, closing(sqlite3.connect(path + ".tmp")) as copy:
            backup.backup(copy)
    name = f"hardwon-{clock.today()}-{os.urandom(3).hex()}.db"
    aside = os.path.join(workspace.private_folder("damaged"), name)
    for suffix in ("-wal", "-shm", ""):  # the log first: it must never meet the restored file
        if os.path.exists(path + suffix):
            os.replace(path + suffix, aside + suffix)
    if source:
        os.replace(path + ".tmp", path)
    for unsound in () if source else list_all(workspace):
        os.replace(unsound, f"{aside}.{os.path.basename(unsound)}")
    return source, aside


def open_backup(path: str) -> sqlite3.Connection:
    return sqlite3.connect(Path(path).as_uri() + "?immutable=1", uri=True)


def _is_intact(path: str) -> bool:
    try:
        with closing(open_backup(path)) as db:
            return database.format_version(db) > 0 and not _integrity_problem(db)
    except (sqlite3.DatabaseError, CorruptData):
        return False


def _integrity_problem(db: sqlite3.Connection) -> list[str]:
    """Returns what is wrong with a database, ignoring the search index, which can be rebuilt."""
    found = [row[0] for row in db.execute("PRAGMA integrity_check(5)") if row[0] != "ok" and "FTS5" not in row[0]]
    present = {row[0] for row in db.execute("SELECT name FROM sqlite_master")}
    needed = ("events", "totals", "calls", "history", "lessons", "proposals", "features", "marks", "notes")
    return found + [f"the table {name} is missing" for name in needed if name not in present]
