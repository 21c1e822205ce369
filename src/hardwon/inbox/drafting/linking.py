"""Finds what the person said that led to a draft, when the agent names no item."""

from dataclasses import replace

from hardwon.db import items, proposals
from hardwon.db.database import Store
from hardwon.guard import examples
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof.item_calls import outcomes
from hardwon.model.item import Item
from hardwon.model.rule import Rule
from hardwon.text.terms import terms

_NEWEST = 5  # items of the conversation that are looked at


def with_sources(store: Store, draft: Draft, conversation: str) -> Draft:
    """Adds the conversation's newest item that the draft answers, and what the grammar proposed for the same calls."""
    if draft.problems or not conversation:
        return draft
    if not (draft.items or draft.because):
        said = [item for item in items.list_pending(store) if item.conversation == conversation][:_NEWEST]
        draft = replace(draft, items=[item for item in said if _answers(store, draft, item)][:1])
    if draft.amends:
        return draft
    superseded = [
        one
        for status in ("pending", "latent")
        for one in proposals.list_all(store, status)
        if one.origin == "correction"
        and any(piece.get("conversation") == conversation for piece in one.evidence)
        and (_stops_examples_of(one.rule, draft.rule) or _stops_examples_of(draft.rule, one.rule))
    ]
    return replace(draft, supersedes=superseded)


def _answers(store: Store, draft: Draft, item: Item) -> bool:
    if item.kind == "complaint":
        return draft.amends is not None and draft.amends.slug == item.rule
    if item.calls and not draft.rule.is_advice:
        return bool(outcomes(store, item, [draft.rule])[1])
    said, title = set(terms(item.text)), set(terms(draft.rule.title))
    return len(said & title) > min(len(said), len(title)) / 2


def _stops_examples_of(rule: Rule, other: Rule) -> bool:
    cases = other.examples.get("match", [])
    return bool(cases) and all(examples.entries_matching(rule, case) for case in cases)
