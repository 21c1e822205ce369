"""How often a known mistake is made before and after its rule, by week and by rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from functools import cache
from typing import Any

from hardwon.curate import repeats
from hardwon.db import outcomes, rollups
from hardwon.db import totals as census
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.event import DESPITE_RULE, RECORDED, REPEATS
from hardwon.model.rule import Rule

Json = dict[str, Any]

_WEEK = 7 * clock.DAY
_COUNTS = {
    "repeated": REPEATS,
    "before": ("precedent",),
    "after": DESPITE_RULE,
    "regressions": DESPITE_RULE,
    "saves": ("save",),
    "stops": ("stopped",),
    "warnings": ("warning",),
    "overrides": ("override",),
    "violations": ("violation",),
    "loads": ("rule_loaded", "brain_loaded"),
}
_week_of = cache(clock.week)


def metrics(store: Store, weeks: int = 12) -> Json:
    return {"weekly": weekly(store, weeks), "rules": by_rule(store, weeks), "totals": totals(store)} | {
        "repeats": repeats.of_rules(store, store.rulebook.all())
    }


def weekly(store: Store, weeks: int = 12, target: str = "") -> list[Json]:
    """Returns a row for each ISO week up to now, oldest first.

    With `target`, such as "rule:no-npm", that one's counts.
    """
    mondays = _mondays(weeks)
    first, last = mondays[0], _sunday(mondays[-1])
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    tokens: Counter[str] = Counter()
    for day, kind, count, cost in rollups.by_type(store, first, last, target):
        counts[_week_of(day)][kind] += count
        tokens[_week_of(day)] += cost
    for day, sentiment, count in () if target else rollups.by_sentiment(store, first, last):
        counts[_week_of(day)][sentiment] += count
    rules = store.rulebook.get_many([target.removeprefix("rule:")]) if target else store.rulebook.all()
    births = Counter(outcomes.born(store, rule)[:10] for rule in rules).items()
    lessons, promotions = ([], []) if target else (census.lessons_by_day(store), census.promotions_by_day(store))
    rows = []
    for monday in mondays:
        week, sunday = _week_of(monday), _sunday(monday)
        stock = {"rules": _within(births, "", sunday), "new_rules": _within(births, monday, sunday)}
        stock |= {"lessons": _within(lessons, "", sunday), "new_lessons": _within(lessons, monday, sunday)}
        stock |= {"promotions": _within(promotions, monday, sunday), "tokens": tokens[week]}
        rows.append({"week": week, "start": monday, **_summary(counts[week]), **stock})
    return rows


def by_rule(store: Store, weeks: int = 12) -> list[Json]:
    """Returns each rule in force, those whose mistake was made or stopped most often first."""
    mondays, found = _mondays(weeks), outcomes.list_all(store)
    rows = [_rule_row(store, rule, found[f"rule:{rule.slug}"], mondays) for rule in store.rulebook.all()]
    return sorted(rows, key=lambda row: (-row["repeated"] - row["saves"], -row["loads"]))


def totals(store: Store) -> Json:
    """Totals over this machine's whole history."""
    rows = rollups.totals(store)
    counts = Counter({kind: count for kind, count, _ in rows})
    for _, sentiment, count in rollups.by_sentiment(store, "", date.max.isoformat()):
        counts[sentiment] += count
    lessons = census.lessons_by_status(store)
    stock = {"rules": store.rulebook.size, "lessons": sum(lessons.values()), "promotions": lessons.get("promoted", 0)}
    return _summary(counts) | stock | {"tokens": sum(row[2] for row in rows)}


def _rule_row(store: Store, rule: Rule, outcome: outcomes.Outcome, mondays: list[str]) -> Json:
    target, born = f"rule:{rule.slug}", outcomes.born(store, rule)
    row: Json = {"id": target, "rule": rule.slug, "title": rule.title, "born": born, **_counted(outcome.counts)}
    repeats: Counter[str] = Counter()
    for day, count in rollups.of_target(store, target, REPEATS, mondays[0], _sunday(mondays[-1])):
        repeats[_week_of(day)] += count
    since = rollups.first_day(store, target, "precedent") or born
    return row | {
        "before_per_week": _rate(row["before"], clock.seconds(born) - clock.seconds(since)),
        "after_per_week": _rate(row["after"], clock.now() - clock.seconds(born)),
        "tokens": outcome.tokens,
        "weekly": [repeats[_week_of(monday)] for monday in mondays],
    }


def _rate(count: int, seconds: float) -> float:
    """Returns a count per week. A span under a week counts as one, so that one mistake in an hour is not 168 a week."""
    return round(count / max(1.0, seconds / _WEEK), 2)


def _summary(counts: Counter[str]) -> Json:
    by_type = {kind: counts[kind] for kind in RECORDED}
    positive, negative = counts["positive"], counts["negative"]
    # Adding zero turns -0.0 into 0.0.
    satisfaction = round((positive - negative) / (positive + negative), 2) + 0.0 if positive + negative else None
    mood = {"positive": positive, "negative": negative, "satisfaction": satisfaction}
    return {"events": sum(by_type.values()), "by_type": by_type, "calls": counts["call"], **_counted(counts), **mood}


def _counted(counts: Mapping[str, int]) -> dict[str, int]:
    return {name: sum(counts.get(kind, 0) for kind in kinds) for name, kinds in _COUNTS.items()}


def _within(days: Iterable[tuple[str, int]], first: str, last: str) -> int:
    return sum(count for day, count in days if first <= day <= last)


def _mondays(weeks: int) -> list[str]:
    today = date.fromisoformat(clock.today())
    return [(today - timedelta(days=today.weekday(), weeks=ago)).isoformat() for ago in reversed(range(weeks))]


def _sunday(monday: str) -> str:
    return (date.fromisoformat(monday) + timedelta(days=6)).isoformat()
