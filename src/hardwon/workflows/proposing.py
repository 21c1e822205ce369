"""`propose`: drafts are proven, and queued for a person's approval."""

import os

from hardwon.db import items, proposals, rule_changes
from hardwon.db.database import Store
from hardwon.distill.proposing import add_evidence
from hardwon.drafting.known import amendment_of
from hardwon.drafting.proof import Proof
from hardwon.model.errors import BadInput
from hardwon.model.proposal import Proposal
from hardwon.model.strings import checksum


def require_proven(proofs: list[Proof]) -> None:
    if problems := [problem for proof in proofs for problem in proof.problems]:
        raise BadInput("unproven", f"not proven: {'; '.join(problems)}")


def queue(store: Store, proof: Proof, origin: str, note: str = "") -> Proposal | None:
    """Queues a proven draft in place of the open proposals that it repeats, and settles its items.

    Returns None if a rule in force already says it all.
    """
    draft, personal = proof.draft, proof.draft.personal
    with store.transaction():
        for item in draft.items:
            items.settle(store, item)
        if draft.amends and not draft.changes:
            return None
        rule = rule_changes.without_secrets(draft.rule)
        if not draft.amends and "source" not in rule.fields:
            files = [item.file for item in draft.items if item.kind == "instruction" and not os.path.isabs(item.file)]
            rule = rule.with_fields(source=[*files, origin][0])
        key = f"{origin} {checksum(rule.slug, rule.title, rule.body, rule.fields, personal)}"
        target = f"rule:{draft.amends.slug}" if draft.amends else ""
        new = Proposal(rule, origin, key, [], target, note, amendment=amendment_of(draft), personal=personal)
        stored = [proposals.by_key(store, key), *(proposals.get(store, one.id) for one in proof.earlier)]
        earlier = list({one.id: one for one in stored if one and (one.key == key or one.is_open)}.values())
        if waiting := next((one for one in earlier if one.status == "pending" and _covers(one, new)), None):
            add_evidence(waiting, draft.all_evidence)
            proposals.put(store, waiting)
            return waiting
        add_evidence(new, [piece for one in earlier for piece in one.evidence])
        add_evidence(new, draft.all_evidence)
        new.target = new.target or next((one.target for one in earlier if one.target.startswith("lesson:")), "")
        proposals.replace(store, earlier, new)
        return new


def _covers(waiting: Proposal, new: Proposal) -> bool:
    """It has the same text, or it enforces what the new one only says."""
    enforces = new.rule.is_advice and not waiting.rule.is_advice and not new.amends
    return waiting.personal == new.personal and (waiting.key == new.key or enforces)
