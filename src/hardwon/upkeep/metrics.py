"""Measures rules: mistakes and repeats before and after each, and which are stale or unused."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from typing import Any

from hardwon.base import clock
from hardwon.base.event import DESPITE_RULE, RECORDED, REPEATS
from hardwon.base.rule import Rule
from hardwon.base.strings import plural
from hardwon.inbox import catching_up
from hardwon.store import calls, features, history, lessons, lookup, outcomes, proposals
from hardwon.store import outcomes as census
from hardwon.store.database import Store
from hardwon.store.features import Feature
from hardwon.store.lessons import Lesson
from hardwon.store.proposals import Proposal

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
_week_of = cache(clock.iso_week)
_Json = dict[str, Any]
CHARTED = 40  # conversations on each side
PACE_SAMPLE = 5  # closings
LAG_FROM = 5  # closed features
IDLE_DAYS = 45  # of work


def metrics(store: Store, weeks: int = 12) -> Json:
    return {
        "weekly": weekly_event_counts(store, weeks),
        "rules": per_rule_metrics(store, weeks),
        "totals": all_time_totals(store),
        "repeats": repeat_stats_per_rule(store, store.rulebook.all()),
    }


def weekly_event_counts(store: Store, weeks: int = 12, target: str = "") -> list[Json]:
    """Returns a row of event counts for each recent ISO week, oldest first.

    With `target`, such as "rule:no-npm", it counts only that rule's events.
    """
    mondays = _recent_mondays(weeks)
    first, last = mondays[0], _sunday_of_week(mondays[-1])
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    tokens: Counter[str] = Counter()
    for day, kind, count, cost in outcomes.counts_by_type(store, first, last, target):
        counts[_week_of(day)][kind] += count
        tokens[_week_of(day)] += cost
    for day, sentiment, count in () if target else outcomes.counts_by_sentiment(store, first, last):
        counts[_week_of(day)][sentiment] += count
    rules = store.rulebook.get_many([target.removeprefix("rule:")]) if target else store.rulebook.all()
    births = Counter(outcomes.created_at(store, rule)[:10] for rule in rules).items()
    lessons, promotions = ([], []) if target else (census.lessons_by_day(store), census.promotions_by_day(store))
    rows = []
    for monday in mondays:
        week, sunday = _week_of(monday), _sunday_of_week(monday)
        stock = {"rules": _sum_between(births, "", sunday), "new_rules": _sum_between(births, monday, sunday)}
        stock |= {"lessons": _sum_between(lessons, "", sunday), "new_lessons": _sum_between(lessons, monday, sunday)}
        stock |= {"promotions": _sum_between(promotions, monday, sunday), "tokens": tokens[week]}
        rows.append({"week": week, "start": monday, **_summarise_counts(counts[week]), **stock})
    return rows


def per_rule_metrics(store: Store, weeks: int = 12) -> list[Json]:
    """Returns a row of metrics for each rule in force, sorted by how often its mistake was made or stopped."""
    mondays, found = _recent_mondays(weeks), outcomes.list_all(store)
    rows = [_rule_row(store, rule, found[f"rule:{rule.slug}"], mondays) for rule in store.rulebook.all()]
    last_call = calls.latest_time(store)
    for row in rows:  # with no call since the rule was made, no mistakes means nothing yet
        row["untested"] = last_call is not None and last_call < row["born"] and not row["after"]
    return sorted(rows, key=lambda row: (-row["repeated"] - row["saves"], -row["loads"]))


def all_time_totals(store: Store) -> Json:
    """Returns the totals over this machine's whole history."""
    rows = outcomes.totals_by_event_type(store)
    counts = Counter({kind: count for kind, count, _ in rows})
    for _, sentiment, count in outcomes.counts_by_sentiment(store, "", date.max.isoformat()):
        counts[sentiment] += count
    lessons = census.lessons_by_status(store)
    stock = {"rules": store.rulebook.size, "lessons": sum(lessons.values()), "promotions": lessons.get("promoted", 0)}
    return _summarise_counts(counts) | stock | {"tokens": sum(row[2] for row in rows)}


def _rule_row(store: Store, rule: Rule, outcome: outcomes.UsageStats, mondays: list[str]) -> Json:
    target, born = f"rule:{rule.slug}", outcomes.created_at(store, rule)
    row: Json = {
        "id": target,
        "rule": rule.slug,
        "title": rule.title,
        "born": born,
        **_counts_by_event_group(outcome.counts),
    }
    repeats: Counter[str] = Counter()
    for day, count in outcomes.daily_counts(store, target, REPEATS, mondays[0], _sunday_of_week(mondays[-1])):
        repeats[_week_of(day)] += count
    since = outcomes.first_day_with_event(store, target, "precedent") or born
    return row | {
        "before_per_week": _weekly_rate(row["before"], clock.to_epoch_seconds(born) - clock.to_epoch_seconds(since)),
        "after_per_week": _weekly_rate(row["after"], clock.now() - clock.to_epoch_seconds(born)),
        "tokens": outcome.tokens,
        "weekly": [repeats[_week_of(monday)] for monday in mondays],
    }


def _weekly_rate(count: int, seconds: float) -> float:
    """Returns a count per week. A span under a week counts as one, so that one mistake in an hour is not 168 a week."""
    return round(count / max(1.0, seconds / _WEEK), 2)


def _summarise_counts(counts: Counter[str]) -> Json:
    by_type = {kind: counts[kind] for kind in RECORDED}
    positive, negative = counts["positive"], counts["negative"]
    # Adding zero turns -0.0 into 0.0.
    satisfaction = round((positive - negative) / (positive + negative), 2) + 0.0 if positive + negative else None
    mood = {"positive": positive, "negative": negative, "satisfaction": satisfaction}
    return {
        "events": sum(by_type.values()),
        "by_type": by_type,
        "calls": counts["call"],
        **_counts_by_event_group(counts),
        **mood,
    }


def _counts_by_event_group(counts: Mapping[str, int]) -> dict[str, int]:
    return {name: sum(counts.get(kind, 0) for kind in kinds) for name, kinds in _COUNTS.items()}


def _sum_between(days: Iterable[tuple[str, int]], first: str, last: str) -> int:
    return sum(count for day, count in days if first <= day <= last)


def _recent_mondays(weeks: int) -> list[str]:
    today = date.fromisoformat(clock.today())
    return [(today - timedelta(days=today.weekday(), weeks=ago)).isoformat() for ago in reversed(range(weeks))]


def _sunday_of_week(monday: str) -> str:
    return (date.fromisoformat(monday) + timedelta(days=6)).isoformat()


def repeat_stats_per_rule(store: Store, rules: Sequence[Rule]) -> list[_Json]:
    """Reports, for each rule drafted from conversations, how often its subject came up before and since.

    `before` and `since` each have `asked`, `conversations`, and a `chart` with a 1 or a 0 for each recent conversation.
    The most repeated rule comes first.
    """
    sources: defaultdict[str, list[Proposal]] = defaultdict(list)
    for proposal in proposals.list_all(store, "accepted"):
        if (not proposal.amends or proposal.origin == "ignored") and any(
            one.get("conversation") for one in proposal.evidence
        ):
            sources[proposal.rule.slug].append(proposal)
    if not (measured := [rule for rule in rules if rule.slug in sources]):
        return []
    catching_up.find_repeats(store)
    spans = cache(lambda by_calls: proposals.conversation_time_spans(store, by_calls))
    rows = []
    for rule in measured:
        cited = [piece for one in sources[rule.slug] for piece in one.evidence if piece.get("conversation")]
        times = proposals.repeat_occurrences(store, [one.id for one in sources[rule.slug]])
        times += [(piece["conversation"], piece["at"]) for piece in cited]
        is_failure = all("error" in piece for piece in cited)
        row = {"rule": rule.slug, "title": rule.title, "kind": "failure" if is_failure else "request"}
        rows.append(row | _count_repeats_before_and_after(times, spans(is_failure), outcomes.created_at(store, rule)))
    return sorted(rows, key=lambda row: -row["before"]["asked"] - row["since"]["asked"])


def format_repeat_stats(row: _Json) -> str:
    before, since = row["before"], row["since"]
    verb = "Failed" if row["kind"] == "failure" else "Asked"
    later = (
        f"{since['asked']:,} of {since['conversations']:,} since"
        if since["conversations"]
        else "with no conversation since"
    )
    return f"{verb} in {before['asked']:,} of {plural(before['conversations'], 'conversation')} before, {later}."


def _count_repeats_before_and_after(
    times: list[tuple[str, str]], spans: dict[str, tuple[str, str]], born: str
) -> _Json:
    """Counts repeats before and after a rule was made.

    A conversation that went on while the rule was made counts on both sides only if the matter came up again.
    """
    asked = {
        "before": {name: at for name, at in times if at <= born},
        "since": {name: at for name, at in times if at > born},
    }
    began = {
        "before": {name: first for name, (first, _) in spans.items() if first <= born},
        "since": {name: first for name, (first, _) in spans.items() if first > born},
    }
    found = {}
    for side, names in asked.items():
        held = names | began[side]
        chart = [int(name in names) for name in sorted(held, key=held.__getitem__)]
        found[side] = {"asked": len(names), "conversations": len(held), "chart": chart[-CHARTED:]}
    return found


def unused_rules(store: Store) -> list[Rule]:
    return (
        []
        if skips_unused_rule_check(store)
        else list(
            {
                rule.slug: rule for rule in rules_unused_in_last_features(store) + rules_unused_in_last_days(store)
            }.values()
        )
    )


def skips_unused_rule_check(store: Store) -> bool:
    return store.config.classification in store.config.skip_classifications


def closed_features_until_stale(store: Store) -> int:
    """Returns the number of closed features after which an unused rule counts as stale.

    It is higher if features are long.
    """
    times = [clock.to_epoch_seconds(feature.closed_at) for feature in _closed_features(store)[-PACE_SAMPLE:]]
    mean_days = (times[-1] - times[0]) / (len(times) - 1) / clock.DAY if len(times) > 1 else 0
    return max(store.config.staleness_window, math.ceil(mean_days / 7))


def rules_unused_in_last_features(store: Store) -> list[Rule]:
    """Returns the older rules that were neither loaded nor fired during the latest closed features."""
    closed, count = _closed_features(store), closed_features_until_stale(store)
    if len(closed) < count:
        return []
    used = outcomes.first_uses_in_features(store, [feature.slug for feature in closed[-count:]])
    # A feature that was never started began when the one before it closed.
    first, before = closed[-count], closed[:-count]
    guess = before[-1].closed_at if before else min([first.closed_at, *used.values()])
    began = min([first.started_at or guess, *filter(None, (feature.started_at for feature in closed[-count:]))])
    return [rule for rule in _rules_unused_since(store, began) if f"rule:{rule.slug}" not in used]


def rules_unused_in_last_days(store: Store) -> list[Rule]:
    """Returns the rules that went unused through many working days, for a project that closes no features."""
    days = outcomes.recent_days_with_calls(store, IDLE_DAYS)
    return (
        _rules_unused_since(store, days[-1])
        if len(days) == IDLE_DAYS and len(_closed_features(store)) < closed_features_until_stale(store)
        else []
    )


def lessons_with_unused_rules(store: Store) -> list[Lesson]:
    """Returns the promoted lessons whose rule has not been used since."""
    found = outcomes.list_all(store)
    unused = []
    for lesson in lessons.list_all(store, "promoted"):
        if rule := store.rulebook.get(lesson.rule):
            entries = [
                one["start_at"] for one in history.entries(store, lesson.target) if one["event_type"] == "promoted"
            ]
            if found[f"rule:{rule.slug}"].last_used < max(entries, default=outcomes.created_at(store, rule)):
                unused.append(lesson)
    return unused


def undistilled_features(store: Store) -> list[Feature]:
    done = [feature for feature in _closed_features(store) if feature.status == "done"]
    if len(done) < LAG_FROM:
        return []
    entries = history.entries(store, *(f"feature:{feature.slug}" for feature in done))
    settled = {
        entry["target"]
        for entry in entries
        if entry["event_type"] == "distillation_skipped"
        or (entry["event_type"], entry["state"]) == ("auto_distillation", "complete")
    }
    return [feature for feature in done if f"feature:{feature.slug}" not in settled]


def _closed_features(store: Store) -> list[Feature]:
    return [feature for feature in features.list_all(store) if feature.closed_at and feature.status != "abandoned"]


def _rules_unused_since(store: Store, since: str) -> list[Rule]:
    """Returns the rules that have not been shown or fired since a time.

    Personal rules are left out, since another project may use them. So are rules that quote an instruction line, since
    the agent reads that line instead. Restoring a rule resets its age.
    """
    found = outcomes.list_all(store)
    own = {item.name for item in lookup.list_in_force(store, "rule") if item.folder == store.workspace.rules}
    unused = [
        rule
        for rule in store.rulebook.all()
        if rule.slug in own and not rule.quote and found[f"rule:{rule.slug}"].last_used < since
    ]
    unused = [rule for rule in unused if outcomes.created_at(store, rule) <= since]
    entries = history.entries(store, *(f"rule:{rule.slug}" for rule in unused)) if unused else []
    restored = {one["target"] for one in entries if one["event_type"] == "restored" and one["start_at"] > since}
    return [rule for rule in unused if f"rule:{rule.slug}" not in restored]
