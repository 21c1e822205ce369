"""The firings on a rule's page: marking one as wrong, narrowing the rule so that its call passes, and undoing both."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hardwon.curate import rule_feedback
from hardwon.db import activity
from hardwon.db.database import Store
from hardwon.model.errors import BadInput
from hardwon.model.event import Event
from hardwon.model.rule import Rule
from hardwon.web.paging import Page
from hardwon.web.rendering import rule_url
from hardwon.web.request_context import Message


@dataclass
class Row:
    """A reply is never stored, so narrowing for one `needs_reply`: the person types the line that should pass."""

    event: Event
    can_be_marked: bool
    is_wrong: bool
    still_fires: bool = False
    narrowings: list[str] = field(default_factory=list)
    needs_reply: bool = False
    reply: str = ""
    problem: str = ""


def rows(store: Store, rule: Rule, is_active: bool, page: Page, form: Mapping[str, str]) -> list[Row]:
    target = f"rule:{rule.slug}"
    wrong, found = activity.marked_wrong(store, target), []
    for event in activity.firings(store, target, page.start, page.size):
        can_be_marked = is_active and event.type in rule_feedback.MARKABLE and rule_feedback.can_be_marked(event)
        found.append(row := Row(event, can_be_marked, event.id in wrong))
        if row.can_be_marked and row.is_wrong:
            row.reply = form.get("reply", "") if form.get("firing") == str(event.id) else ""
            _add_narrowings(store, rule, row)
    return found


def mark(store: Store, slug: str, firing: str, form: Mapping[str, str]) -> Message:
    """Marks a firing as wrong. With `narrow`, the form also names one of the narrowings that its page offered."""
    number, narrow = _number(firing), _number(form.get("narrow", "0"))
    version = form.get("version", "") if narrow else ""
    marked = rule_feedback.mark_wrong(store, slug, number, narrow=narrow, reply=form.get("reply", ""), version=version)
    undo = f"{rule_url(slug)}?firing={number}"
    if marked["still_fires"]:
        return Message("Marked as wrong. The rule still matches that call.", "warn", undo=undo)
    done = f"Narrowed: {marked['narrowed']}." if marked["narrowed"] else "Marked as wrong."
    return Message(f"{done} That call passes. {marked['verdict_in_words']}".strip(), undo=undo)


def undo(store: Store, slug: str, firing: str) -> Message:
    if kept := rule_feedback.undo_wrong(store, slug, _number(firing))["kept"]:
        return Message(f"The mark is taken back. What was edited since stays: {', '.join(kept)}.", "warn")
    return Message("The mark is taken back, with any change that it made to the rule.")


def _add_narrowings(store: Store, rule: Rule, row: Row) -> None:
    firing = rule_feedback.firing_of(store, rule, row.event)
    row.still_fires, row.needs_reply = firing.fires(rule), firing.example is None
    try:
        firing = rule_feedback.firing_of(store, rule, row.event, row.reply) if row.reply else firing
    except BadInput as error:
        row.problem = error.message
    row.narrowings = [one.words for one in firing.narrowings()] if row.still_fires else []


def _number(text: str) -> int:
    if not text.isdecimal():
        raise BadInput("bad_arguments", "the form is damaged; reload the page")
    return int(text[:18])
