"""Caches the results of backtests and file scans. The cache is disposable: any fault only costs time."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any

from hardwon.base import __version__, clock, files, listing
from hardwon.store.database import Store

_SCHEMA = "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, at REAL NOT NULL, value TEXT NOT NULL)"
_KEPT_SECONDS = 30 * 24 * 3600
_code = cache(listing.source_checksum)


def get(store: Store, keys: list[str]) -> dict[str, Any]:
    found = {}
    with suppress(OSError, ValueError, sqlite3.Error), _open_cache(store) as db:
        sql = "SELECT key, value FROM results WHERE key IN (SELECT value FROM json_each(?))"
        found = {key: json.loads(value) for key, value in db.execute(sql, (json.dumps(keys),))}
    return found


def put(store: Store, results: Mapping[str, Any]) -> None:
    if not (results and store.writable):
        return
    with suppress(OSError, sqlite3.Error), _open_cache(store) as db, db:
        db.execute(_SCHEMA)
        db.execute("DELETE FROM results WHERE at < ?", (clock.now() - _KEPT_SECONDS,))
        rows = ((key, clock.now(), json.dumps(value)) for key, value in results.items())
        db.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)


@contextmanager
def _open_cache(store: Store) -> Iterator[sqlite3.Connection]:
    path = os.path.join(store.workspace.private_folder("cache"), "proofs.db")
    if os.path.islink(path):
        raise OSError("the cache is a link")
    try:
        with closing(sqlite3.connect(path, timeout=0.1)) as db:
            db.execute("PRAGMA synchronous = OFF")
            yield db
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            files.remove(path)
        raise


def cache_key(store: Store, kind: str, matching: object) -> str:
    """Returns a cache key that depends on a rule's matchers, but not on its wording or examples."""
    parts = [kind, __version__, _code(), store.workspace.root, store.config.wrappers, matching]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
