"""Applies a person's feedback on a rule: confirming it, or marking a firing as wrong."""

import os
from dataclasses import dataclass
from typing import Any

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.base.rule import Rule
from hardwon.guard import approved, examples, firing_example
from hardwon.guard.examples import Example
from hardwon.guard.secrets import redact
from hardwon.inbox.drafting import narrowing
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.drafting.narrowing import NarrowingSuggestion
from hardwon.inbox.proof.proving import prove
from hardwon.inbox.queue import QUICK_CALLS
from hardwon.rules.changes import Change
from hardwon.store import events, file_transaction, history, lookup, rule_changes
from hardwon.store.database import Store

MARKABLE = ("stopped", "warning", "violation")


@dataclass
class Firing:
    """One time that a rule fired.

    `example` is its call, and None for a reply, which is never kept.

    With `by_name` the example lacks the text that matched, because that was a secret, too long, or not kept.
    """

    event: Event
    rule: Rule
    example: Example | None
    by_name: bool
    wrappers: list[str]

    def is_matched_by(self, rule: Rule) -> bool:
        if self.example is None or (self.by_name and rule.entries == self.rule.entries):
            return self.by_name
        return bool(narrowing.matching_entries(rule, self.example, self.wrappers, self.by_name))

    def narrowings(self) -> list[NarrowingSuggestion]:
        if self.example is None:
            return []
        return narrowing.suggest_narrowings(self.rule, self.example, self.wrappers, self.by_name)


def confirm(store: Store, name: str, dry_run: bool = False) -> str:
    """Records that the person confirmed a rule or lesson, accepting its current text. Returns its id."""
    item = lookup.find(store, name, "rule", "lesson")
    if not dry_run:
        events.add(store, Event("validated", target=item.id, source="confirm"))
        approved.accept_current_text(store.workspace, [item.path])
    return item.id


def can_be_marked_wrong(event: Event) -> bool:
    """Returns whether an event can be marked as a wrong firing.

    A violation that was only linked from a mistake cannot, nor can a firing whose text was forgotten.
    """
    return "example" in event.data or (event.type in MARKABLE and bool(event.data.keys() & {"reply", "finished"}))


def firing_from_event(store: Store, rule: Rule, event: Event, reply: str = "") -> Firing:
    example, wrappers = event.data.get("example"), store.config.wrappers
    example = example and firing_example.without_local_paths(example, store.workspace.root)  # 0.2.0 stored it as it was
    if "reply" in event.data and reply:
        example = {"reply": redact(reply)}
        if not narrowing.matching_entries(rule, example, wrappers):
            raise BadInput("no_firing", f"rule:{rule.slug} does not match that reply")
    elif path := event.data.get("finished"):
        example = {"path": path, "content": "", "before": ""}
        example = (
            example if narrowing.matching_entries(rule, example, wrappers, True) else {"path": path, "content": ""}
        )
    if example is not None and narrowing.matching_entries(rule, example, wrappers):
        return Firing(event, rule, example, False, wrappers)
    # Either the rule has changed since, or the example has lost what matched.
    if "matchers" in event.data:
        is_same = event.data["matchers"] == firing_example.matchers_checksum(rule)
    else:
        is_same = os.path.getmtime(rule_changes.path_of(store, rule.slug)) <= clock.to_epoch_seconds(event.at)
    return Firing(event, rule, example, is_same, wrappers)


def narrowings(store: Store, name: str, firing: int | None = None, reply: str = "") -> list[NarrowingSuggestion]:
    """Returns the changes that would let a firing's call pass, in the order that `mark_wrong` numbers them from 1."""
    return _find_firing(store, name, firing, reply).narrowings()


def mark_wrong(
    store: Store,
    name: str,
    firing: int | None = None,
    dry_run: bool = False,
    *,
    narrow: int = 0,
    reply: str = "",
    version: str = "",
) -> dict[str, Any]:
    """Marks a firing, by default the latest, as wrong: its call becomes a `pass` example and stops counting as a save.

    `narrow` is the number of a narrowing to apply as well. If the firing is already marked, only that is done.
    """
    with file_transaction.transaction(store, dry_run) as changing:
        found = _find_firing(store, name, firing, reply)
        rule, example, offered = found.rule, found.example, found.narrowings()
        change, reason = Change(), "a firing was marked wrong"
        if narrow and found.is_matched_by(rule):
            if narrow > len(offered):
                raise BadInput("cannot_narrow", _no_narrowing_reason(found, len(offered)))
            change, reason = offered[narrow - 1].change, f"{reason}: {offered[narrow - 1].words}"
        narrowed = offered[narrow - 1].words if change else None
        if example is not None and not found.by_name and example not in rule.examples.get("pass", []):
            change.fields["examples"] = _with_example_moved(rule, example, "pass")
        events.mark_wrong(store, found.event)
        done = rule_changes.amend(changing, rule.slug, change, reason, version, firing=found.event.id)
    still_fires = found.is_matched_by(done.rule)
    proof = prove(store, [Draft(done.rule, rule)], QUICK_CALLS)[0] if narrowed else None
    return _result_json(found, done) | {
        "proof": proof and proof.as_json(),
        "verdict_in_words": f"{proof.verdict_in_words} {proof.history.summary}".strip() if proof else "",
        "still_fires": still_fires,
        "narrowed": narrowed,
        "narrowings": [one.words for one in offered] if still_fires else [],
        "hint": _no_narrowing_reason(found, 0) if still_fires and not offered else "",
    }


def undo_mark_wrong(store: Store, name: str, firing: int | None = None, dry_run: bool = False) -> dict[str, Any]:
    """Undoes `mark_wrong` for a firing, by default the latest, removing its example and its narrowing.

    A field that was edited again since stays as it is, and is listed in `kept`.
    """
    with file_transaction.transaction(store, dry_run) as changing:
        target = lookup.find(store, name, "rule").id
        marks = [one for one in events.wrong_firing_marks(store, target) if firing in (None, one.data.get("event"))]
        if not marks or "event" not in marks[0].data:
            cause = f"that stop of {target} is not" if firing else f"no stop of {target} is"
            raise BadInput("no_mark", f"nothing to undo: {cause} marked wrong")
        found = _find_firing(store, target, marks[0].data["event"])
        events.unmark_wrong(store, marks[0])
        rule, kept = _change_that_undoes_mark(store, found)
        change = Change.between(found.rule, rule)
        done = rule_changes.amend(changing, rule.slug, change, "a mark was taken back", undone=found.event.id)
    return _result_json(found, done) | {"undone": True, "kept": kept}


def _find_firing(store: Store, name: str, number: int | None, reply: str = "") -> Firing:
    item = lookup.find(store, name, "rule")
    rule = store.rulebook.get(item.name)
    if rule is None:
        raise BadInput("not_found", f"{item.id} is not in force")
    found = events.latest(store, MARKABLE, item.id) if number is None else [events.get(store, number)]
    for event in found:
        if event and event.target == item.id and can_be_marked_wrong(event):
            return firing_from_event(store, rule, event, reply)
    raise BadInput("no_firing", f"{item.id} has no such firing on a call; `hardwon show` lists the recent ones")


def _no_narrowing_reason(found: Firing, offered: int) -> str:
    if offered:
        return f"choose a narrowing from 1 to {offered}"
    if "reply" in found.event.data and found.example is None:
        return "replies are never stored; give the line that should pass, with --reply"
    slug = found.rule.slug
    ways = f"`hardwon allow {slug}` lets it through once, and `hardwon archive {slug}` retires the rule"
    return f"no narrowing lets that call pass without undoing the rule or its `match` examples. {ways}"


def _with_example_moved(rule: Rule, example: Example, side: str) -> dict[str, list[Example]]:
    """Returns the rule's examples, with this one moved to `side` ("match" or "pass"), or removed if that is empty."""
    sides = {name: [one for one in cases if one != example] for name, cases in rule.examples.items()}
    sides |= {side: [*sides.get(side, []), example]} if side else {}
    return {name: cases for name, cases in sides.items() if cases}


def _change_that_undoes_mark(store: Store, found: Firing) -> tuple[Rule, list[str]]:
    """Builds the rule change that undoes marking a firing as wrong, from that mark's history entry."""
    rule, kept = found.rule, list[str]()
    for entry in reversed(history.entries(store, found.event.target)):
        data = entry["data"]
        if data.get("undone") == found.event.id:
            break
        if data.get("firing") != found.event.id:
            # 0.1.0 did not note the firing, and only ever added the example.
            if not data and entry["reason"] == "a firing was marked wrong" and found.example is not None:
                rule = Change({"examples": _with_example_moved(rule, found.example, "")}).applied_to(rule)
            continue
        changes = dict(data["changes"])
        cases = changes.pop("examples", {})
        before, after = cases.get("from") or {}, cases.get("to") or {}
        if all(rule.fields.get(name) == pair["to"] for name, pair in changes.items()):
            rule = Change({name: pair["from"] for name, pair in changes.items()}).applied_to(rule)
        else:
            kept += changes
        for example in (one for one in after.get("pass", []) if one not in before.get("pass", [])):
            was_match = example in before.get("match", []) and examples.entries_matching(rule, example, found.wrappers)
            rule = Change({"examples": _with_example_moved(rule, example, "match" if was_match else "")}).applied_to(
                rule
            )
    return rule, kept


def _result_json(found: Firing, done: rule_changes.PlannedEdit) -> dict[str, Any]:
    example = None if found.by_name else found.example
    return {
        "rule": done.file.slug,
        "path": done.file.name,
        "firing": found.event.id,
        "example": example,
        "diff": done.diff,
    }
