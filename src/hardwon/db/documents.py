"""Rule files and brains in the search index. No trigger sees a file change, so they are compared at each search."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from hardwon.db import brains, database, search
from hardwon.db.database import Store
from hardwon.db.lookup import Item
from hardwon.disk import files
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.strings import printable
from hardwon.rules import rulefile

_PATIENCE = 0.05  # seconds: a search is a read, and does not queue behind a writer


@contextmanager
def indexed(store: Store, items: Sequence[Item]) -> Iterator[list[tuple[sqlite3.Connection, list[str]]]]:
    """The indexes that hold these files as they are now, each with its paths. The database's comes first.

    When it cannot be written just now, the files that changed are indexed in memory.
    """
    known = {row[0]: row[1] for row in store.db.execute("SELECT DISTINCT path, stamp FROM search_documents")}
    stamps = {item.path: _stamp(item.path) for item in items}
    changed = [item for item in items if known.get(item.path) != stamps[item.path]]
    # Worktrees share the index, so a file that is not among ours stays for as long as it exists.
    gone = [path for path in known if path not in stamps and not os.path.exists(path)]
    if not (changed or gone) or _update(store, changed, gone, stamps):
        yield [(store.db, list(stamps))]
        return
    with closing(search.scratch()) as memory:
        _add(store, memory, changed, stamps)
        kept = [path for path, stamp in stamps.items() if known.get(path) == stamp]
        yield [(store.db, kept), (memory, [item.path for item in changed])]


def problems(db: sqlite3.Connection, paths: list[str]) -> list[str]:
    """Returns why those of the files that are broken could not be indexed."""
    rows = db.execute("SELECT path, problem FROM search_documents WHERE problem != '' ORDER BY path")
    return [problem for path, problem in rows if path in paths]


def _update(store: Store, changed: list[Item], gone: list[str], stamps: dict[str, str]) -> bool:
    store.wait_at_most(_PATIENCE)
    try:
        with store.transaction():
            outdated = json.dumps([*gone, *(item.path for item in changed)])
            store.db.execute("DELETE FROM search_documents WHERE path IN (SELECT value FROM json_each(?))", (outdated,))
            _add(store, store.db, changed, stamps)
    except sqlite3.OperationalError as error:
        if not database.is_unavailable(error):
            raise
        return False
    finally:
        store.wait_at_most(store.patience)
    return True


def _add(store: Store, db: sqlite3.Connection, items: list[Item], stamps: dict[str, str]) -> None:
    number = db.execute("SELECT coalesce(min(number), 0) FROM search_documents").fetchone()[0]
    for item in items:
        try:
            found, problem = _texts(store, item), ""
        except BadInput as error:
            found, problem = [], redact(error.message)
        # A file with nothing in it gets an empty row, so that it is not read again until it changes.
        for node, *texts in found or [("", "", "")]:
            number -= 1
            row = (number, item.path, stamps[item.path], node, problem)
            db.execute("INSERT INTO search_documents VALUES (?, ?, ?, ?, ?)", row)
            db.execute("INSERT INTO search_input VALUES (?, ?, ?)", (number, *map(redact, map(printable, texts))))


def _texts(store: Store, item: Item) -> list[tuple[str, str, str]]:
    """The node's id, the title and the body of each thing in the file."""
    if item.kind == "brain":
        return [(node.id, node.title, node.text) for node in brains.read(store, item.path)]
    compiled = None if item.archived else store.rulebook.get(item.name)
    rule = compiled or rulefile.read(_inside(store, item), item.name, store.workspace.relative(item.path))[0]
    described = [str(rule.fields.get(name, "")) for name in ("title", "description")]
    watched = [
        text
        for entry in rule.entries
        for name in entry.fields
        if name != "when"
        for text in _strings(entry.fields[name])
    ]
    words = " ".join([rule.category, *rule.tags, *rule.triggers, *watched, item.name])
    return [("", rule.title, "\n".join([rule.body, *(text for text in described if text != rule.title), words]))]


def _strings(value: object) -> list[str]:
    """Returns all strings of a value. Regex escapes are removed, or `\\b` would join the word after it."""
    if isinstance(value, dict | list):
        return [text for one in (value.values() if isinstance(value, dict) else value) for text in _strings(one)]
    return [re.sub(r"\\[a-zA-Z]", " ", value)] if isinstance(value, str) else []


def _inside(store: Store, item: Item) -> str:
    if item.folder == store.workspace.rules and not files.is_within(item.path, os.path.dirname(store.workspace.folder)):
        raise BadInput("bad_rule", f"{store.workspace.relative(item.path)}:1: a link that leads out of the project")
    return item.path


def _stamp(path: str) -> str:
    try:
        stat = os.stat(path)
    except OSError:
        return ""
    return f"{stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_size} {stat.st_ino}"
