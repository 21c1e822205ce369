"""Opens a workspace for a command, a server or a hook, after finishing any interrupted or spooled work."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from hardwon.base import clock
from hardwon.base.errors import Locked
from hardwon.base.workspace import Workspace
from hardwon.inbox import catching_up
from hardwon.store import database, file_transaction, intake, marks, outcomes, rule_versions
from hardwon.store.database import PATIENCE, Store
from hardwon.upkeep import sandbox_queue

HOOK_PATIENCE = 0.1  # seconds
_SETTLING_PATIENCE = 1.0
_BATCH = 5000  # rows


@contextmanager
def opened(workspace: Workspace, patience: float = PATIENCE) -> Iterator[Store]:
    with Store(workspace, patience) as store:
        if store.writable:
            store.wait_at_most(min(patience, _SETTLING_PATIENCE))
            try:
                catch_up(store)
                if patience > HOOK_PATIENCE and marks.get(store, "may hold private text"):
                    with suppress(Locked):  # beside a reader; the next command tries again
                        remove_private_text(store)
            except sqlite3.OperationalError as error:
                # A reader goes on beside another process's write, or on a full disk; the next one settles.
                if not database.is_unavailable(error):
                    raise
            store.wait_at_most(patience)
        yield store


def try_open(workspace: Workspace, use: Callable[[Store], object] = lambda _: None) -> None:
    """For a hook: opens the workspace without waiting for another process's lock."""
    if not workspace.captures:
        return
    try:
        with opened(workspace, HOOK_PATIENCE) as store:
            use(store)
    except sqlite3.OperationalError as error:
        if not isinstance(database.explain(error), Locked):
            raise


def catch_up(store: Store) -> None:
    file_transaction.recover(store)
    outcomes.meet_rules(store)
    rule_versions.catch_up(store)
    if marks.get(store, "began", "never") > clock.today():
        marks.put(store, "began", clock.today())
    intake.drain(store, os.path.join(store.workspace.private, "spool"), intake.take)
    sandbox_queue.drain(store)
    catching_up.with_corrections(store)


def remove_private_text(store: Store) -> None:
    """Removes the text of ignored and outside files from the database and its backups."""
    from hardwon.store import backups, scrubbing

    scrub = partial(_scrub, store.workspace.root)
    with store.transaction():
        is_changed = scrub(store.db)
    if is_changed:
        for backup in backups.list_all(store.workspace):
            scrubbing.backup(backup, scrub)
        scrubbing.purge(store)
    marks.put(store, "may hold private text", False)


def _scrub(root: str, db: sqlite3.Connection) -> bool:
    from hardwon.inbox.capture import private_files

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
