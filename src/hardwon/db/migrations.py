"""Format versions. `formats/N/*.sql`, in name order, takes a database from version N - 1 to N.

A released folder never changes. Spool and archive files have no version: a reader gives a default to each newer key.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from hardwon.model.errors import Corrupt

FORMATS = Path(__file__).parent / "formats"


def latest() -> int:
    return max(int(folder.name) for folder in FORMATS.iterdir() if folder.name.isdigit())


def version(db: sqlite3.Connection) -> int:
    """Returns the database's format. Raises Corrupt for a database that a later Hardwon wrote."""
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > latest():
        message = f"the database has format {found} and this Hardwon reads up to {latest()}; upgrade Hardwon"
        raise Corrupt("newer_format", message)
    return found


def migrate(db: sqlite3.Connection) -> None:
    """Brings the database to the latest format.

    One transaction, so a kill leaves the old format whole, and of several first users only one migrates.
    """
    with db:
        db.execute("BEGIN IMMEDIATE")
        for number in range(version(db) + 1, latest() + 1):
            for script in sorted((FORMATS / str(number)).glob("*.sql")):
                run(db, script)
            db.execute(f"PRAGMA user_version = {number}")


def run(db: sqlite3.Connection, script: Path) -> None:
    for statement in _statements(script.read_text(encoding="utf-8")):
        db.execute(statement)


def _statements(script: str) -> Iterator[str]:
    """Splits a script into statements, since `executescript` would commit the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement  # a last one without its semicolon, or nothing
