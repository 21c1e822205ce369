"""Rewrites every copy of stored text, for `forget` and `doctor --redact`: rows, backups, files and freed pages."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from hardwon.base import files
from hardwon.base.errors import LockTimeout
from hardwon.base.rule import Rule
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace
from hardwon.guard.secrets import redact, secrets_in
from hardwon.guard.secrets.cues import HIDDEN, is_secrets_file
from hardwon.rules.rulefile import without_secrets
from hardwon.store import database, search
from hardwon.store.database import Store

# Columns and keys that hold ids or times, which can look random.
_IDS = re.compile(
    r"(?:id|key|copy|conversation|target|slug|name|stamp|trace|client|url|day|.*\bat|.*_at|(?:held|turn) .*)"
)
_NO_TEXT = ("search", "sqlite_", "seen", "committed")  # tables, by the start of their names
Cell = tuple[str, str, dict[str, Any], str]  # table, column, the row's primary key, new text


def scrub_backup(path: str, scrub: Callable[[sqlite3.Connection], object]) -> None:
    """Cleans the text in a backup. A backup that cannot be cleaned is deleted."""
    made = os.stat(path)
    try:
        with closing(sqlite3.connect(path)) as db:
            database.migrate(db)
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


def private_text_files(workspace: Workspace) -> Iterator[Path]:
    """Returns the private text files: reports, logs, archives, the spool and the hook's state."""
    for top, folders, names in os.walk(workspace.private):
        folders[:] = sorted(name for name in folders if name not in ("backups", "cache", "damaged", "undo"))
        paths = [Path(top, name) for name in sorted(names) if not name.startswith("hardwon.db")]
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def unreadable_database_copies(workspace: Workspace) -> list[Path]:
    """Lists damaged databases that were set aside, and unfinished copies. They can only be deleted."""
    private = Path(workspace.private)
    return sorted([*private.glob("damaged/*"), *private.glob("backups/*.tmp"), *private.glob("hardwon.db.tmp")])


def purge_deleted_text(store: Store) -> None:
    """Removes deleted text from the search index, free pages and the write-ahead log."""
    search.rebuild(store)
    store.db.execute("VACUUM")
    if store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise LockTimeout("locked", "another process is reading the database, so old pages remain; run this again")


class Redactor:
    """Redacts stored data in two passes: the first collects secrets, and the second removes every copy of them."""

    def __init__(self) -> None:
        self.secrets: set[str] = set()
        self.slugs: dict[str, str] = {}  # old and new
        self._known: re.Pattern[str] | None = None
        self._hidden = lru_cache(maxsize=20_000)(self._redact_text_uncached)

    def finish_collecting_secrets(self) -> None:
        """Ends the first pass, after which the secrets that it found are hidden wherever they occur."""
        known = sorted({*self.slugs, *self.secrets}, key=len, reverse=True)
        ends = dict.fromkeys(self.slugs, r"(?![a-z0-9])")
        self._known = re.compile("|".join(re.escape(one) + ends.get(one, "") for one in known) or "(?!)", re.I)
        self._hidden.cache_clear()

    def redact_text(self, text: str, is_id: bool = False) -> str:
        return self._hidden(text, is_id or (text.startswith("/") and " " not in text))

    def redact_data(self, value: Any, name: str = "") -> Any:
        if isinstance(value, str):
            return self.redact_text(value, bool(_IDS.fullmatch(name)))
        if isinstance(value, list):
            return [self.redact_data(one, name) for one in value]
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("path"), str) and is_secrets_file(value["path"]):
            value = value | {side: "" for side in ("before", "after", "content") if value.get(side)}
        return {self.redact_text(key, True): self.redact_data(one, key) for key, one in value.items()}

    def redact_rule(self, rule: Rule) -> Rule:
        safe = without_secrets(rule)
        self.redact_text(f"{rule.title}\n{rule.body}")  # only to collect
        if safe.slug != rule.slug and rule.slug not in self.slugs:
            self.slugs[rule.slug] = safe.slug
        examples = {"examples": self.redact_data(safe.examples)} if safe.examples else {}
        slug = self.slugs.get(rule.slug, rule.slug)
        return Rule(slug, self.redact_text(safe.title), self.redact_text(safe.body), safe.fields | examples)

    def redact_json_or_text(self, text: str, name: str = "") -> str:
        """Redacts a stored value that may be JSON or plain text. If nothing is redacted, it is returned unchanged."""
        if text.startswith(("{", "[", '"')):
            with suppress(ValueError, RecursionError):
                old = json.loads(text)
                return text if (new := self._redact_parsed(old, name)) == old else json.dumps(new)
        return self.redact_text(text, bool(_IDS.fullmatch(name)))

    def _redact_parsed(self, value: Any, name: str) -> Any:
        if name == "rule" and isinstance(value, list) and len(value) == 4:  # a proposal's
            rule = self.redact_rule(Rule(*value))
            return [rule.slug, rule.title, rule.body, rule.fields]
        if name == "draft" and isinstance(value, dict):  # a lesson's
            return self.redact_rule(Rule("", "", "", value)).fields
        if name == "amendment" and isinstance(value, dict):
            return {side: self._redact_parsed(fields, "draft") for side, fields in value.items()}
        return self.redact_data(value, name)

    def _redact_text_uncached(self, text: str, is_id: bool) -> str:
        if self._known:
            text = self._known.sub(lambda found: self.slugs.get(found[0], HIDDEN), text)
        hidden = text if is_id else redact(text)
        if hidden != text and not self._known:
            self.secrets.update(secrets_in(text))
        return hidden


def find_cells_to_redact(db: sqlite3.Connection, redactor: Redactor) -> Iterator[Cell]:
    """Yields each stored text that redaction would change."""
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        if table.startswith(_NO_TEXT):
            continue
        described = db.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
        names = [name for name, _ in described]
        keys = [name for name, is_key in described if is_key] or ["rowid"]
        for row in db.execute(f'SELECT {", ".join(keys)}, * FROM "{table}"'):
            values = tuple(row)
            if table == "marks" and values[0] == "database id":
                continue
            for name, old in zip(names, values[len(keys) :], strict=True):
                if isinstance(old, str) and len(old) > 5 and (new := redactor.redact_json_or_text(old, name)) != old:
                    yield table, name, dict(zip(keys, values, strict=False)), new


def redact_database(db: sqlite3.Connection, redactor: Redactor) -> None:
    """Redacts every text in the database.

    Call it in a transaction, since it temporarily drops the trigger that keeps the history append-only.
    """
    [guard] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'history_is_closed_once'").fetchone()
    rows: dict[tuple[str, tuple[tuple[str, Any], ...]], dict[str, str]] = {}
    for table, column, key, new in find_cells_to_redact(db, redactor):
        rows.setdefault((table, tuple(key.items())), {})[column] = new
    db.execute("DROP TRIGGER history_is_closed_once")
    for (table, row_key), changed in rows.items():
        sql = f'UPDATE "{table}" SET {", ".join(f"{name} = ?" for name in changed)}'
        sql += f" WHERE {' AND '.join(f'{name} = ?' for name, _ in row_key)}"
        ids = [value for _, value in row_key]
        try:
            db.execute(sql, (*changed.values(), *ids))
        except sqlite3.IntegrityError:  # two rows differed only in their secrets
            unique = ("key", *(name for name, _ in row_key))
            marked = [f"{new} {checksum(ids)[:4]}" if name in unique else new for name, new in changed.items()]
            db.execute(sql, (*marked, *ids))
    db.execute(guard)
