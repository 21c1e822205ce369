"""Lists the proposals that wait for a person, and applies their decisions."""

import os
from dataclasses import dataclass
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line, plural
from hardwon.guard import matchers
from hardwon.inbox import decisions
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.inbox.proof import backtests, soundness
from hardwon.inbox.proof.backtests import Backtest
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.rules import changes
from hardwon.rules.changes import Change
from hardwon.store import (
    archiving,
    file_transaction,
    history,
    items,
    lessons,
    lookup,
    proposals,
    queueing,
    rule_changes,
)
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction
from hardwon.store.items import count_conversations, count_pull_requests
from hardwon.store.proposals import Proposal


@dataclass
class ProposalWithProof:
    """A proposal together with its proof, ready to show to a person."""

    proposal: Proposal
    proof: Proof

    @property
    def rule(self) -> Rule:
        """Returns the rule that accepting would give: for an amendment, the current rule with the change made."""
        return self.proof.draft.rule

    @property
    def backtest(self) -> Backtest:
        return self.proof.backtest

    @property
    def conflicts(self) -> list[str]:
        return self.proof.conflicts

    @property
    def too_broad(self) -> bool:
        return self.proof.too_broad

    @property
    def is_disputed(self) -> bool:
        return self.proof.verdict == "disputed"

    @property
    def level(self) -> str:
        if self.proof.draft.retires:
            return "retire"
        return "advice" if self.rule.is_advice else self.rule.enforce

    @property
    def effect_in_words(self) -> str:
        """Describes in words what the proposed rule stops, or what the proposed amendment changes."""
        if self.proposal.origin in ("stale", "retirement"):
            return "; ".join(piece["text"] for piece in self.proposal.evidence)
        if self.proof.draft.amends:
            return "changes: " + "; ".join(changes.describe_differences(self.proof.draft.changes))
        return "; or ".join(map(matchers.describe, self.rule.entries))

    @property
    def evidence(self) -> str:
        """Summarises the proposal's evidence in a few words, such as "3 conversations"."""
        pieces = self.proposal.evidence
        if pulls := count_pull_requests(pieces):
            return plural(pulls, "pull request")
        if conversations := count_conversations(pieces):
            return plural(conversations, "conversation")
        if self.proposal.origin in ("stale", "retirement"):
            return "stale rule"
        return str(next((one["source"] for one in pieces if one.get("source")), self.proposal.origin))

    def as_json(self) -> dict[str, Any]:
        proposal = self.proposal
        facts = {"id": proposal.id, "origin": proposal.origin, "note": proposal.note, "evidence": proposal.evidence}
        return facts | self.proof.as_json_with_draft()


def waiting_proposals(store: Store) -> list[Proposal]:
    """Returns the proposals that wait for review, the best supported first."""
    pending = proposals.list_all(store, "pending")
    return sorted(pending, key=lambda one: (-count_conversations(one.evidence), -len(one.evidence), one.rule.is_advice))


def prove_for_review(
    store: Store, chosen: list[Proposal] | None = None, latest: int | None = None
) -> list[ProposalWithProof]:
    """Proves the `chosen` proposals, or all pending ones, for review. `latest` limits the proof, as in `prove`."""
    listed = waiting_proposals(store) if chosen is None else chosen
    proofs = prove(store, [draft_of(store, one) for one in listed], latest) if listed else []
    found = [ProposalWithProof(*pair) for pair in zip(listed, proofs, strict=True)]
    if chosen is None:
        found.sort(key=lambda one: (-count_conversations(one.proposal.evidence), one.too_broad, -one.backtest.matched))
    return found


def sort_disputed_last(found: list[ProposalWithProof]) -> list[ProposalWithProof]:
    return sorted(found, key=lambda one: one.is_disputed)


def proposals_with_backtests(store: Store, latest: int | None) -> list[tuple[Proposal, Backtest]]:
    """Returns the waiting proposals with only their backtests, the best supported first."""
    listed = waiting_proposals(store)
    tested = backtests.backtest_on_calls(store, [draft_of(store, one).rule for one in listed], latest)
    return sorted(
        zip(listed, tested, strict=True), key=lambda one: (-count_conversations(one[0].evidence), -one[1].matched)
    )


def review_edited_proposal(
    store: Store, proposal: Proposal, edited: Rule | None, latest: int | None = None
) -> ProposalWithProof:
    """Proves an edited proposal. `edited` is the person's version of `ProposalWithProof.rule`."""
    return ProposalWithProof(proposal, prove(store, [draft_of(store, proposal, edited)], latest)[0])


def draft_of(store: Store, proposal: Proposal, edited: Rule | None = None) -> Draft:
    return Draft.from_proposal(proposal, store.rulebook.get(proposal.amends) if proposal.amends else None, edited)


def pending_proposal(store: Store, name: str | int) -> Proposal:
    proposal = _find_proposal(store, name)
    if proposal.status != "pending":
        raise BadInput("already_decided", f"proposal {proposal.id} was already {proposal.status}")
    return proposal


def accept(
    store: Store, name: str | int, edited: Rule | None = None, replace: bool = False, dry_run: bool = False
) -> tuple[Rule, str]:
    """Puts the proposal, or the person's edit of it, in force. Returns the rule and its path."""
    with file_transaction.transaction(store, dry_run) as changing:
        proposal = pending_proposal(store, name)
        draft = draft_of(store, proposal, edited)
        if problems := soundness.find_draft_problems(draft, store.config.wrappers):
            raise BadInput("unproven", f"proposal {proposal.id} is not proven: {'; '.join(problems)}")
        rule = draft.rule
        kind, _, target = proposal.target.partition(":")
        lesson = lessons.get(store, target) if kind == "lesson" else None
        replaced = [] if draft.retires else resolve_conflicts(changing, rule, replace, proposal.amends)
        done_by: dict[str, Any] = {"proposal": proposal.id, "replaced": replaced}
        if draft.retires:
            item = lookup.find(store, rule.slug, "rule")
            path = os.path.join(
                store.workspace.root, archiving.archive_or_restore(changing, item, True, proposal.note).dest_path or ""
            )
        elif draft.amends:
            reason = proposal.note or f"proposal {proposal.id}, from {proposal.origin}"
            done = rule_changes.amend(changing, target, Change.between(draft.amends, rule), reason, "", **done_by)
            rule, path = done.rule, done.file.path
        else:
            reason = f"from lesson:{target}" if lesson else f"proposal {proposal.id}, from {proposal.origin}"
            rule, path = rule_changes.create(changing, rule, "accepted", reason, personal=proposal.personal, **done_by)
            backtests.record_baseline_breaches(store, rule, proposal.evidence)
        if lesson:
            lesson.status, lesson.rule = "promoted", rule.slug
            lessons.update(store, lesson)
            history.start_new_entry(store, lesson.target, "promoted", f"to rule:{rule.slug}")
        mark_accepted(store, proposal, rule)
    if not dry_run:
        decisions.add_decisions(
            store.workspace, decisions.decisions_for_proposal(store.workspace, proposal, is_accepted=True)
        )
        if rule.quote:
            items.close_item_for_instruction(store, rule.quote)
    return rule, path


def mark_accepted(store: Store, proposal: Proposal, rule: Rule, keep_level: bool = False) -> None:
    """Marks a proposal as accepted, because this rule is now in force.

    With `keep_level`, if the rule only warns and the proposal asked for more, it stays pending as an amendment.
    """
    asked = proposal.rule
    if keep_level and not asked.is_advice and asked.enforce != rule.enforce == "warn":
        proposal.target, proposal.note = f"rule:{rule.slug}", f"Change rule:{rule.slug} to `{asked.enforce}`."
    else:
        proposal.status = "accepted"
    proposal.rule = Rule(rule.slug, asked.title, asked.body, asked.fields)
    queueing.put(store, proposal)


def reject(store: Store, name: str | int, dry_run: bool = False) -> Proposal:
    with store.transaction():
        proposal = pending_proposal(store, name)
        proposal.status = "rejected"
        if not dry_run:
            queueing.put(store, proposal)
            decisions.add_decisions(
                store.workspace, decisions.decisions_for_proposal(store.workspace, proposal, is_accepted=False)
            )
    return proposal


def undo_decision(store: Store, name: str | int, dry_run: bool = False) -> Proposal:
    """Puts a decided proposal back in the inbox. What accepting it did to the rules is reversed."""
    with file_transaction.transaction(store, dry_run) as changing:
        proposal = _find_proposal(store, name)
        if proposal.status == "pending":
            raise BadInput("not_rejected", f"proposal {proposal.id} was not decided; it still waits")
        shared = decisions.decisions_for_proposal(store.workspace, proposal, proposal.status == "accepted")
        if proposal.status == "accepted" and proposal.origin == "retirement":
            item = lookup.find(store, proposal.amends, "rule", prefer_archived=True)
            archiving.archive_or_restore(changing, item, False, f"accepting proposal {proposal.id} was undone")
        elif proposal.status == "accepted":
            _reverse_acceptance(changing, proposal)
        proposal.status = "pending"
        queueing.put(store, proposal)
        decisions.remove_decisions(store.workspace, [] if dry_run else shared)
    return proposal


def _reverse_acceptance(changing: FileTransaction, proposal: Proposal) -> None:
    store, slug = changing.store, proposal.amends or proposal.rule.slug
    reason, rule = f"accepting proposal {proposal.id} was undone", store.rulebook.get(slug)
    entries = [one for one in history.entries(store, f"rule:{slug}") if one["data"].get("proposal") == proposal.id]
    if rule and entries and not proposal.amends:
        if withdrawn := rule_changes.remove_if_unchanged(changing, slug, entries[-1], reason):
            proposal.rule = Change({"created": None}).applied_to(withdrawn)  # with any edit that was made to accept it
        is_reversed = withdrawn is not None
    elif rule and entries:
        is_reversed = _reverse_amendment(changing, rule, entries[-1]["data"]["changes"], reason)
    else:
        is_reversed = False
    if not is_reversed:
        how = f"`hardwon history {slug}` shows how, and `hardwon archive {slug}` retires it"
        raise BadInput("already_decided", f"rule:{slug} has changed since proposal {proposal.id} was accepted; {how}")
    for other in entries[-1]["data"].get("replaced", ()):
        archiving.archive_or_restore(changing, lookup.find(store, other, "rule", prefer_archived=True), False, reason)
    if proposal.target.startswith("lesson:") and (lesson := lessons.get(store, proposal.target.partition(":")[2])):
        lesson.status, lesson.rule = "active", ""
        lessons.update(store, lesson)


def _reverse_amendment(changing: FileTransaction, rule: Rule, changed: dict[str, Any], reason: str) -> bool:
    """Reverses an amendment, unless one of its fields was changed again."""
    now = rule.fields | {"title": rule.title, "body": rule.body}
    if any(now.get(name) != pair["to"] for name, pair in changed.items()):
        return False
    before = {name: pair["from"] for name, pair in changed.items()}
    title, body = before.pop("title", None), before.pop("body", None)
    rule_changes.amend(changing, rule.slug, Change(before, title, body), reason)
    return True


def conflicting_rules(store: Store, rule: Rule) -> list[str]:
    """Returns the slugs of the rules in force that say the opposite."""
    return SimilarityIndex((one.slug, one) for one in store.rulebook.all()).conflicts(rule)


def resolve_conflicts(changing: FileTransaction, rule: Rule, replace: bool, own: str = "") -> list[str]:
    """Archives the rules that a new one contradicts, or refuses.

    Two rules that contradict each other are never both put in force. Returns the slugs of those archived.
    """
    store = changing.store
    slugs = [slug for slug in conflicting_rules(store, rule) if slug != own]
    for other in store.rulebook.get_many(slugs):
        if not replace:
            opposed = f"rule:{other.slug} ({one_line(other.title, 60)})"
            raise BadInput("conflict", f"this contradicts {opposed}; add --replace to archive that one")
        archiving.archive_or_restore(
            changing, lookup.find(store, other.slug, "rule"), True, f"replaced by: {rule.title}"
        )
    return slugs


def _parse_id(name: str | int) -> int:
    """Parses a proposal's id. Returns 0 if the text is not one."""
    text = str(name).strip().lower().removeprefix("proposal:").removeprefix("#")
    return int(text) if text.isdecimal() and len(text) < 18 else 0


def _find_proposal(store: Store, name: str | int) -> Proposal:
    number = _parse_id(name)
    proposal = proposals.get(store, number)
    if proposal is None and proposals.was_replaced(store, number):
        raise BadInput(
            "not_found", f"proposal {number} is gone; a later draft may have replaced it: see `hardwon review`"
        )
    if proposal is None or proposal.status == "latent":
        raise BadInput("not_found", f"there is no proposal {name}; `hardwon review` lists them")
    return proposal
