"""The overview page: whether the rules are working, and what needs attention."""

from collections.abc import Collection
from typing import Any

from starlette.responses import Response

from hardwon.curate import metrics, repeats, unused
from hardwon.db import items, outcomes, proposals
from hardwon.db.database import Store
from hardwon.state import faults
from hardwon.web import charts
from hardwon.web.request_context import RequestContext
from hardwon.workflows.audit import audit

WEEKS = 12
BEST = 5


def show(request: RequestContext) -> Response:
    return request.page("overview.html", **overview(request.store))


def overview(store: Store, left_out: Collection[str] = ()) -> dict[str, Any]:
    """The rules whose slugs are `left_out` are neither named nor counted."""
    weeks, book, counted = metrics.weekly(store, WEEKS), store.rulebook, outcomes.list_all(store)
    saves = {slug: counted[f"rule:{slug}"].count("save") for slug in book.slugs() if slug not in left_out}
    best = book.get_many(sorted(filter(saves.get, saves), key=lambda slug: -saves[slug])[:BEST])
    return {
        "size": len(saves),
        "enforced": sum(not rule.is_advice for rule in book.get_many(list(saves))),
        "saves": charts.bars(weeks, "saves", "repeated"),
        "repeated": charts.bars(weeks, "repeated", "saves"),
        "repeats": repeats.of_rules(store, book.get_many(list(saves)))[:BEST],
        "audit": audit(store),
        "waiting": proposals.count_pending(store),
        "undrafted": items.count_pending(store),
        "broken": book.broken,
        "warnings": book.warnings,
        "faults": faults.read(store.workspace)[::-1],
        "unused": unused.unused_rules(store),
        "best": [(rule, saves[rule.slug]) for rule in best],
        "team": any(outcome.team for outcome in counted.values()),
    }
