"""Reads proposals."""

import json
import sqlite3

from hardwon.db.database import Store
from hardwon.model.amendment import Amendment
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule

_REACHABLE = 1000


def reserve(store: Store, number: int) -> None:
    """Keeps later proposals from getting this id, if it is near enough to be reached."""
    with store.transaction():
        last = store.db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'proposals'").fetchone()[0] or 0
        if last < number <= last + _REACHABLE:
            store.db.execute("DELETE FROM sqlite_sequence WHERE name = 'proposals'")
            store.db.execute("INSERT INTO sqlite_sequence VALUES ('proposals', ?)", (number,))


def get(store: Store, number: int) -> Proposal | None:
    row = store.db.execute("SELECT * FROM proposals WHERE id = ?", (min(number, 2**62),)).fetchone()
    return _proposal(row) if row else None


def by_key(store: Store, key: str) -> Proposal | None:
    row = store.db.execute("SELECT * FROM proposals WHERE key = ?", (key,)).fetchone()
    return _proposal(row) if row else None


def list_all(store: Store, status: str = "") -> list[Proposal]:
    rows = store.db.execute("SELECT * FROM proposals WHERE ? IN ('', status) ORDER BY id", (status,))
    return [_proposal(row) for row in rows]


def was_replaced(store: Store, number: int) -> bool:
    """Whether this id, which no proposal has, was once given out."""
    return bool(number and store.db.execute("SELECT 1 FROM proposals WHERE id > ? LIMIT 1", (number,)).fetchone())


def last_decided(store: Store, limit: int) -> list[Proposal]:
    sql = "SELECT * FROM proposals WHERE status IN ('accepted', 'rejected') ORDER BY decided_at DESC, id DESC LIMIT ?"
    return [_proposal(row) for row in store.db.execute(sql, (limit,))]


def count_pending(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM proposals WHERE status = 'pending'").fetchone()[0]
    return number


def _proposal(row: sqlite3.Row) -> Proposal:
    proposal = Proposal(**{**row, "rule": Rule(*json.loads(row["rule"])), "evidence": json.loads(row["evidence"])})
    proposal.amendment = Amendment(**json.loads(row["amendment"])) if row["amendment"] else None
    proposal.personal = bool(proposal.personal)
    return proposal


def has_pending(store: Store, origins: tuple[str, ...]) -> bool:
    sql = "SELECT 1 FROM proposals WHERE status = 'pending' AND origin IN (SELECT value FROM json_each(?))"
    return store.db.execute(sql, (json.dumps(origins),)).fetchone() is not None
