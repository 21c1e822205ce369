"""From stored corrections to proposals, and to pending items for what the grammar cannot enforce."""

from itertools import islice

from hardwon.db import calls, events, items, marks
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.guard.backtest import describe
from hardwon.inbox import queue as proposing
from hardwon.inbox.capture.detect.listing import listed_rules
from hardwon.inbox.grammar import Reading, understand
from hardwon.inbox.sources import complaints
from hardwon.model.event import Event
from hardwon.model.item import Item
from hardwon.model.strings import checksum
from hardwon.text.terms import terms

_MARK = "proposed through"
_BATCH = 1000  # corrections to a transaction
_ENOUGH_TERMS = 3  # with fewer, as in "we use pnpm", only the calls before it show what is meant


def catch_up(store: Store) -> None:
    while True:
        with store.transaction():
            inbox = proposing.Inbox(store)
            batch = list(islice(events.after(store, marks.get(store, _MARK, 0), ["correction"]), _BATCH))
            for event in batch:
                if "disputes" in event.data:
                    complaints.add_item(store, event)
                else:
                    _consider(inbox, event)
            marks.put(store, _MARK, batch[-1].id if len(batch) == _BATCH else events.last_id(store))
        if len(batch) < _BATCH:
            return


def _consider(inbox: proposing.Inbox, event: Event) -> None:
    recent = calls.before(inbox.store, event.conversation, event.at) if event.conversation else []
    stated = event.data.get("label") == "rule"
    listed = listed_rules(event.problem) if event.source == "person" else []
    for number, statement in enumerate(listed or [str(event.data.get("statement", ""))]):
        actions = [] if listed else [past.action for past in recent]
        reading = understand(statement, actions) if statement.strip() else None
        if reading and reading.reason == "question" and stated:
            continue
        drafted = reading.rule if reading and reading.is_rule else None
        if drafted and drafted.is_advice and len(set(terms(statement))) < (1 if stated else _ENOUGH_TERMS):
            drafted = None
        key = f"correction {event.id}" + f".{number}" * bool(number)
        rule, proposal = proposing.consider(inbox, event, drafted, actions, key)
        is_enforced = reading and not reading.reason and not (proposal and proposal.status == "latent")
        if event.source == "person" and not is_enforced and (rule is None or rule.is_advice):
            item = _item(event, statement if listed and stated else event.problem, reading, recent, stated)
            item.proposal = proposal.id if proposal else 0
            items.add(inbox.store, item)


def _item(event: Event, text: str, reading: Reading | None, recent: list[RecordedCall], stated: bool) -> Item:
    """A rule that stands by itself is not tied to unrelated calls, since a draft would have to match one of them."""
    words = set(terms(text))
    if stated and reading and reading.is_rule and len(words) >= _ENOUGH_TERMS:
        recent = [past for past in recent if len(words.intersection(terms(describe(past)))) > 1]
        key = checksum(text.casefold().split())
    else:
        key = checksum(text.casefold().split(), [describe(past) for past in recent[:1]])
    item = Item("correction", text, f"correction {key}", conversation=event.conversation, event=event.id, at=event.at)
    item.calls = [past.id for past in recent]
    return item
