"""From corrections to proposals. The inbox stays short: it takes a stated rule, or one correction in two conversations.

A lone correction is kept as a "latent" proposal, which nobody sees until it is repeated.
"""

from hardwon.db import events, outcomes, proposals
from hardwon.db.database import Store
from hardwon.guard import examples
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.inbox.grammar import draft
from hardwon.model.event import Event
from hardwon.model.proposal import Proposal
from hardwon.model.rule import LIMITS, MATCHERS, Rule
from hardwon.model.strings import checksum
from hardwon.model.tool_call import ToolCall

MAX_EVIDENCE = 20


class Inbox:
    """Offers rules for review, and tells a repeat from something new. Use within one transaction."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.rules = Similarity((rule.slug, rule) for rule in store.rulebook.all())
        self._proposals = {one.id: one for one in proposals.list_all(store) if not one.target.startswith("rule:")}
        self._known = Similarity((one.id, one.rule) for one in self._proposals.values())

    def in_force(self, rule: Rule) -> Rule | None:
        """The rule that already says this, as it was proposed or as it was edited."""
        accepted = [one.rule.slug for one in self._like(rule) if one.status == "accepted"]
        return next(iter(self.store.rulebook.get_many([*self.rules.duplicates(rule), *accepted])), None)

    def offer(self, proposal: Proposal) -> Proposal:
        """Queues it, or adds its evidence to a like one, which it returns. What was rejected stays rejected."""
        known = next((one for one in self._like(proposal.rule) if one.status != "accepted"), None)
        if known is None:
            if proposals.offer(self.store, proposal):
                self._proposals[proposal.id] = proposal
                self._known.add(proposal.id, proposal.rule)
        elif known.status != "rejected":
            add_evidence(known, proposal.evidence)
            if proposal.status == "pending" and known.status == "latent":
                known.rule = proposal.rule  # a stated rule is better worded than a passing correction
            if proposal.status == "pending" or conversations(known) > 1:
                known.status = "pending"
            proposals.put(self.store, known)
        return known or proposal

    def _like(self, rule: Rule) -> list[Proposal]:
        return [self._proposals[number] for number in self._known.duplicates(rule)]


def conversations(proposal: Proposal) -> int:
    return len({piece["conversation"] for piece in proposal.evidence if piece.get("conversation")})


def add_evidence(proposal: Proposal, pieces: list[dict[str, object]]) -> None:
    evidence = [*proposal.evidence, *(piece for piece in pieces if piece not in proposal.evidence)]
    proposal.evidence = [*evidence[:1], *evidence[1:][1 - MAX_EVIDENCE :]]


def with_examples(rule: Rule, recent: list[ToolCall]) -> Rule:
    """Adds the call that prompted the rule, if it is short and fit to commit."""
    cases = [examples.from_action(action) for action in recent if action.command]
    fit = [case for case in cases if len(case) <= 120 and not any(mark in case for mark in ("\n", " /", "[REDACTED]"))]
    known = rule.examples.get("match", [])
    new = [case for case in fit if case not in known and not rule.requires and examples.fires(rule, case)][:1]
    if not new or examples.failing(added := rule.with_fields(examples={**rule.examples, "match": [*new, *known]})):
        return rule
    return added


def consider(
    inbox: Inbox, event: Event, drafted: Rule | None, recent: list[ToolCall], key: str
) -> tuple[Rule | None, Proposal | None]:
    """One statement of a correction. Returns the rule in force that it repeats, or the proposal that holds it."""
    store, stated = inbox.store, event.data.get("label") == "rule"
    drafted = drafted and with_examples(drafted, recent)
    evidence = [{"text": event.problem, "at": event.at, "conversation": event.conversation, "event": event.id}]
    rule = (inbox.in_force(drafted) if drafted else None) or store.rulebook.get(str(event.data.get("rule", "")))
    if rule and drafted and rule.slug in inbox.rules.conflicts(drafted):
        rule = None  # the person has changed their mind
    if rule is None:
        if drafted:
            drafted = drafted.with_fields(source="correction")
            status = "pending" if stated else "latent"
            return None, inbox.offer(Proposal(drafted, "correction", key, evidence, status=status))
    elif event.at < outcomes.born(store, rule):
        if rule.is_advice:  # an enforced rule's precedents are the calls themselves
            events.link(store, event, "precedent", f"rule:{rule.slug}")
    else:
        events.link(store, event, "validated", f"rule:{rule.slug}")
        if event.data.get("repeated") or not stated:
            events.link(store, event, "violation", f"rule:{rule.slug}")
        _propose_stronger(store, rule, drafted, evidence, recent, bool(event.data.get("repeated")))
    return rule, None


def _propose_stronger(
    store: Store,
    rule: Rule,
    drafted: Rule | None,
    evidence: list[dict[str, object]],
    recent: list[ToolCall],
    ignored: bool,
) -> None:
    stronger, note = None, ""
    if rule.is_advice:
        own = draft(rule.title, recent)
        matching = next((one for one in (drafted, own) if one and not one.is_advice), None)
        if matching:
            names = (*MATCHERS, *LIMITS, "enforce", "examples")
            stronger = rule.with_fields(**{name: matching.fields[name] for name in names if name in matching.fields})
            note = "it can be enforced"
        elif ignored and rule.load != "always":
            stronger, note = rule.with_fields(load="always"), "show it at the start of every conversation"
    elif rule.enforce != "deny" and (ignored or (drafted and drafted.enforce == "deny")):
        stronger, note = rule.with_fields(enforce="deny"), f"stop the call, in place of `{rule.enforce}`"
    if stronger is None:
        return
    key = f"ignored {rule.slug} {checksum(note)}"
    proposal = proposals.by_key(store, key) or Proposal(stronger, "ignored", key, target=f"rule:{rule.slug}")
    proposal.note = f"You had to say rule:{rule.slug} again: {note}."
    add_evidence(proposal, evidence)
    proposals.put(store, proposal)
