"""Cleans, once, what earlier releases stored and this one would not."""

import json
import sqlite3
from functools import partial

from hardwon.db import backups, marks, scrubbing
from hardwon.db.database import Store
from hardwon.inbox.capture import private_files

_BATCH = 5000  # rows


def remove_private_text(store: Store) -> None:
    """Removes the text of ignored and outside files from the database and its backups."""
    scrub = partial(_scrub, store.workspace.root)
    with store.transaction():
        is_changed = scrub(store.db)
    if is_changed:
        for backup in backups.list_all(store.workspace):
            scrubbing.backup(backup, scrub)
        scrubbing.purge(store)
    marks.put(store, "may hold private text", False)


def _scrub(root: str, db: sqlite3.Connection) -> bool:
    calls = "SELECT id, cwd, command, changes, coalesce(details, '{}') FROM calls LEFT JOIN call_details ON call = id"
    events = "SELECT id, source, problem, data FROM events WHERE source IN ('tool', 'hook') AND problem != ''"
    changed = []
    for kind, sql, names in (
        ("call", calls, ("id", "cwd", "command", "changes", "details")),
        ("event", events, ("id", "source", "problem", "data")),
    ):
        cursor = db.execute(sql)
        while rows := cursor.fetchmany(_BATCH):
            old, new = ([_parsed(names, row) for row in rows] for _ in range(2))
            private_files.scrub([{kind: one} for one in new], root)
            changed += [one for was, one in zip(old, new, strict=True) if one != was]
    for one in changed:
        if "command" in one:
            values = (one["command"], json.dumps(one["changes"]), one["id"])
            db.execute("UPDATE calls SET command = ?, changes = ? WHERE id = ?", values)
            db.execute("UPDATE call_details SET details = ? WHERE call = ?", (json.dumps(one["details"]), one["id"]))
        else:
            values = (one["problem"], json.dumps(one["data"]), one["id"])
            db.execute("UPDATE events SET problem = ?, data = ? WHERE id = ?", values)
    return bool(changed)


def _parsed(names: tuple[str, ...], row: tuple[object, ...]) -> dict[str, object]:
    pairs = zip(names, row, strict=True)
    return {name: json.loads(str(value)) if name in ("changes", "details", "data") else value for name, value in pairs}
