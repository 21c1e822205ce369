"""Compares a draft with the rules in force and earlier proposals, and merges two rules that agree."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.rule import ENFORCEMENTS, MATCHERS, SHORT_FORM, Rule, ordered_union
from hardwon.base.workspace import personal_rules_folder
from hardwon.guard import examples
from hardwon.guard.evaluation import evaluate
from hardwon.guard.judging import candidate_rules
from hardwon.inbox.drafting import similarity
from hardwon.inbox.drafting.draft import MATCHER_FIELDS, Draft, carry_over_valid_examples, matcher_fields_of
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.inbox.grammar import parse_title
from hardwon.rules.rulefile import without_secrets
from hardwon.store import history, proof_cache, proposals, rule_changes
from hardwon.store.database import Store
from hardwon.store.proof_cache import cache_key
from hardwon.store.proposals import Amendment, Proposal


class KnownRules:
    """Compares drafts with the existing rules and proposals, which it reads only once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def as_amendment(self, draft: Draft) -> Draft:
        """Turns a draft that duplicates an existing rule into an amendment, which never weakens that rule."""
        slugs = [
            key.removeprefix("rule:")
            for key in self._index_of_rules_and_proposals.duplicates(draft.rule)
            if key.startswith("rule:")
        ]
        new, chosen = draft.rule, {name: value for name, value in draft.chosen.items() if name not in MATCHERS}
        for old in self._store.rulebook.get_many(slugs):
            if draft.personal and not rule_changes.path_of(self._store, old.slug).startswith(personal_rules_folder()):
                continue
            if "unless" in chosen and old.command and old.command == new.command:
                # An exception that the person adds does not make it another rule.
                exempt = list(dict.fromkeys([*old.unless, *new.unless]))
                merged = extend_rule(old.with_fields(unless=exempt), new.with_fields(unless=exempt))
                chosen["unless"] = exempt
            else:
                merged = extend_rule(old, new)
            if merged is not None:
                if merged.enforce != old.enforce and not old.is_advice and self._level_was_lowered(old):
                    chosen = {"enforce": old.enforce} | chosen
                for name in ("scope", "triggers") if draft.by_model else ():
                    if both := list(dict.fromkeys([*getattr(merged, name), *getattr(new, name)])):
                        chosen[name] = both
                if new.quote and not old.quote:
                    chosen |= {"source": new.source, "quote": new.quote}
                return replace(draft, rule=merged.with_fields(**chosen), amends=old)
        return draft

    def _level_was_lowered(self, rule: Rule) -> bool:
        """Returns whether the last change of a rule's level made it weaker."""
        changes = (
            one["data"].get("changes", {}).get("enforce") for one in history.entries(self._store, f"rule:{rule.slug}")
        )
        levels = [one["from"] for one in changes if one][-1:]
        return any(level in ENFORCEMENTS[: ENFORCEMENTS.index(rule.enforce)] for level in levels)

    def duplicate_in_force(self, rule: Rule) -> Rule | None:
        """Returns the rule in force that duplicates this one, even if it was edited when accepted, or None."""
        slugs = [
            key.removeprefix("rule:")
            for key in self._index_of_rules_and_proposals.duplicates(rule)
            if key.startswith("rule:")
        ]
        accepted = [one.rule.slug for one in self.similar_proposals(rule) if one.status == "accepted"]
        return next(iter(self._store.rulebook.get_many([*slugs, *accepted])), None)

    def contradicts(self, rule: Rule, slug: str) -> bool:
        return f"rule:{slug}" in self._index_of_rules_and_proposals.conflicts(rule)

    def similar_proposals(self, rule: Rule) -> list[Proposal]:
        """Returns the earlier proposals that duplicate this rule, whether pending, accepted or rejected."""
        return [
            self._proposals_by_id[number]
            for number in self._proposal_index.duplicates(rule)
            if number in self._proposals_by_id
        ]

    def add_proposal(self, proposal: Proposal, replaced: Iterable[Proposal] = ()) -> None:
        """Adds a proposal that was just stored to the index."""
        for old in replaced:
            self._proposals_by_id.pop(old.id, None)
        if not proposal.amends:
            self._proposal_index.add(proposal.id, proposal.rule)
        self._proposals_by_id[proposal.id] = proposal

    def rules_covering(self, draft: Draft) -> list[str]:
        """Returns the slugs of the other rules that already stop every `match` example of a draft."""
        found: list[set[str]] = []
        for example in draft.rule.examples.get("match", []):
            call = examples.call_from_example(example, wrappers=self._store.config.wrappers)
            verdict = evaluate(candidate_rules(self._store.rulebook, call), call)
            # Nothing has run before an example, so a rule that requires something would seem to stop them all.
            sure = [one for one in verdict.matches if "requires" not in one.rule.entries[one.entry].fields]
            found.append({match.rule.slug for match in sure if match.enforce in ("deny", "ask")})
        return sorted(set.intersection(*found)) if found and not draft.amends else []

    def conflicts(self, drafts: list[Draft]) -> list[list[str]]:
        """Returns, for each draft, the ids of the rules and pending proposals that it contradicts.

        This is slow, so for queued drafts the result is cached until a rule or a proposal changes.
        """
        if not drafts or not all(draft.proposal for draft in drafts):
            return list(map(self._conflicts_of_draft, drafts))
        named = [(f"rule:{rule.slug}", rule) for rule in self._store.rulebook.all()]
        named += [(f"proposal:{one.id}{one.target}", one.rule) for one in proposals.list_all(self._store, "pending")]
        named += [(f"draft:{draft.proposal and draft.proposal.id}", draft.rule) for draft in drafts]
        key = cache_key(self._store, "conflicts", [(name, one.title, one.body, one.fields) for name, one in named])
        found: list[list[str]] | None = proof_cache.get(self._store, [key]).get(key)
        if found is None:
            proof_cache.put(self._store, {key: (found := list(map(self._conflicts_of_draft, drafts)))})
        return found

    def _conflicts_of_draft(self, draft: Draft) -> list[str]:
        own = (f"rule:{draft.amends.slug}" if draft.amends else "", f"proposal:{draft.proposal and draft.proposal.id}")
        # An edit that keeps the title brings no new contradiction of titles, and comparing them all is slow.
        by_title = bool(draft.proposal) or draft.amends is None or draft.amends.title != draft.rule.title
        return [key for key in self._index_of_rules_and_proposals.conflicts(draft.rule, by_title) if key not in own]

    def proposals_repeated_by(self, draft: Draft) -> list[Proposal]:
        """Returns the earlier proposals that a draft repeats and that were not accepted."""
        if draft.amends is None:
            named = [self._proposals_by_id.get(item.proposal) for item in draft.items]
            alike = self.similar_proposals(draft.rule)
            # One item can hold several rules, so its own proposal counts only while it enforces none of them.
            found = alike + [one for one in named if one and one not in alike and one.rule.is_advice]
            return [one for one in found if one.status != "accepted"]
        change = amendment_made_by(draft)
        return [
            one
            for one in self._proposals_by_id.values()
            if one.status != "accepted"
            and one.amends == draft.amends.slug
            and one.amendment
            and _repeats_proposal(change, one)
        ]

    @cached_property
    def _index_of_rules_and_proposals(self) -> SimilarityIndex[str]:
        known = SimilarityIndex((f"rule:{rule.slug}", rule) for rule in self._store.rulebook.all())
        for one in proposals.list_all(self._store, "pending"):
            if not one.amends:
                known.add(f"proposal:{one.id}", one.rule)
        return known

    @cached_property
    def _proposals_by_id(self) -> dict[int, Proposal]:
        return {one.id: one for one in proposals.list_all(self._store)}

    @cached_property
    def _proposal_index(self) -> SimilarityIndex[int]:
        return SimilarityIndex((one.id, one.rule) for one in self._proposals_by_id.values() if not one.amends)


def amendment_made_by(draft: Draft) -> Amendment | None:
    clean = without_secrets
    return Amendment.between(clean(draft.amends), clean(draft.rule)) if draft.amends else None


def extend_rule(old: Rule, new: Rule) -> Rule | None:
    """Returns the old rule extended to also cover the new one, or None if one rule cannot express both."""
    rule = Rule(old.slug, old.title, _merge_bodies(old, new), old.fields)
    if new.is_advice:
        return rule
    level = new.enforce if old.is_advice else min(old.enforce, new.enforce, key=ENFORCEMENTS.index)
    rule = rule if level == old.enforce else rule.with_fields(enforce=level)
    if matcher_fields_of(old) == matcher_fields_of(new):
        return rule
    if old.is_advice:
        others = {name: value for name, value in rule.fields.items() if name not in MATCHER_FIELDS}
        taken = Rule(old.slug, old.title, rule.body, others | matcher_fields_of(new) | {"examples": new.examples})
        return carry_over_valid_examples(old, taken)
    if new.examples.get("match") and not examples.failing_examples(old.with_fields(examples=new.examples)):
        return rule  # the old matchers already do all that the new ones are shown to do
    if matcher_fields_of(old.with_fields(unless=[])) == matcher_fields_of(new.with_fields(unless=[])):
        return rule  # only the exceptions differ, and the rule's own stand
    joined = merged_rule(rule, new)
    if examples.failing_examples(joined.with_fields(examples=new.examples)):
        return None
    return Rule(old.slug, old.title, rule.body, joined.fields)


def _merge_bodies(old: Rule, new: Rule) -> str:
    """Returns the old rule's body, followed by the new rule's title and body where they add something."""
    has = parse_title(old.title).terms | parse_title(old.body).terms
    added = [text for text in (new.title, new.body) if parse_title(text).terms - has]
    return "\n\n".join(filter(None, [old.body, *added]))


def _repeats_proposal(change: Amendment | None, proposal: Proposal) -> bool:
    """Returns whether an amendment repeats an earlier proposal.

    A rejected one counts only if it made the very same change. A waiting one by a model counts if it changes the same
    fields.
    """
    ours, theirs = (
        {name: value for name, value in (one.after if one else {}).items() if name != "examples"}
        for one in (change, proposal.amendment)
    )
    if proposal.status == "pending" and proposal.origin in ("agent", "model"):
        return ours.keys() == theirs.keys()
    return ours == theirs


def rules_conflict(first: Rule, second: Rule) -> bool:
    return similarity.titles_conflict(first.title, second.title) or bool(
        SimilarityIndex([(0, first)]).conflicts(second)
    )


def merged_rule(kept: Rule, other: Rule) -> Rule:
    """Merges two rules into one that stops everything that either does, at the stronger of their levels."""
    fields: dict[str, Any] = other.fields | kept.fields
    if not (kept.is_advice and other.is_advice):
        fields = {name: value for name, value in fields.items() if name not in SHORT_FORM} | _merged_matchers(
            kept, other
        )
    for name in ("tags", "triggers", "scope"):
        fields[name] = ordered_union(getattr(kept, name), getattr(other, name))
    fields["agents"] = ordered_union(kept.agents, other.agents) if kept.agents and other.agents else []
    fields["type"] = kept.type
    if enforced := [rule.enforce for rule in (kept, other) if not rule.is_advice]:
        fields["enforce"] = min(enforced, key=ENFORCEMENTS.index)
    if "always" in (kept.load, other.load):
        fields["load"] = "always"
    if "priority" in fields:
        fields["priority"] = max(kept.priority, other.priority)
    cases = {
        side: ordered_union(kept.examples.get(side, []), other.examples.get(side, [])) for side in ("match", "pass")
    }
    # What one let pass, the other may have stopped.
    failing = examples.failing_examples(Rule(kept.slug, kept.title, "", fields | {"examples": cases}))
    fields["examples"] = {side: [one for one in cases[side] if (side, one) not in failing] for side in cases}
    also = "" if similarity.titles_are_equivalent(kept.title, other.title) else other.title
    body = "\n\n".join(dict.fromkeys(filter(None, (kept.body, also, other.body))))
    return Rule(kept.slug, kept.title, body, fields)


def _merged_matchers(kept: Rule, other: Rule) -> dict[str, Any]:
    entries: list[dict[str, Any]] = []
    for rule in (kept, other):
        earlier = range(len(entries))
        for new in rule.match or [entry.fields for entry in rule.entries]:
            if (at := next((at for at in earlier if _merge_entries(entries[at], new)), None)) is None:
                entries.append(new)
            else:
                entries[at] = _merge_entries(entries[at], new)
    if kept.match or other.match or len(entries) > 1:
        return {"match": entries}
    return {name: value for name, value in entries[0].items() if name in SHORT_FORM}


def _merge_entries(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """Merges two match entries into one that matches what either does, or returns an empty dict if it cannot.

    All of an entry's fields must hold together, so the two may differ in only one field.
    """
    differing = [name for name in first | second if first.get(name) != second.get(name)]
    if not differing:
        return first
    name, *others = differing
    if others or not (name in first and name in second and (first | second).keys() <= ENTRY_FIELDS.keys()):
        return {}
    if not (ENTRY_FIELDS[name].joins or name == "requires"):
        return {}
    values = ordered_union(first[name], second[name])
    return {} if any(str(value).startswith("!") for value in values) else first | {name: values}
