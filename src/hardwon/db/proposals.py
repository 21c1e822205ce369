"""Proposals in the database."""

import json
import sqlite3
from dataclasses import fields
from typing import Any

from hardwon.db import rule_changes
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.amendment import Amendment
from hardwon.model.proposal import Proposal
from hardwon.model.redaction import redact_all
from hardwon.model.rule import Rule

_REACHABLE = 1000
_COLUMNS = [one.name for one in fields(Proposal)]
_PUT = f"""INSERT INTO proposals ({", ".join(_COLUMNS)}) VALUES ({", ".join(":" + name for name in _COLUMNS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in _COLUMNS)}"""


def offer(store: Store, proposal: Proposal) -> bool:
    """Queues the proposal, unless one with its key was ever made."""
    with store.transaction():
        if by_key(store, proposal.key):
            return False
        put(store, proposal)
        return True


def put(store: Store, proposal: Proposal, by_person: bool = False) -> None:
    """An amendment whose rule is new or changed is compared with the rule in force, unless it comes with its own.

    A waiting proposal whose text changes gets a new id, so that a yes to the old text cannot put the new one in force.
    """
    rule = rule_changes.without_secrets(proposal.rule)
    stored = get(store, proposal.id) if proposal.id else None
    redrafted = stored is None or (stored.rule, stored.target) != (rule, proposal.target)
    has_own = proposal.amendment is not None and not (stored and stored.amendment == proposal.amendment)
    if proposal.amends and proposal.status == "pending" and redrafted and not has_own:
        base = store.rulebook.get(proposal.amends)
        proposal.amendment = Amendment.between(rule_changes.without_secrets(base), rule) if base else None
    old_id = (
        proposal.id if stored and redrafted and stored.status == proposal.status == "pending" and not by_person else 0
    )
    if old_id:
        store.db.execute("DELETE FROM proposals WHERE id = ?", (old_id,))
        proposal.id = 0
    proposal.created_at = proposal.created_at or clock.stamp()
    is_decided = proposal.status in ("accepted", "rejected")
    proposal.decided_at = (proposal.decided_at or clock.stamp()) if is_decided else ""
    row = vars(proposal) | {
        "id": proposal.id or None,
        "rule": json.dumps([rule.slug, rule.title, rule.body, rule.fields]),
        "evidence": json.dumps([_redacted(piece) for piece in proposal.evidence]),
        "amendment": None if proposal.amendment is None else json.dumps(vars(proposal.amendment)),
    }
    cursor = store.db.execute(_PUT, row)
    proposal.id = proposal.id or cursor.lastrowid or 0
    if old_id:
        store.db.execute("UPDATE items SET proposal = ? WHERE proposal = ?", (proposal.id, old_id))


def replace(store: Store, old: list[Proposal], new: Proposal) -> None:
    """`new` gets an id of its own."""
    store.db.executemany("DELETE FROM proposals WHERE id = ?", [(one.id,) for one in old])
    new.id = 0
    put(store, new)
    store.db.executemany("UPDATE items SET proposal = ? WHERE proposal = ?", [(new.id, one.id) for one in old])


def reserve(store: Store, number: int) -> None:
    """No later proposal gets this id, if it is near enough to be reached."""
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


def last_rejected(store: Store, limit: int) -> list[Proposal]:
    sql = "SELECT * FROM proposals WHERE status = 'rejected' ORDER BY decided_at DESC, id DESC LIMIT ?"
    return [_proposal(row) for row in store.db.execute(sql, (limit,))]


def count_pending(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM proposals WHERE status = 'pending'").fetchone()[0]
    return number


def _redacted(piece: dict[str, Any]) -> dict[str, Any]:
    """Ids can look like secrets, and stay as they are."""
    return {name: value if name in ("conversation", "error") else redact_all(value) for name, value in piece.items()}


def _proposal(row: sqlite3.Row) -> Proposal:
    proposal = Proposal(**{**row, "rule": Rule(*json.loads(row["rule"])), "evidence": json.loads(row["evidence"])})
    proposal.amendment = Amendment(**json.loads(row["amendment"])) if row["amendment"] else None
    proposal.personal = bool(proposal.personal)
    return proposal
