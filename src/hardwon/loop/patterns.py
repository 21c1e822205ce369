"""Reports the events that recurred in recent days, and saves weekly reports such as reports/KIND-2026-W10.json."""

import json
import os
import shlex
from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from hardwon.base import clock, files
from hardwon.base.event import DESPITE_RULE, RECORDED
from hardwon.base.strings import plural
from hardwon.base.workspace import Workspace
from hardwon.store import lessons, outcomes
from hardwon.store.database import Store

Json = dict[str, Any]
CLUSTER = 3  # events that share a tag
UNUSUAL = 2.5  # standard deviations
MAX_CLUSTERS = 100
_LEAST_DAYS = 4
_ADVISED = 3  # of each kind
KEPT = 104  # of each kind


def build_pattern_report(store: Store, days: int = 7) -> Json:
    """Finds patterns in the events of the last `days` days."""
    today = date.fromisoformat(clock.today())
    daily = {(today - timedelta(days=ago)).isoformat(): 0 for ago in reversed(range(days))}
    first, last = min(daily), max(daily)
    types: Counter[str] = Counter()
    for day, kind, count, _ in outcomes.counts_by_type(store, first, last):
        if kind in RECORDED:
            daily[day] += count
            types[kind] += count
    clusters = outcomes.counts_by_tag(store, first, last, CLUSTER, MAX_CLUSTERS)
    found = {
        "days": days,
        "from": first,
        "to": last,
        "events": types.total(),
        "by_type": dict(types.most_common()),
        "by_category": outcomes.counts_by_category(store, first, last, RECORDED),
        "by_day": daily,
        "clusters": [{"tag": tag, "count": count, "mistakes": mistakes} for tag, count, mistakes in clusters],
        "promotion_candidates": promotion_candidates(store),
        "regressions": _regressions(store, first, last),
        # Today is not over, so it cannot be called quiet yet.
        "anomalies": [one for one in anomalies(daily) if one["z"] > 0 or one["day"] != last],
    }
    return found | {"recommendations": _recommend_actions(found)}


def anomalies(daily: Mapping[str, int]) -> list[Json]:
    """Returns the days whose event count is an outlier. The standard deviation is floored at 1, since it can be 0."""
    if len(daily) < _LEAST_DAYS:
        return []
    others, total, squares = len(daily) - 1, sum(daily.values()), sum(count**2 for count in daily.values())
    found = []
    for day, count in daily.items():
        mean = (total - count) / others
        variance = (squares - count**2 - others * mean**2) / (others - 1)
        if abs(z := (count - mean) / max(1.0, variance) ** 0.5) > UNUSUAL:
            found.append({"day": day, "count": count, "mean": round(mean, 2), "z": round(z, 2)})
    return found


def promotion_candidates(store: Store) -> list[Json]:
    """Lists the lessons that are ready for promotion and were not rejected. `queued` marks those awaiting review."""
    proposed = outcomes.lesson_proposal_statuses(store)
    ready = filter(
        None, (lessons.get(store, name) for name in lessons.ready_to_promote(store, store.config.promote_threshold))
    )
    return [
        {"id": one.target, "title": one.title, "seen": one.seen, "applied": one.applied, "queued": status == "pending"}
        for one in ready
        if (status := proposed.get(one.target)) != "rejected"
    ]


def _regressions(store: Store, first: str, last: str) -> list[Json]:
    found: list[Json] = []
    for rule in store.rulebook.all():
        if days := outcomes.daily_counts(store, f"rule:{rule.slug}", DESPITE_RULE, first, last):
            about = {"id": f"rule:{rule.slug}", "rule": rule.slug, "title": rule.title}
            counts = {"count": sum(count for _, count in days), "last": max(day for day, _ in days)}
            found.append(about | counts | {"enforce": None if rule.is_advice else rule.enforce})
    return sorted(found, key=lambda one: -one["count"])


def _recommend_actions(found: Json) -> list[str]:
    remedies = {None: "give it a matcher, or `load: always`", "deny": "see whether its matcher misses a case"}
    advice = [
        f"{one['id']} was broken {plural(one['count'], 'time')}: {remedies.get(one['enforce'], 'set `enforce: deny`')}."
        for one in found["regressions"][:_ADVISED]
    ]
    for command, ready in Counter(
        "review" if one["queued"] else "promote" for one in found["promotion_candidates"]
    ).items():
        advice.append(
            f"{plural(ready, 'lesson')} can become {'a rule' if ready == 1 else 'rules'}: run `hardwon {command}`."
        )
    for one in [one for one in found["clusters"] if one["mistakes"] >= CLUSTER][:_ADVISED]:
        search = f"hardwon search {shlex.quote(one['tag'])}"
        advice.append(
            f"{one['mistakes']:,} things went wrong with {one['tag']}: if `{search}` finds no rule, teach one."
        )
    spikes = [one for one in found["anomalies"] if one["z"] > 0][-_ADVISED:]
    return advice + [f"{one['day']} was unusually busy: see `hardwon list events`." for one in spikes]


def save_report(workspace: Workspace, kind: str, report: dict[str, Any]) -> str:
    """Writes this week's report, in place of an earlier one of the same week. Returns its path."""
    workspace.private_folder("reports")
    path = _report_path(workspace, kind, clock.iso_week(clock.today()))
    files.write_atomic(path, json.dumps(report, indent=1) + "\n", follow=False)
    for week in reported_weeks(workspace, kind)[:-KEPT]:
        files.remove(_report_path(workspace, kind, week))
    return path


def reported_weeks(workspace: Workspace, kind: str) -> list[str]:
    """Returns the weeks that have a report, oldest first."""
    names = files.list_folder(os.path.join(workspace.private, "reports"), ".json")
    return [name.removeprefix(f"{kind}-").removesuffix(".json") for name in names if name.startswith(f"{kind}-")]


def _report_path(workspace: Workspace, kind: str, week: str) -> str:
    return os.path.join(workspace.private, "reports", f"{kind}-{week}.json")
