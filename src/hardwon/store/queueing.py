"""Writes proposals to the database. Only the inbox may import this, so that every proposal is proven first."""

import json
from dataclasses import fields
from typing import cast

from hardwon.base import clock
from hardwon.guard.secrets import redact_json
from hardwon.rules.rulefile import without_secrets
from hardwon.store.database import Store
from hardwon.store.items import Evidence
from hardwon.store.proposals import Amendment, Proposal, get

_COLUMNS = [one.name for one in fields(Proposal)]
_PUT = f"""INSERT INTO proposals ({", ".join(_COLUMNS)}) VALUES ({", ".join(":" + name for name in _COLUMNS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in _COLUMNS)}"""


def put(store: Store, proposal: Proposal) -> None:
    """Stores a proposal. For an amendment, it also stores the difference from the rule in force.

    A pending proposal whose text changes gets a new id, so that approving the old text cannot put the new one in force.
    """
    rule = without_secrets(proposal.rule)
    stored = get(store, proposal.id) if proposal.id else None
    redrafted = stored is None or (stored.rule, stored.target) != (rule, proposal.target)
    has_own = proposal.amendment is not None and not (stored and stored.amendment == proposal.amendment)
    if proposal.amends and proposal.status == "pending" and redrafted and not has_own:
        base = store.rulebook.get(proposal.amends)
        proposal.amendment = Amendment.between(without_secrets(base), rule) if base else None
    old_id = proposal.id if stored and redrafted and stored.status == proposal.status == "pending" else 0
    if old_id:
        store.db.execute("DELETE FROM proposals WHERE id = ?", (old_id,))
        proposal.id = 0
    proposal.created_at = proposal.created_at or clock.iso_timestamp()
    is_decided = proposal.status in ("accepted", "rejected")
    proposal.decided_at = (proposal.decided_at or clock.iso_timestamp()) if is_decided else ""
    row = vars(proposal) | {
        "id": proposal.id or None,
        "rule": json.dumps([rule.slug, rule.title, rule.body, rule.fields]),
        "evidence": json.dumps([_redact_evidence(piece) for piece in proposal.evidence]),
        "amendment": None if proposal.amendment is None else json.dumps(vars(proposal.amendment)),
    }
    cursor = store.db.execute(_PUT, row)
    proposal.id = proposal.id or cursor.lastrowid or 0
    if old_id:
        store.db.execute("UPDATE items SET proposal = ? WHERE proposal = ?", (proposal.id, old_id))


def replace(store: Store, old: list[Proposal], new: Proposal) -> None:
    """Deletes the old proposals and stores a new one, with a new id, relinking their items to it."""
    store.db.executemany("DELETE FROM proposals WHERE id = ?", [(one.id,) for one in old])
    new.id = 0
    put(store, new)
    store.db.executemany("UPDATE items SET proposal = ? WHERE proposal = ?", [(new.id, one.id) for one in old])


def delete(store: Store, proposal: Proposal) -> None:
    store.db.execute("DELETE FROM proposals WHERE id = ?", (proposal.id,))
    store.db.execute("UPDATE items SET proposal = 0 WHERE proposal = ?", (proposal.id,))


def _redact_evidence(piece: Evidence) -> Evidence:
    """Redacts a piece of evidence, except its ids, which can look like secrets."""
    ids = ("conversation", "error", "url")
    return cast(Evidence, {name: value if name in ids else redact_json(value) for name, value in piece.items()})
