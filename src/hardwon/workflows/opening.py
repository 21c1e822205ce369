"""Opens a workspace for a command, a server or a hook, after finishing any interrupted or spooled work."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hardwon.db import database, file_transaction, intake, marks, outcomes, rule_versions
from hardwon.db.database import PATIENCE, Store
from hardwon.disk.workspace import Workspace
from hardwon.inbox import catching_up
from hardwon.model import clock
from hardwon.model.errors import Locked
from hardwon.workflows import sandbox_queue

HOOK_PATIENCE = 0.1  # seconds
_SETTLING_PATIENCE = 1.0


@contextmanager
def opened(workspace: Workspace, patience: float = PATIENCE) -> Iterator[Store]:
    with Store(workspace, patience) as store:
        if store.writable:
            store.wait_at_most(min(patience, _SETTLING_PATIENCE))
            try:
                catch_up(store)
                if patience > HOOK_PATIENCE and marks.get(store, "may hold private text"):
                    from hardwon.workflows import upgrading

                    with suppress(Locked):  # beside a reader; the next command tries again
                        upgrading.remove_private_text(store)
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
