"""What recurs in the last few days: types, categories, tags, regressions and unusual days. All from roll-ups."""

import shlex
from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from hardwon.db import lessons, promotable, rollups, totals
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.event import DESPITE_RULE, RECORDED
from hardwon.model.strings import plural

Json = dict[str, Any]
CLUSTER = 3  # events that share a tag
UNUSUAL = 2.5  # standard deviations
MAX_CLUSTERS = 100
_LEAST_DAYS = 4
_ADVISED = 3  # of each kind


def find(store: Store, days: int = 7) -> Json:
    """The patterns of today and the days before it."""
    today = date.fromisoformat(clock.today())
    daily = {(today - timedelta(days=ago)).isoformat(): 0 for ago in reversed(range(days))}
    first, last = min(daily), max(daily)
    types: Counter[str] = Counter()
    for day, kind, count, _ in rollups.by_type(store, first, last):
        if kind in RECORDED:
            daily[day] += count
            types[kind] += count
    clusters = rollups.by_tag(store, first, last, CLUSTER, MAX_CLUSTERS)
    found = {
        "days": days,
        "from": first,
        "to": last,
        "events": types.total(),
        "by_type": dict(types.most_common()),
        "by_category": rollups.by_category(store, first, last, RECORDED),
        "by_day": daily,
        "clusters": [{"tag": tag, "count": count, "mistakes": mistakes} for tag, count, mistakes in clusters],
        "promotion_candidates": candidates(store),
        "regressions": _regressions(store, first, last),
        # Today is not over, so it cannot be called quiet yet.
        "anomalies": [one for one in anomalies(daily) if one["z"] > 0 or one["day"] != last],
    }
    return found | {"recommendations": _recommendations(found)}


def anomalies(daily: Mapping[str, int]) -> list[Json]:
    """Days that differ from the others. The standard deviation counts as at least one event, since it can be 0."""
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


def candidates(store: Store) -> list[Json]:
    """The promotable lessons that no person has rejected. `queued` ones wait for review."""
    proposed = totals.lessons_proposed(store)
    ready = filter(None, (lessons.get(store, name) for name in promotable.ready(store, store.config.promote_threshold)))
    return [
        {"id": one.target, "title": one.title, "seen": one.seen, "applied": one.applied, "queued": status == "pending"}
        for one in ready
        if (status := proposed.get(one.target)) != "rejected"
    ]


def _regressions(store: Store, first: str, last: str) -> list[Json]:
    found: list[Json] = []
    for rule in store.rulebook.all():
        if days := rollups.of_target(store, f"rule:{rule.slug}", DESPITE_RULE, first, last):
            about = {"id": f"rule:{rule.slug}", "rule": rule.slug, "title": rule.title}
            counts = {"count": sum(count for _, count in days), "last": max(day for day, _ in days)}
            found.append(about | counts | {"enforce": None if rule.is_advice else rule.enforce})
    return sorted(found, key=lambda one: -one["count"])


def _recommendations(found: Json) -> list[str]:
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
