"""Queries usage counts for rules, lessons and proposals, from the daily totals that survive compaction.

Days are in UTC, and date ranges include both ends.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.base import clock
from hardwon.base.event import USES
from hardwon.base.rule import Rule, confidence
from hardwon.rules.recall import VALIDATIONS
from hardwon.store import marks
from hardwon.store.database import Store

_NAMES = {
    "saves": "save",
    "stops": "stopped",
    "warnings": "warning",
    "overrides": "override",
    "violations": "violation",
    "wrong": "wrong",
}
_AMONG = "type IN (SELECT value FROM json_each(?))"
SHARED = ("rule_loaded", "stopped", "save", "warning", "violation", "override", "wrong", "validated")


@dataclass
class UsageStats:
    """The usage of one rule or lesson: a count and a latest time for each type of event.

    `team` is set if the counts include other machines'.
    """

    counts: dict[str, int] = field(default_factory=dict)
    last: dict[str, str] = field(default_factory=dict)
    tokens: int = 0
    team: bool = False

    def count(self, *types: str) -> int:
        return sum(self.counts.get(one, 0) for one in types)

    def last_event_time(self, *types: str) -> str:
        return max(self.last.get(one, "") for one in types)

    @property
    def last_used(self) -> str:
        return self.last_event_time(*USES, "brain_loaded")

    @property
    def last_validated(self) -> str:
        return self.last_event_time(*VALIDATIONS)

    def as_json(self) -> dict[str, object]:
        counts = {name: self.count(one) for name, one in _NAMES.items()}
        return {"loads": self.count("rule_loaded", "brain_loaded"), **counts} | {
            "tokens": self.tokens,
            "last_used": self.last_used or None,
            "last_validated": self.last_validated or None,
            "team": self.team,
        }


def list_all(store: Store, target: str = "") -> defaultdict[str, UsageStats]:
    """Returns the usage of every rule and lesson, or only of `target`, keyed by ids such as "rule:no-npm"."""
    where = "target = :target" if target else "target != ''"
    sql = f"""SELECT target, type, count, tokens, last_at, 0 FROM totals WHERE {where}
        UNION ALL SELECT target, type, count, 0, last_at, 1 FROM team_totals WHERE {where}"""
    found: defaultdict[str, UsageStats] = defaultdict(UsageStats)
    for name, kind, count, tokens, last_at, team in store.db.execute(sql, {"target": target}):
        outcome = found[name]
        outcome.counts[kind] = outcome.counts.get(kind, 0) + count
        outcome.last[kind] = max(outcome.last.get(kind, ""), last_at)
        outcome.tokens += tokens
        outcome.team |= bool(team)
    return found


def usage_stats_for(store: Store, target: str) -> UsageStats:
    return list_all(store, target)[target]


def record_rules_first_seen(store: Store) -> None:
    """Records when each rule was first seen."""
    if marks.get(store, "rules met") != store.rulebook.stamp:
        rows = [(slug, clock.iso_timestamp()) for slug in store.rulebook.slugs()]
        with store.transaction():
            store.db.executemany("INSERT OR IGNORE INTO met VALUES (?, ?)", rows)
            marks.put(store, "rules met", store.rulebook.stamp)


def created_at(store: Store, rule: Rule) -> str:
    """Returns when the rule was created: its `created` date, or else when it was first seen."""
    row = store.db.execute("SELECT at FROM met WHERE slug = ?", (rule.slug,)).fetchone()
    met: str = row[0] if row else clock.iso_timestamp()
    return met if not rule.created or (row and met.startswith(rule.created)) else f"{rule.created}T00:00:00.000Z"


def rule_confidence(store: Store, rule: Rule, outcome: UsageStats) -> float:
    since = max(outcome.last_validated, created_at(store, rule))
    return confidence(rule.confidence, since, store.config.decay_rate)


def counts_by_type(store: Store, first: str, last: str, target: str = "") -> list[tuple[str, str, int, int]]:
    """Returns rows of (day, event type, count, tokens) between two days, overall or for one `target`."""
    if target:
        sql = "SELECT day, type, count, tokens FROM daily_targets WHERE target = ? AND day BETWEEN ? AND ?"
        return store.db.execute(sql, (target, first, last)).fetchall()
    sql = "SELECT day, type, sum(count), sum(tokens) FROM daily_types WHERE day BETWEEN ? AND ? GROUP BY day, type"
    return store.db.execute(sql, (first, last)).fetchall()


def counts_by_sentiment(store: Store, first: str, last: str) -> list[tuple[str, str, int]]:
    """Returns rows of (day, sentiment, count) for the positive and negative feedback between two days."""
    sql = """SELECT day, sentiment, sum(count) FROM daily_types
        WHERE day BETWEEN ? AND ? AND sentiment IN ('positive', 'negative') AND type IN ('feedback', 'correction')
        GROUP BY day, sentiment"""
    return store.db.execute(sql, (first, last)).fetchall()


def counts_by_category(store: Store, first: str, last: str, types: Sequence[str]) -> dict[str, int]:
    """Counts events by category between two days, the commonest first."""
    sql = f"""SELECT category, sum(count) FROM daily_types WHERE day BETWEEN ? AND ? AND category != '' AND {_AMONG}
        GROUP BY category ORDER BY 2 DESC, 1"""
    return dict(store.db.execute(sql, (first, last, json.dumps(types))).fetchall())


def counts_by_tag(store: Store, first: str, last: str, least: int, limit: int) -> list[tuple[str, int, int]]:
    """Returns rows of (tag, event count, mistake count) between two days, the commonest tag first."""
    sql = """SELECT tag, sum(count), sum(count * (type IN ('mistake', 'correction', 'debug_session'))) FROM daily_tags
        WHERE day BETWEEN ? AND ? GROUP BY tag HAVING sum(count) >= ? ORDER BY 2 DESC, 1 LIMIT ?"""
    return store.db.execute(sql, (first, last, least, limit)).fetchall()


def daily_counts(store: Store, target: str, types: Sequence[str], first: str, last: str) -> list[tuple[str, int]]:
    """Returns rows of (day, count) for one rule's or lesson's events of the given types."""
    sql = f"SELECT day, count FROM daily_targets WHERE target = ? AND {_AMONG} AND day BETWEEN ? AND ?"
    return store.db.execute(sql, (target, json.dumps(types), first, last)).fetchall()


def first_day_with_event(store: Store, target: str, kind: str) -> str | None:
    sql = "SELECT min(day) FROM daily_targets WHERE target = ? AND type = ?"
    day: str | None = store.db.execute(sql, (target, kind)).fetchone()[0]
    return day


def totals_by_event_type(store: Store) -> list[tuple[str, int, int]]:
    """Returns rows of (event type, count, tokens) over this machine's whole history."""
    return store.db.execute("SELECT type, sum(count), sum(tokens) FROM totals GROUP BY type").fetchall()


def first_uses_in_features(store: Store, slugs: list[str]) -> dict[str, str]:
    """Maps each rule or lesson that was used in any of these features to the time of its first use there."""
    sql = """SELECT target, min(first_at) FROM feature_uses
        WHERE feature IN (SELECT value FROM json_each(?)) GROUP BY target"""
    return {row[0]: row[1] for row in store.db.execute(sql, (json.dumps(slugs),))}


def recent_days_with_calls(store: Store, count: int) -> list[str]:
    """Returns the latest days on which an agent made a call, newest first."""
    sql = "SELECT day FROM daily_types WHERE type = 'call' GROUP BY day ORDER BY day DESC LIMIT ?"
    return [row[0] for row in store.db.execute(sql, (count,))]


def lessons_by_day(store: Store) -> list[tuple[str, int]]:
    return store.db.execute("SELECT substr(created_at, 1, 10), count(*) FROM lessons GROUP BY 1").fetchall()


def promotions_by_day(store: Store) -> list[tuple[str, int]]:
    """Counts promoted lessons by the day on which their rule was first seen."""
    sql = """SELECT substr(coalesce(met.at, created_at), 1, 10), count(*)
        FROM lessons LEFT JOIN met ON met.slug = lessons.rule WHERE status = 'promoted' GROUP BY 1"""
    return store.db.execute(sql).fetchall()


def lessons_by_status(store: Store) -> dict[str, int]:
    return dict(store.db.execute("SELECT status, count(*) FROM lessons GROUP BY status").fetchall())


def lesson_proposal_statuses(store: Store) -> dict[str, str]:
    """Maps each lesson's id to the status of the latest proposal to make it a rule."""
    sql = "SELECT target, status FROM proposals WHERE target LIKE 'lesson:%' ORDER BY id"
    return dict(store.db.execute(sql).fetchall())


def proposals_by_status(store: Store) -> dict[str, tuple[int, str]]:
    """Returns, for each status, the number of proposals and when the oldest was made."""
    sql = "SELECT status, count(*), min(created_at) FROM proposals GROUP BY status"
    return {status: (count, oldest) for status, count, oldest in store.db.execute(sql)}


def active_or_promoted_lesson_ids(store: Store) -> list[str]:
    """Returns the ids of the lessons that are active or promoted."""
    sql = "SELECT 'lesson:' || id FROM lessons WHERE status IN ('active', 'promoted')"
    return [row[0] for row in store.db.execute(sql)]


def daily_team_counts(store: Store, slugs: list[str]) -> list[tuple[str, str, str, int]]:
    sql = f"""SELECT substr(target, 6), type, day, count FROM daily_targets
        WHERE target IN (SELECT 'rule:' || value FROM json_each(?)) AND type IN {SHARED}"""
    return [(row[0], row[1], row[2], row[3]) for row in store.db.execute(sql, (json.dumps(slugs),))]


def replace_team_counts(store: Store, totals: list[tuple[str, str, str, int]]) -> None:
    """Replaces the team's totals. Each is a rule, a type, the time of the last one, and the count."""
    store.db.execute("DELETE FROM team_totals")
    rows = [row for row in totals if row[1] in SHARED]
    store.db.executemany("INSERT INTO team_totals (target, type, last_at, count) VALUES ('rule:' || ?, ?, ?, ?)", rows)
