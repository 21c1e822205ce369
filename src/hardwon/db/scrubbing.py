"""Reaches every copy of stored text, for `forget` and `doctor --redact`: backups, private files and freed pages."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from hardwon.db import migrations, search
from hardwon.db.database import Store
from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model.errors import Locked


def backup(path: str, scrub: Callable[[sqlite3.Connection], object]) -> None:
    """Cleans the text in a backup. A backup that cannot be cleaned is deleted."""
    made = os.stat(path)
    try:
        with closing(sqlite3.connect(path)) as db:
            migrations.migrate(db)
            scrub(db)
            db.execute("DELETE FROM search_documents")  # the next search reads the files again
            db.execute("INSERT INTO search (search) VALUES ('optimize')")
            db.commit()
            db.execute("VACUUM")
        os.utime(path, ns=(made.st_atime_ns, made.st_mtime_ns))  # its place among the backups
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise  # a full disk says nothing about the backup
        files.remove(path)


def text_files(workspace: Workspace) -> Iterator[Path]:
    """Reports, logs, archives, the spool and the hooks' memory."""
    for top, folders, names in os.walk(workspace.private):
        folders[:] = sorted(name for name in folders if name not in ("backups", "cache", "damaged", "undo"))
        paths = [Path(top, name) for name in sorted(names) if not name.startswith("hardwon.db")]
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def unsearchable(workspace: Workspace) -> list[Path]:
    """Lists damaged databases that were set aside, and unfinished copies. They can only be deleted."""
    private = Path(workspace.private)
    return sorted([*private.glob("damaged/*"), *private.glob("backups/*.tmp"), *private.glob("hardwon.db.tmp")])


def purge(store: Store) -> None:
    """Leaves no old text in the search index, in free pages or in the write-ahead log."""
    search.rebuild(store)
    store.db.execute("VACUUM")
    if store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise Locked("locked", "another process is reading the database, so old pages remain; run this again")
