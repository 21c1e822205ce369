"""A time limit that stops work: between steps, inside a query, and while waiting for the write lock."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hardwon.db import database
from hardwon.db.database import Store
from hardwon.model.errors import Locked


@contextmanager
def limited(store: Store, seconds: float) -> Iterator[Callable[[], None]]:
    """Gives a function to call between steps. It, or whatever query is running, raises TimeoutError."""
    end = time.monotonic() + seconds

    def check() -> None:
        if (left := end - time.monotonic()) <= 0:
            raise TimeoutError
        store.wait_at_most(min(left, store.patience))

    store.db.set_progress_handler(lambda: time.monotonic() > end, 2000)
    try:
        yield check
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT or isinstance(database.explain(error), Locked):
            raise TimeoutError from error
        raise
    finally:
        store.db.set_progress_handler(None, 0)
        store.wait_at_most(store.patience)
