"""Counts by day, read from the roll-ups that outlive compaction. Days are in UTC, and both ends of a span count."""

import json
from collections.abc import Sequence

from hardwon.db.database import Store

_AMONG = "type IN (SELECT value FROM json_each(?))"


def by_type(store: Store, first: str, last: str, target: str = "") -> list[tuple[str, str, int, int]]:
    """Returns day, type, count and tokens; with `target`, that one's only."""
    if target:
        sql = "SELECT day, type, count, tokens FROM daily_targets WHERE target = ? AND day BETWEEN ? AND ?"
        return store.db.execute(sql, (target, first, last)).fetchall()
    sql = "SELECT day, type, sum(count), sum(tokens) FROM daily_types WHERE day BETWEEN ? AND ? GROUP BY day, type"
    return store.db.execute(sql, (first, last)).fetchall()


def by_sentiment(store: Store, first: str, last: str) -> list[tuple[str, str, int]]:
    """Returns day, sentiment and count of what people said about the agent's work."""
    sql = """SELECT day, sentiment, sum(count) FROM daily_types
        WHERE day BETWEEN ? AND ? AND sentiment IN ('positive', 'negative') AND type IN ('feedback', 'correction')
        GROUP BY day, sentiment"""
    return store.db.execute(sql, (first, last)).fetchall()


def by_category(store: Store, first: str, last: str, types: Sequence[str]) -> dict[str, int]:
    """The commonest first."""
    sql = f"""SELECT category, sum(count) FROM daily_types WHERE day BETWEEN ? AND ? AND category != '' AND {_AMONG}
        GROUP BY category ORDER BY 2 DESC, 1"""
    return dict(store.db.execute(sql, (first, last, json.dumps(types))).fetchall())


def by_tag(store: Store, first: str, last: str, least: int, limit: int) -> list[tuple[str, int, int]]:
    """Returns tag, count and how many of those were mistakes, the commonest first."""
    sql = """SELECT tag, sum(count), sum(count * (type IN ('mistake', 'correction', 'debug_session'))) FROM daily_tags
        WHERE day BETWEEN ? AND ? GROUP BY tag HAVING sum(count) >= ? ORDER BY 2 DESC, 1 LIMIT ?"""
    return store.db.execute(sql, (first, last, least, limit)).fetchall()


def of_target(store: Store, target: str, types: Sequence[str], first: str, last: str) -> list[tuple[str, int]]:
    """Returns day and count, for each of these types."""
    sql = f"SELECT day, count FROM daily_targets WHERE target = ? AND {_AMONG} AND day BETWEEN ? AND ?"
    return store.db.execute(sql, (target, json.dumps(types), first, last)).fetchall()


def first_day(store: Store, target: str, kind: str) -> str | None:
    sql = "SELECT min(day) FROM daily_targets WHERE target = ? AND type = ?"
    day: str | None = store.db.execute(sql, (target, kind)).fetchone()[0]
    return day


def totals(store: Store) -> list[tuple[str, int, int]]:
    """Returns type, count and tokens, over all of this machine's history."""
    return store.db.execute("SELECT type, sum(count), sum(tokens) FROM totals GROUP BY type").fetchall()


def used_in_features(store: Store, slugs: list[str]) -> dict[str, str]:
    """Returns each target that was used in any of these features, with the time of its first use there."""
    sql = """SELECT target, min(first_at) FROM feature_uses
        WHERE feature IN (SELECT value FROM json_each(?)) GROUP BY target"""
    return {row[0]: row[1] for row in store.db.execute(sql, (json.dumps(slugs),))}


def working_days(store: Store, count: int) -> list[str]:
    """The latest days on which an agent made a call, newest first."""
    sql = "SELECT day FROM daily_types WHERE type = 'call' GROUP BY day ORDER BY day DESC LIMIT ?"
    return [row[0] for row in store.db.execute(sql, (count,))]
