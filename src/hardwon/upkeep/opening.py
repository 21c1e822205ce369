"""Opens a workspace for a command, a server or a hook, after finishing any interrupted or spooled work."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from hardwon.base import clock
from hardwon.base.errors import LockTimeout
from hardwon.base.workspace import Workspace
from hardwon.inbox import catching_up
from hardwon.store import database, file_transaction, intake, marks, outcomes, rule_versions
from hardwon.store.database import LOCK_TIMEOUT, Store
from hardwon.upkeep import sandbox_queue

HOOK_LOCK_TIMEOUT = 0.1  # seconds
_SETTLING_LOCK_TIMEOUT = 1.0
_BATCH = 5000  # rows


@contextmanager
def open_store(workspace: Workspace, lock_timeout: float = LOCK_TIMEOUT) -> Iterator[Store]:
    with Store(workspace, lock_timeout) as store:
        if store.writable:
            store.set_lock_timeout(min(lock_timeout, _SETTLING_LOCK_TIMEOUT))
            try:
                finish_pending_work(store)
                if lock_timeout > HOOK_LOCK_TIMEOUT and marks.get(store, "may hold private text"):
                    with suppress(LockTimeout):  # beside a reader; the next command tries again
                        remove_private_text(store)
            except sqlite3.OperationalError as error:
                # A reader goes on beside another process's write, or on a full disk; the next one settles.
                if not database.is_unavailable(error):
                    raise
            store.set_lock_timeout(lock_timeout)
        yield store


def run_with_store_if_unlocked(workspace: Workspace, use: Callable[[Store], object] = lambda _: None) -> None:
    """Opens the store for a hook, without waiting for another process's lock."""
    if not workspace.captures:
        return
    try:
        with open_store(workspace, HOOK_LOCK_TIMEOUT) as store:
            use(store)
    except sqlite3.OperationalError as error:
        if not isinstance(database.as_expected_error(error), LockTimeout):
            raise


def finish_pending_work(store: Store) -> None:
    file_transaction.recover(store)
    outcomes.record_rules_first_seen(store)
    rule_versions.record_file_changes(store)
    if marks.get(store, "began", "never") > clock.today():
        marks.put(store, "began", clock.today())
    intake.store_spooled_files(store, os.path.join(store.workspace.private, "spool"), intake.store_entry)
    sandbox_queue.store_queued_submissions(store)
    catching_up.draft_from_corrections(store)


def remove_private_text(store: Store) -> None:
    """Erases the stored content of git-ignored files and files outside the project, from the database and backups."""
    from hardwon.store import backups, scrubbing

    scrub = partial(_scrub_private_text, store.workspace.root)
    with store.transaction():
        is_changed = scrub(store.db)
    if is_changed:
        for backup in backups.list_all(store.workspace):
            scrubbing.scrub_backup(backup, scrub)
        scrubbing.purge_deleted_text(store)
    marks.put(store, "may hold private text", False)


def _scrub_private_text(root: str, db: sqlite3.Connection) -> bool:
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
            old, new = ([_parse_row(names, row) for row in rows] for _ in range(2))
            private_files.remove_private_file_text([{kind: one} for one in new], root)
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


def _parse_row(names: tuple[str, ...], row: tuple[object, ...]) -> dict[str, object]:
    pairs = zip(names, row, strict=True)
    return {name: json.loads(str(value)) if name in ("changes", "details", "data") else value for name, value in pairs}
