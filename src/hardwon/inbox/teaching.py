"""Implements `teach`: drafts a rule from a sentence."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.base.field_table import RECORDED, RULE_FIELDS
from hardwon.base.rule import LIMITS, MATCHERS, Rule
from hardwon.guard.secrets import redact
from hardwon.inbox import grammar, reviewing
from hardwon.inbox.drafting.draft import Draft, as_advice, limit_to_folder, with_call_example
from hardwon.inbox.proof import backtests, soundness
from hardwon.inbox.proof.proving import Proof, prove, require_proven
from hardwon.inbox.queue import Inbox, SubmitResult
from hardwon.rules import fields, frontmatter
from hardwon.rules.changes import Change
from hardwon.store import events, file_transaction, items, proposals, rule_changes
from hardwon.store.database import Store
from hardwon.store.items import REPEATED, Item
from hardwon.store.proposals import Proposal

if TYPE_CHECKING:
    from hardwon.inbox.model.calling import Model

MAX_SENTENCE = 2000
# The fields that a person may give beside the sentence.
FIELDS = {name: field for name, field in RULE_FIELDS.items() if name not in RECORDED}
LIST_SHAPES = ("words", "globs", "patterns", "regexes")


@dataclass
class TaughtRule:
    """A rule drafted by `teach`, with its proof.

    If a rule in force says the same, the proof's draft is an amendment that confirms it.
    """

    proof: Proof
    path: str = ""
    replaced: Sequence[str] = ()  # the slugs of the rules that were archived for it
    note: str = ""  # why it was kept as advice

    def as_json(self, store: Store) -> dict[str, Any]:
        return self.proof.as_json_with_draft() | {
            "path": store.workspace.relative(self.path) if self.path else None,
            "known": self.proof.draft.amends is not None,
            "replaced": list(self.replaced),
            "note": self.note,
        }


def draft_and_prove(
    store: Store,
    sentence: str,
    given: Mapping[str, Sequence[str]] | None = None,
    personal: bool = False,
    latest: int | None = None,
) -> TaughtRule:
    """Drafts and proves a rule from a sentence, without saving it. Fields in `given` override the drafted ones."""
    chosen = _validate_and_parse_options(store, sentence, given)
    reading = grammar.interpret_sentence(redact(sentence))
    if reading.reason == "question" and not chosen.keys() & set(MATCHERS):
        raise BadInput("bad_sentence", 'that is a question; give the rule as an order, such as "use pnpm, not npm"')
    taught = _prove_taught_rule(store, reading.rule, sentence, chosen, personal, latest)
    if reading.why and taught.proof.draft.rule.is_advice:
        how = "ask your agent to propose it, or add --model claude (or codex)"
        taught.note = f"Kept as advice, because {reading.why}. To have it drafted, {how}."
    return taught


def draft_and_prove_with_model(
    store: Store,
    sentence: str,
    model: "Model",
    given: Mapping[str, Sequence[str]],
    personal: bool,
    progress: Callable[[str], None],
) -> list[TaughtRule]:
    """Has a model draft each rule that it finds in the sentence. If it finds none, the sentence is advice."""
    from hardwon.inbox.model.drafter import Drafter
    from hardwon.inbox.model.prompt import Batch

    chosen = _validate_and_parse_options(store, sentence, given)
    if matching := [name for name in chosen if name in MATCHERS]:
        raise BadInput("bad_arguments", f"give --{matching[0]} or --model, which drafts the matcher")
    progress(f"Sending the sentence and a profile of the project to {model.recipient} ...")
    item = Item("correction", redact(sentence), "teach")
    drafted = [one for proven in Drafter(store, model, is_taught=True).draft(Batch([item]), progress) for one in proven]
    found = [(one.draft.rule, one.draft.note) for one in drafted]
    found = found or [
        (as_advice(grammar.draft_rule(item.text)), "Kept as advice, because the model drafted no rule from it.")
    ]
    return [
        TaughtRule(_prove_taught_rule(store, rule, sentence, chosen, personal).proof, note=note) for rule, note in found
    ]


def _validate_and_parse_options(
    store: Store, sentence: str, given: Mapping[str, Sequence[str]] | None
) -> dict[str, Any]:
    if not any(map(str.isalnum, sentence)):
        raise BadInput("bad_sentence", 'give the rule in words, such as "use pnpm, not npm"')
    if len(sentence) > MAX_SENTENCE:
        raise BadInput("bad_sentence", f"give the rule as a sentence of at most {MAX_SENTENCE} characters")
    return {
        name: parse_field_option(store, name, texts)
        for name, texts in (given or {}).items()
        if name in FIELDS and texts
    }


def _prove_taught_rule(
    store: Store, rule: Rule, sentence: str, chosen: dict[str, Any], personal: bool, latest: int | None = None
) -> TaughtRule:
    kept = rule.fields
    if chosen.keys() & set(MATCHERS):
        kept = grammar.without_matchers(rule)
    elif any(FIELDS[name].kinds for name in chosen):
        kept = {name: value for name, value in kept.items() if name != "examples"}
    rule = Rule(
        rule.slug,
        rule.title,
        rule.body,
        fields.flatten_single_match_entry(_apply_options(kept | {"source": "taught"}, chosen)),
    )
    rule = with_call_example(
        rule,
        [
            past.action
            for past in backtests.backtest_on_calls(store, [rule], latest or backtests.LATEST_CALLS)[0].samples
        ],
    )
    own = {name: rule.fields[name] for name in chosen if name in rule.fields}
    taught = Draft(rule, evidence=[{"text": sentence}], personal=personal, chosen=own)
    return TaughtRule(prove(store, [taught], latest)[0])


def put_in_force(store: Store, taught: TaughtRule, replace: bool = False, dry_run: bool = False) -> TaughtRule:
    proof, draft = taught.proof, taught.proof.draft
    require_proven([proof])
    with file_transaction.transaction(store, dry_run) as changing:
        taught.replaced = reviewing.resolve_conflicts(
            changing, draft.rule, replace, draft.amends.slug if draft.amends else ""
        )
        answered = [one for one in (proposals.get(store, old.id) for old in proof.earlier) if one and one.is_open]
        if draft.amends is None:
            draft.rule, taught.path = rule_changes.create(changing, draft.rule, "taught", "", personal=draft.personal)
            backtests.record_baseline_breaches(store, draft.rule, [piece for one in answered for piece in one.evidence])
        else:
            events.add(store, Event("validated", target=f"rule:{draft.amends.slug}", source="teach"))
            change = Change.between(draft.amends, draft.rule)
            done = rule_changes.amend(changing, draft.amends.slug, change, "taught again")
            draft.rule, taught.path = done.rule, done.file.path
        for item in draft.items:
            items.mark_drafted(store, item)
        for proposal in answered:
            reviewing.mark_accepted(store, proposal, draft.rule)
    return taught


def queue_for_review(store: Store, taught: TaughtRule) -> Proposal | None:
    """Queues a taught rule for review. Returns None if a rule in force already says the same."""
    require_proven([taught.proof])
    taught.proof.draft.note = taught.note
    return Inbox(store).submit([taught.proof.draft], latest=0)[0].proposal


def keep_as_advice(store: Store, item: Item) -> str:
    """Puts an item in force as advice, in its own words. Returns the rule's path."""
    kept = _submit_item(store, item, _as_advice(item))
    amended = kept.proof.draft.amends
    path = reviewing.accept(store, kept.proposal.id)[1] if kept.proposal else ""
    return path or rule_changes.path_of(store, (amended or kept.proof.draft.rule).slug)


def queue_draft_of_item(store: Store, item: Item) -> Proposal | None:
    """Queues a draft of an item. If no matcher can be drafted, its text is queued as advice for the person to edit."""
    rule = limit_to_folder(grammar.draft_rule(item.text), item.folder) if item.kind not in REPEATED else None
    is_sound = rule and not rule.is_advice and not soundness.find_draft_problems(Draft(rule), store.config.wrappers)
    return _submit_item(store, item, rule if rule and is_sound else _as_advice(item)).proposal


def _as_advice(item: Item) -> Rule:
    text = f"Avoid this error: {item.text}" if item.kind == "failure" else item.text
    rule = as_advice(grammar.draft_rule(text), [item.folder])
    return rule.with_fields(load="always") if item.kind in REPEATED else rule  # no later prompt would bring it up


def _submit_item(store: Store, item: Item, rule: Rule) -> SubmitResult:
    if item.kind == "complaint":
        raise BadInput("bad_arguments", f"item {item.id} is about rule:{item.rule}; change that with `hardwon edit`")
    rule = rule if item.kind == "instruction" else rule.with_fields(source=item.kind)
    [found] = Inbox(store).submit([Draft(rule, items=[item])], latest=0)
    require_proven([found.proof])
    if found.proposal:
        items.link_to_proposal(store, item, found.proposal.id)
    return found


def parse_field_option(store: Store, name: str, texts: Sequence[str]) -> Any:
    shape = FIELDS[name].shape
    if shape == "yaml":
        try:
            values = [
                frontmatter.FrontMatter(f"{name}:\n{textwrap.indent(one, '  ')}", 0).fields[name] for one in texts
            ]
        except frontmatter.MalformedYaml as error:
            raise fields.BadField(name, str(error)) from None
        if name != "match":
            return values[-1]
        entries = [entry for value in values for entry in (value if isinstance(value, list) else [value])]
        if not entries or not all(isinstance(entry, dict) and entry for entry in entries):
            raise fields.BadField(name, "give an entry in YAML, such as '{when: read, paths: .env}'")
        return entries
    if name in ("paths", "scope"):  # a shell completes a path in full
        return [glob.removeprefix(store.workspace.root) for glob in texts]
    return list(texts) if shape in LIST_SHAPES else texts[-1]


def _apply_options(drafted: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    """Adds the person's options to the drafted fields.

    If the rule has `match` entries, a limit such as `branches` is copied into each one that can have it.
    """
    rule = Rule("", "", fields=fields.validate_fields({"match": (drafted | chosen).get("match")}))
    limits = {name: chosen[name] for name in LIMITS if name in chosen and rule.match}
    entries = [
        entry | {name: value for name, value in limits.items() if name != "unless" or "command" in entry}
        for entry in rule.match
    ]
    if "unless" in limits and not rule.values("command"):
        raise fields.BadField("unless", "exempts from `command`, which this rule lacks")
    return fields.validate_fields(drafted | chosen | dict.fromkeys(limits) | {"match": entries})
