"""How often a rule's mistake was made before the rule existed, to compare with afterwards."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from hardwon.db import events, outcomes
from hardwon.db.database import Store
from hardwon.guard.backtest import backtest
from hardwon.model.event import Event
from hardwon.model.rule import Rule


def record(store: Store, rule: Rule, evidence: Sequence[dict[str, Any]] = (), counted: Collection[str] = ()) -> None:
    """From the calls that it would have stopped or, if there are none, the corrections that it came from.

    Calls of the `counted` conversations are left out: the rule fired there, so they count as its firings.
    """
    target, born = f"rule:{rule.slug}", outcomes.born(store, rule)
    hits = (past for past in backtest(store, rule).hits if past.conversation not in counted)
    days = Counter(past.at[:10] for past in hits if past.ran and past.at <= born)
    for day, count in days.items():
        at, key = min(f"{day}T12:00:00.000Z", born), f"precedent {target} {day}"
        events.add(store, Event("precedent", at=at, target=target, count=count, source="backtest", key=key))
    for piece in () if days else evidence:
        if "event" in piece:
            events.link(store, Event("correction", at=piece["at"], id=piece["event"]), "precedent", target)
