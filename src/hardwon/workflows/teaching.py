"""`teach`: a rule from plain words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.db import events, file_transaction, proposals, rule_changes
from hardwon.db.database import Store
from hardwon.disk.workspace import personal_rules
from hardwon.distill import prior_mistakes, proposing
from hardwon.drafting.grammar import draft, without_matchers
from hardwon.drafting.similarity import Similarity
from hardwon.drafting.title_meaning import meaning
from hardwon.guard.backtest import Backtest, backtest
from hardwon.model.errors import BadInput
from hardwon.model.event import Event
from hardwon.model.proposal import Proposal
from hardwon.model.redaction import redact
from hardwon.model.rule import MATCHERS, MATCHING, Rule
from hardwon.model.strings import checksum
from hardwon.rules import fields
from hardwon.workflows import reviewing

MAX_SENTENCE = 2000
# The fields that a person may give beside the sentence.
LISTS = ("command", "unless", "line", "paths", "content", "branches", "requires", "scope", "triggers")
SINGLES = ("enforce", "load", "category", "priority", "new")


@dataclass
class Taught:
    """`known` is a rule in force that says the same; teaching confirms it, and `rule` is what it becomes."""

    rule: Rule
    backtest: Backtest
    conflicts: list[str]
    known: Rule | None
    path: str = ""

    @property
    def too_broad(self) -> bool:
        return reviewing.is_too_broad(self.backtest, [])

    def as_json(self, store: Store) -> dict[str, Any]:
        rule = self.rule
        return {
            "rule": rule.slug,
            "path": store.workspace.relative(self.path) if self.path else None,
            "title": rule.title,
            "body": rule.body,
            "draft": rule.fields,
            "backtest": self.backtest.as_json(),
            "too_broad": self.too_broad,
            "conflicts": [f"rule:{slug}" for slug in self.conflicts],
            "known": self.known is not None,
        }


def prepare(store: Store, sentence: str, given: Mapping[str, Sequence[str]] | None = None) -> Taught:
    """Changes nothing. `given` holds the person's own values for fields; a matcher among them replaces the drafted."""
    if not any(map(str.isalnum, sentence)):
        raise BadInput("bad_sentence", 'give the rule in words, such as "use pnpm, not npm"')
    if len(sentence) > MAX_SENTENCE:
        raise BadInput("bad_sentence", f"give the rule as a sentence of at most {MAX_SENTENCE} characters")
    given = given or {}
    own = {name: list(given[name]) for name in LISTS if given.get(name)}
    for name in own.keys() & {"paths", "scope"}:  # a shell completes a path in full
        own[name] = [glob.removeprefix(store.workspace.root) for glob in own[name]]
    chosen = own | {name: given[name][-1] for name in SINGLES if given.get(name)}
    rule = draft(redact(sentence))
    kept = rule.fields
    if any(name in own for name in MATCHERS):
        kept = without_matchers(rule)
    elif own:
        kept = {name: value for name, value in kept.items() if name != "examples"}
    rule = Rule(rule.slug, rule.title, rule.body, fields.checked({**kept, **chosen, "source": "taught"}))
    tested = backtest(store, rule)
    rule = proposing.with_examples(rule, [past.action for past in tested.hits[-20:]])
    likeness = Similarity((one.slug, one) for one in store.rulebook.all())
    known = next((one for one in store.rulebook.get_many(likeness.duplicates(rule)) if _can_absorb(one, rule)), None)
    conflicts = [slug for slug in likeness.conflicts(rule) if not known or slug != known.slug]
    if known:
        taken = {name: rule.fields[name] for name in (MATCHING if known.is_advice else ()) if name in rule.fields}
        taken |= {"enforce": "deny"} if rule.enforce == "deny" else {}
        taken |= {name: rule.fields[name] for name in chosen if name in rule.fields}
        rule = Rule(known.slug, known.title, _body_with(known, rule), known.fields).with_fields(**taken)
    return Taught(rule, tested, conflicts, known)


def put_in_force(
    store: Store, taught: Taught, personal: bool = False, replace: bool = False, dry_run: bool = False
) -> Taught:
    with file_transaction.transaction(store, dry_run) as changing:
        known = store.rulebook.get(taught.known.slug) if taught.known else None
        if known and personal and not rule_changes.path_of(store, known.slug).startswith(personal_rules()):
            known = None
        reviewing.settle_conflicts(changing, taught.rule, replace, known.slug if known else "")
        answered = _answer_proposals(store, taught.rule)
        if known is None:
            taught.rule, taught.path = rule_changes.create(changing, taught.rule, "taught", "", personal=personal)
            prior_mistakes.record(store, taught.rule, [piece for one in answered for piece in one.evidence])
        else:
            taught.path = rule_changes.path_of(store, known.slug)
            events.add(store, Event("validated", target=f"rule:{known.slug}", source="teach"))
            if (taught.rule.fields, taught.rule.body) != (known.fields, known.body):
                taught.rule, _ = rule_changes.rewrite(changing, taught.rule, "amended", "taught again")
        for proposal in answered:
            proposal.status = "accepted"
            proposal.rule = Rule(taught.rule.slug, proposal.rule.title, proposal.rule.body, proposal.rule.fields)
            proposals.put(store, proposal)
    taught.known = known
    return taught


def queue(store: Store, taught: Taught, sentence: str) -> Proposal:
    """For when nobody is there to say yes."""
    target = f"rule:{taught.known.slug}" if taught.known else ""
    key = f"teach {checksum(taught.rule.title, taught.rule.fields)}"
    with store.transaction():
        proposal = proposals.by_key(store, key) or Proposal(taught.rule, "teach", key, [{"text": sentence}], target)
        proposal.status = "pending"
        proposals.put(store, proposal)
    return proposal


def _can_absorb(known: Rule, rule: Rule) -> bool:
    same_matchers = all(known.fields.get(name) == rule.fields.get(name) for name in (*MATCHERS, "branches"))
    return known.is_advice or rule.is_advice or same_matchers


def _body_with(known: Rule, rule: Rule) -> str:
    """A new reason, or what to do instead, is kept."""
    has = meaning(known.title).terms | meaning(known.body).terms
    news = [text for text in (rule.title, rule.body) if meaning(text).terms - has]
    return "\n\n".join(filter(None, [known.body, *news]))


def _answer_proposals(store: Store, rule: Rule) -> list[Proposal]:
    """The proposals that this rule makes needless."""
    open_ones = {one.id: one for status in ("pending", "latent") for one in proposals.list_all(store, status)}
    alike = Similarity((number, one.rule) for number, one in open_ones.items()).duplicates(rule)
    return [open_ones[number] for number in alike]
