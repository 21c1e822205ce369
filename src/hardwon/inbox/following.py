"""Keeps rules and pending items in sync with the instruction files, the code and colleagues' decisions."""

from contextlib import suppress

from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.inbox import decisions, drift
from hardwon.inbox.documents import instruction_files
from hardwon.inbox.documents.instruction_files import InstructionLine, InstructionLines
from hardwon.inbox.drift import StaleRule
from hardwon.rules import rulefile
from hardwon.rules.changes import Change
from hardwon.store import file_transaction, items, lookup, proposals, queueing, rule_changes
from hardwon.store.database import Store
from hardwon.store.items import line_without_code_block

_LEAST_WORDS = 3  # of a title that can tell a line


def stale_rules(store: Store, lines: InstructionLines | None = None) -> list[StaleRule]:
    """Returns the stale rules, except those that someone has decided to keep unchanged."""
    found = drift.find_stale_rules(store.workspace.root, store.rulebook.project_rules(), lines)
    decided = decisions.read_decision_ids(store.workspace) if found else set()
    return [one for one in found if decisions.decision_id(one.key) not in decided]


def propose_fixes_for_stale_rules(store: Store) -> list[StaleRule]:
    """Queues an amendment or a retirement for each stale rule, and returns those rules."""
    found = stale_rules(store)
    if store.writable and (found or proposals.has_pending(store, ("stale", "retirement"))):
        from hardwon.inbox.queue import Inbox
        from hardwon.inbox.sources.stale_rules import StaleRuleSource

        Inbox(store).read_source(StaleRuleSource(store, found), latest=0)
    return found


def close_decided_items(store: Store) -> None:
    """Closes the items that a rule already quotes, or that a colleague has decided."""
    waiting = [item for item in items.of_kind(store, "instruction") if item.status == "pending"]
    drafts = [one for one in proposals.list_all(store, "pending") if not one.amends]
    if not (waiting or drafts):
        return
    decided, quoting = decisions.read_decision_ids(store.workspace), _slugs_by_quote(store)
    accepted_here = {one.rule.slug for one in proposals.list_all(store, "accepted") if one.origin == "instructions"}
    changing = [one.rule.quote for one in proposals.list_all(store, "pending") if one.origin == "stale"]
    taken = {*quoting, *map(instruction_files.normalise_for_comparison, changing)}
    with store.transaction():
        for item in waiting:
            if instruction_files.normalise_for_comparison(item.quote) in taken:
                items.mark_drafted(store, item)
            elif decisions.decision_id(item.quote) in decided:
                items.dismiss(store, item)
        for one in drafts:
            line = instruction_files.normalise_for_comparison(one.rule.quote)
            texts = [piece.get("url") or line_without_code_block(piece["text"]) for piece in one.evidence]
            is_decided = bool(texts) and one.origin != "teach" and decided.issuperset(map(decisions.decision_id, texts))
            if decisions.decision_id(one.key) in decided or (is_decided and one.origin == "instructions"):
                one.status = "rejected"
                queueing.put(store, one)
            elif one.origin == "instructions" and line in taken and quoting.get(line) not in accepted_here:
                queueing.delete(store, one)


def add_missing_source_quotes(store: Store) -> None:
    """Adds a `quote` to rules that have only a `source`, where one line of that file clearly matches."""
    root = store.workspace.root
    lacking = [rule for rule in store.rulebook.project_rules() if rule.source and not rule.quote]
    tracked = instruction_files.tracked_files(root, (rule.source for rule in lacking if "." in rule.source))
    if not (lacking := [rule for rule in lacking if rule.source in tracked]):
        return
    lines, cited = InstructionLines.read_from_disk(root, tracked), proposals.list_all(store, "accepted")
    found = {}
    for rule in lacking:
        evidence = [piece for one in cited if one.rule.slug == rule.slug for piece in one.evidence]
        known = [
            lines.find(line_without_code_block(one["text"]))
            for one in evidence
            if one.get("source", "").startswith(rule.source)
        ]
        if line := next(filter(None, known), None) or _find_line_by_title(rule, lines):
            found[rule.slug] = line.quote
    if found:
        with file_transaction.transaction(store) as changing:
            for slug, quote in found.items():
                with suppress(BadInput):  # its file is broken
                    rule_changes.amend(changing, slug, Change({"quote": quote}), "its line was found")


def _find_line_by_title(rule: Rule, lines: InstructionLines) -> InstructionLine | None:
    title = instruction_files.normalise_for_comparison(rule.title.replace("`", "").removesuffix("…"))
    having = [
        one
        for one in lines.all
        if f" {title}" in f" {instruction_files.normalise_for_comparison(one.quote.replace('`', ''))}"
    ]
    if len(having) != 1 or len(title.split()) < _LEAST_WORDS:
        return None
    # "Use npm" is not from "Never use npm".
    starts = (
        instruction_files.normalise_for_comparison(one.replace("`", "")).startswith(title)
        for one in having[0].passage.sentences
    )
    return having[0] if any(starts) else None


def _slugs_by_quote(store: Store) -> dict[str, str]:
    """Maps each instruction line that a rule quotes to that rule's slug, including archived rules."""
    rules = store.rulebook.all()
    for item in lookup.list_archived(store, "rule"):
        with suppress(BadInput):
            rules = [rulefile.read(item.path, item.name)[0], *rules]
    return {instruction_files.normalise_for_comparison(rule.quote): rule.slug for rule in rules if rule.quote}
