"""How often a rule's mistake was made before the rule existed, to compare with afterwards."""

from collections.abc import Collection, Sequence
from typing import Any

from hardwon.db import call_ids, events, outcomes
from hardwon.db.database import Store
from hardwon.inbox.proof import backtests
from hardwon.model.event import Event
from hardwon.model.rule import Rule

_UNCACHED_CALLS = 5000  # the most that are replayed here, since the caller holds the write lock


def record(store: Store, rule: Rule, evidence: Sequence[dict[str, Any]] = (), counted: Collection[str] = ()) -> None:
    """Records the mistakes that came before a rule.

    From the calls that it would have stopped or, if there are none, the corrections that it came from.

    Calls of the `counted` conversations are left out: the rule fired there, so they count as its firings.
    """
    target, born = f"rule:{rule.slug}", outcomes.born(store, rule)
    days = call_ids.count_by_day(store, backtests.run(store, [rule], _UNCACHED_CALLS)[0].hits, born, list(counted))
    for day, count in days:
        at, key = min(f"{day}T12:00:00.000Z", born), f"precedent {target} {day}"
        events.add(store, Event("precedent", at=at, target=target, count=count, source="backtest", key=key))
    for piece in () if days else evidence:
        if "event" in piece:
            events.link(store, Event("correction", at=piece["at"], id=piece["event"]), "precedent", target)
