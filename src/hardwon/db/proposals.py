"""Proposals in the database."""

import json
import sqlite3

from hardwon.db import rule_changes
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.proposal import Proposal
from hardwon.model.redaction import redact_all
from hardwon.model.rule import Rule

_PUT = """INSERT INTO proposals VALUES (:id, :key, :origin, :rule, :evidence, :target, :note, :status, :created_at)
    ON CONFLICT (id) DO UPDATE SET
        rule = :rule, evidence = :evidence, target = :target, note = :note, status = :status"""


def offer(store: Store, proposal: Proposal) -> bool:
    """Queues the proposal, unless one with its key was ever made."""
    with store.transaction():
        if by_key(store, proposal.key):
            return False
        put(store, proposal)
        return True


def put(store: Store, proposal: Proposal) -> None:
    rule = rule_changes.without_secrets(proposal.rule)
    proposal.created_at = proposal.created_at or clock.stamp()
    row = vars(proposal) | {"id": proposal.id or None, "evidence": json.dumps(redact_all(proposal.evidence))}
    cursor = store.db.execute(_PUT, row | {"rule": json.dumps([rule.slug, rule.title, rule.body, rule.fields])})
    proposal.id = proposal.id or cursor.lastrowid or 0


def get(store: Store, number: int) -> Proposal | None:
    row = store.db.execute("SELECT * FROM proposals WHERE id = ?", (min(number, 2**62),)).fetchone()
    return _proposal(row) if row else None


def by_key(store: Store, key: str) -> Proposal | None:
    row = store.db.execute("SELECT * FROM proposals WHERE key = ?", (key,)).fetchone()
    return _proposal(row) if row else None


def list_all(store: Store, status: str = "") -> list[Proposal]:
    rows = store.db.execute("SELECT * FROM proposals WHERE ? IN ('', status) ORDER BY id", (status,))
    return [_proposal(row) for row in rows]


def count_pending(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM proposals WHERE status = 'pending'").fetchone()[0]
    return number


def _proposal(row: sqlite3.Row) -> Proposal:
    return Proposal(**{**row, "rule": Rule(*json.loads(row["rule"])), "evidence": json.loads(row["evidence"])})
