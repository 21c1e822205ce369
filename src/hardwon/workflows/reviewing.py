"""The inbox: what waits for a person, and their decisions."""

from dataclasses import dataclass
from typing import Any

from hardwon.curate import archiving
from hardwon.db import file_transaction, history, lessons, lookup, proposals, rule_changes
from hardwon.db.database import Store
from hardwon.db.file_transaction import FileTransaction
from hardwon.distill import prior_mistakes, proposing
from hardwon.drafting import rule_merge
from hardwon.drafting.similarity import Similarity
from hardwon.guard.backtest import Backtest, backtest
from hardwon.model.errors import BadInput
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line

_BROAD_CALLS, _BROAD_SHARE = 8, 0.1


@dataclass
class Review:
    """A proposal as a person sees it. `conflicts` holds the ids of rules and proposals that it contradicts."""

    proposal: Proposal
    backtest: Backtest
    conflicts: list[str]

    @property
    def too_broad(self) -> bool:
        return is_too_broad(self.backtest, self.proposal.evidence)

    def as_json(self) -> dict[str, Any]:
        proposal, rule = self.proposal, self.proposal.rule
        return {
            "id": proposal.id,
            "title": rule.title,
            "body": rule.body,
            "rule": rule.slug,
            "origin": proposal.origin,
            "note": proposal.note,
            "evidence": proposal.evidence,
            "draft": rule.fields,
            "backtest": self.backtest.as_json(),
            "too_broad": self.too_broad,
            "conflicts": self.conflicts,
        }


def waiting(store: Store) -> list[Proposal]:
    """The best supported first."""
    pending = proposals.list_all(store, "pending")
    return sorted(pending, key=lambda one: (-proposing.conversations(one), -len(one.evidence), one.rule.is_advice))


def reviews(store: Store, chosen: list[Proposal] | None = None, latest: int | None = None) -> list[Review]:
    """Of the `chosen` proposals, or of all that wait. `latest` limits the calls that are replayed."""
    pending = waiting(store)
    if not pending:
        return []
    known = Similarity([*_keyed(store.rulebook.all()), *((f"proposal:{one.id}", one.rule) for one in pending)])
    found = []
    for one in pending if chosen is None else chosen:
        conflicts = [key for key in known.conflicts(one.rule) if key not in (one.target, f"proposal:{one.id}")]
        found.append(Review(one, backtest(store, one.rule, latest), conflicts))
    if chosen is None:
        found.sort(key=lambda one: (-proposing.conversations(one.proposal), one.too_broad, -len(one.backtest.hits)))
    return found


def is_too_broad(tested: Backtest, evidence: list[dict[str, Any]]) -> bool:
    """Whether it matches much that ran with no objection after it in the same conversation."""
    objected = {piece["conversation"]: piece["at"] for piece in evidence if piece.get("conversation")}
    unopposed = sum(past.ran and past.at > objected.get(past.conversation, "") for past in tested.hits)
    return unopposed >= max(_BROAD_CALLS, _BROAD_SHARE * tested.actions)


def pending(store: Store, name: str | int) -> Proposal:
    number = str(name).strip().lower().removeprefix("proposal:").removeprefix("#")
    proposal = proposals.get(store, int(number)) if number.isdecimal() and len(number) < 18 else None
    if proposal is None or proposal.status == "latent":
        raise BadInput("not_found", f"there is no proposal {name}; `hardwon review` lists them")
    if proposal.status != "pending":
        raise BadInput("already_decided", f"proposal {proposal.id} was already {proposal.status}")
    return proposal


def accept(
    store: Store, name: str | int, edited: Rule | None = None, replace: bool = False, dry_run: bool = False
) -> tuple[Rule, str]:
    """Puts the proposal, or the person's edit of it, in force. Returns the rule and its path."""
    with file_transaction.transaction(store, dry_run) as changing:
        proposal = pending(store, name)
        rule = edited or proposal.rule
        kind, _, target = proposal.target.partition(":")
        lesson = lessons.get(store, target) if kind == "lesson" else None
        settle_conflicts(changing, rule, replace, target if kind == "rule" else "")
        if kind == "rule" and store.rulebook.get(target):
            rule = Rule(target, rule.title, rule.body, rule.fields)
            rule, path = rule_changes.rewrite(changing, rule, "amended", proposal.note or f"from {proposal.origin}")
        else:
            reason = f"from lesson:{target}" if lesson else f"proposal {proposal.id}, from {proposal.origin}"
            rule, path = rule_changes.create(changing, rule, "accepted", reason)
            prior_mistakes.record(store, rule, proposal.evidence)
        if lesson:
            lesson.status, lesson.rule = "promoted", rule.slug
            lessons.update(store, lesson)
            history.begin(store, lesson.target, "promoted", f"to rule:{rule.slug}")
        proposal.status = "accepted"
        proposal.rule = Rule(rule.slug, proposal.rule.title, proposal.rule.body, proposal.rule.fields)
        proposals.put(store, proposal)
    return rule, path


def reject(store: Store, name: str | int, dry_run: bool = False) -> Proposal:
    with store.transaction():
        proposal = pending(store, name)
        proposal.status = "rejected"
        if not dry_run:
            proposals.put(store, proposal)
    return proposal


def merge(store: Store, kept: str | int, other: str | int, edited: Rule | None = None) -> Proposal:
    """Folds one proposal's evidence, reasons and matchers into another's, whose draft may have been `edited`."""
    with store.transaction():
        first, second = pending(store, kept), pending(store, other)
        rule = edited or first.rule
        if first.id == second.id or rule_merge.are_opposed(rule, second.rule):
            raise BadInput("cannot_merge", "a proposal cannot be merged with itself or with its opposite")
        if obstacle := rule_merge.obstacle(rule, second.rule):
            raise BadInput("cannot_merge", f"these cannot be merged: {obstacle}")
        proposing.add_evidence(first, second.evidence)
        first.rule = rule_merge.joined(rule, second.rule)
        second.status = "rejected"
        proposals.put(store, first)
        proposals.put(store, second)
    return first


def conflicting(store: Store, rule: Rule) -> list[str]:
    """The slugs of the rules in force that say the opposite."""
    return Similarity((one.slug, one) for one in store.rulebook.all()).conflicts(rule)


def settle_conflicts(changing: FileTransaction, rule: Rule, replace: bool, own: str = "") -> None:
    """Two rules that contradict each other are never both put in force."""
    store = changing.store
    for other in store.rulebook.get_many([slug for slug in conflicting(store, rule) if slug != own]):
        if not replace:
            opposed = f"rule:{other.slug} ({one_line(other.title, 60)})"
            raise BadInput("conflict", f"this contradicts {opposed}; add --replace to archive that one")
        archiving.move(changing, lookup.find(store, other.slug, "rule"), True, f"replaced by: {rule.title}")


def _keyed(found: list[Rule]) -> list[tuple[str, Rule]]:
    return [(f"rule:{rule.slug}", rule) for rule in found]
