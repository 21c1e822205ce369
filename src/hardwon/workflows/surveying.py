"""`patterns`, `metrics` and `decay`: what was recorded, brought up to date and summed up."""

from typing import Any

from hardwon.curate import metrics as measuring
from hardwon.curate import patterns as finding
from hardwon.curate import tracking
from hardwon.db import marks
from hardwon.db.database import Store
from hardwon.disk import weekly_reports
from hardwon.model import clock
from hardwon.model.confidence import STALE_BELOW

Json = dict[str, Any]


def metrics(store: Store, weeks: int = 12) -> Json:
    """Returns the metrics. `tracked` is false if some events still wait for `track`."""
    tracked = tracking.catch_up(store)
    return measuring.metrics(store, weeks) | {"tracked": tracked}


def patterns(store: Store, days: int = 7) -> Json:
    """Keeps what it finds as this week's report."""
    from hardwon.workflows.audit import audit

    tracked = tracking.catch_up(store)
    found = finding.find(store, days) | {"tracked": tracked}
    path = weekly_reports.keep(store.workspace, "patterns", found) if store.writable else None
    graded = audit(store)
    return found | {
        "report": path,
        "audit": {name: graded[name] for name in ("grade", "score", "graded", "failed", "next")},
    }


def decay(store: Store, dry_run: bool = False) -> Json:
    """Confidences, lowest first. A flag records when an item first became stale, and is cleared when it recovers."""
    from hardwon.workflows import describing

    if not dry_run:
        tracking.catch_up(store)  # a success that is not linked yet would leave its rule stale
    summaries = [one for one in describing.rules(store) if one["status"] != "broken"] + describing.lesson_list(store)
    stale = [one["id"] for one in summaries if one["stale"]]
    before = marks.get(store, "flagged stale", {})
    flags = {name: before.get(name, clock.stamp()) for name in stale if name in before or not dry_run}
    if not dry_run:
        with store.transaction():
            marks.put(store, "flagged stale", flags)
    items: list[Json] = [
        {name: one[name] for name in ("id", "title", "confidence", "stale")}
        | {"flagged": one["id"] in flags, "flagged_at": flags.get(one["id"])}
        for one in sorted(summaries, key=lambda one: one["confidence"])
    ]
    rules = sum(one["id"].startswith("rule:") for one in items)
    mean = round(sum(one["confidence"] for one in items) / len(items), 4) if items else None
    totals = {"rules": rules, "lessons": len(items) - rules, "stale": len(stale), "mean_confidence": mean}
    totals["newly_flagged"] = len(flags.keys() - before)
    return {"items": items, "totals": totals, "stale_below": STALE_BELOW, "dry_run": dry_run}
