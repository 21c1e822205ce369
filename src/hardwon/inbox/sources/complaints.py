"""From a complaint about a stop to a pending item, which an amendment of that rule can settle."""

from hardwon.db import calls, items
from hardwon.db.database import Store
from hardwon.guard.backtest import describe
from hardwon.guard.replay import replay
from hardwon.model.event import Event
from hardwon.model.item import Item
from hardwon.model.strings import checksum
from hardwon.text.terms import terms


def add_item(store: Store, event: Event) -> None:
    """Its call is the stopped one that the message names best, or else the last."""
    if (rule := store.rulebook.get(str(event.data["disputes"]))) is None:
        return
    said = set(terms(event.problem))
    played = replay(store, [rule], calls.of_conversation(store, event.conversation))
    stopped = [past for _, past, _ in played if past.at <= event.at]
    named = max(stopped, key=lambda past: (len(said.intersection(terms(describe(past)))), past.id), default=None)
    key = f"complaint {checksum(rule.slug, describe(named) if named else '', event.problem.casefold().split())}"
    item = Item("complaint", event.problem, key, conversation=event.conversation, event=event.id, at=event.at)
    item.rule, item.calls = rule.slug, [named.id] if named else []
    items.add(store, item)
