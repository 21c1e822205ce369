"""`propose`: drafts are proven, and queued for a person's approval."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon.db import items, proposals, rule_changes
from hardwon.db.database import Store
from hardwon.guard import examples
from hardwon.inbox.drafting import sources
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof.known import amendment_of
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.inbox.queue import add_evidence
from hardwon.model.errors import BadInput
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.model.strings import checksum
from hardwon.rules import rulefile
from hardwon.rules.changes import Change
from hardwon.state import conversation
from hardwon.workflows import sandbox_queue

MAX_DRAFTS = 200
_QUICK_CALLS = 200  # a hook empties the outbox, and `review` will replay the rest


@dataclass
class Proposed:
    """`proposal` is None unless it was stored. `status` is "unproven", "proven", "known", "outbox" or "queued"."""

    name: str
    proof: Proof
    status: str
    proposal: Proposal | None = None

    def as_json(self) -> dict[str, Any]:
        facts = {"id": self.proposal and self.proposal.id, "file": self.name, "status": self.status}
        return facts | self.proof.with_draft() | {"items": [item.id for item in self.proof.draft.items]}


def propose(
    store: Store, files: Sequence[tuple[str, str]], amend: str = "", item_ids: Sequence[str] = (), dry_run: bool = False
) -> list[Proposed]:
    """`files` holds the name and the text of each. If one is unproven, none is queued."""
    latest = conversation.latest(store.workspace) or ""
    drafts = _drafts(store, files, amend, item_ids)
    proofs = prove(store, [sources.with_sources(store, draft, latest) for draft in drafts])
    found = [Proposed(name, proof, _status(proof)) for (name, _), proof in zip(files, proofs, strict=True)]
    if dry_run or not all(proof.ok for proof in proofs):
        return found
    if not store.writable:
        given = {"texts": [_text(draft) for draft in drafts], "amend": amend, "items": list(item_ids)}
        sandbox_queue.leave(store.workspace, "propose", [given | {"conversation": latest}])
        return [one if one.status == "known" else replace(one, status="outbox") for one in found]
    with store.transaction():
        for one in found:
            one.proposal = queue(store, one.proof, "agent")
            one.status = "queued" if one.proposal else "known"
    return found


def from_outbox(store: Store, texts: list[str], amend: str, item_ids: list[str], said_in: str) -> None:
    """Anything can write to the outbox, so the drafts are proven again. They may have lost examples to redaction."""
    waiting = {str(item.id) for item in items.list_pending(store)}
    kept = [name for name in item_ids if name.strip().lower().removeprefix("item:").removeprefix("#") in waiting]
    drafts = _drafts(store, [("outbox", text) for text in texts], amend, kept)
    drafts = [replace(sources.with_sources(store, draft, said_in), needs_examples=False) for draft in drafts]
    require_proven(proofs := prove(store, drafts, _QUICK_CALLS))
    for proof in proofs:
        queue(store, proof, "agent")


def as_json(found: list[Proposed], dry_run: bool) -> dict[str, Any]:
    data = {"proposals": [one.as_json() for one in found], "dry_run": dry_run}
    data["queued"] = any(one.status == "outbox" for one in found)  # in the outbox, as other commands mean it
    problems = [
        problem if problem.startswith(f"{one.name}:") else f"{one.name}: {problem}"
        for one in found
        for problem in one.proof.problems
    ]
    message = f"nothing was queued. Mend this, and propose again: {'; '.join(problems)}"
    return data | ({"ok": False, "reason": "unproven", "message": message} if problems else {})


def next_step(proposed: Proposed) -> str:
    """For whoever proposed it, which is mostly an agent."""
    if proposed.proposal:
        return (
            f"Queued as proposal {proposed.proposal.id}. It is not in force until the person approves it:"
            f" hardwon review --accept {proposed.proposal.id}"
        )
    if proposed.status == "outbox":
        return f"{sandbox_queue.WAITING} Then the person can approve it in a terminal: hardwon review"
    amended = proposed.proof.draft.amends
    return (
        f"rule:{amended.slug} already says this, so nothing was queued."
        if proposed.status == "known" and amended
        else ""
    )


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
        rule = _storable(draft)
        if not draft.amends and "source" not in rule.fields:
            files = [item.file for item in draft.items if item.kind == "instruction" and not os.path.isabs(item.file)]
            rule = rule.with_fields(source=[*files, origin][0])
        key = f"{origin} {checksum(rule.slug, rule.title, rule.body, rule.fields, personal)}"
        target = f"rule:{draft.amends.slug}" if draft.amends else ""
        new = Proposal(
            rule, origin, key, [], target, note, amendment=amendment_of(replace(draft, rule=rule)), personal=personal
        )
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


def _drafts(store: Store, files: Sequence[tuple[str, str]], amend: str, item_ids: Sequence[str]) -> list[Draft]:
    if len(files) > MAX_DRAFTS:
        raise BadInput("too_many", f"propose at most {MAX_DRAFTS} drafts at a time")
    answered = list({item.id: item for name in item_ids for item in [items.pending(store, name)]}.values())
    # Only a change to the rule that stopped a call can answer a complaint.
    slug = amend.strip().removeprefix("rule:") or next((item.rule for item in answered if item.kind == "complaint"), "")
    amended = store.rulebook.get(slug) or store.rulebook.get(slug.lower()) if slug else None
    if slug and amended is None:
        raise BadInput("not_found", f"rule:{slug} is not in force; `hardwon list` names the rules")
    if amended and len(files) > 1:
        raise BadInput("bad_arguments", "an amendment is one file")
    return [Draft.parse(text, name, answered, amended) for name, text in files]


def _status(proof: Proof) -> str:
    return "unproven" if not proof.ok else "known" if proof.draft.amends and not proof.draft.changes else "proven"


def _storable(draft: Draft) -> Rule:
    """Without secrets, and without the new examples that only held by a secret."""
    rule = rule_changes.without_secrets(draft.rule)
    old = rule_changes.without_secrets(draft.amends).examples if draft.amends else {}
    if rule.examples == draft.rule.examples:
        return rule
    untrue = [(side, one) for side, one in examples.failing(rule) if one not in old.get(side, [])]
    kept = {side: [one for one in cases if (side, one) not in untrue] for side, cases in rule.examples.items()}
    return rule.with_fields(examples={side: cases for side, cases in kept.items() if cases})


def _text(draft: Draft) -> str:
    """A file that gives the same draft, fit to be stored."""
    rule = _storable(draft)
    if draft.amends:
        change = Change.between(rule_changes.without_secrets(draft.amends), rule)
        rule = Rule(rule.slug, rule.title, change.body or "", change.fields)
    return rulefile.render(rule)


def _covers(waiting: Proposal, new: Proposal) -> bool:
    """It has the same text, or it enforces what the new one only says."""
    enforces = new.rule.is_advice and not waiting.rule.is_advice and not new.amends
    return waiting.personal == new.personal and (waiting.key == new.key or enforces)
