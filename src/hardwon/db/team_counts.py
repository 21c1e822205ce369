"""This machine's side of a team's counts."""

import json

from hardwon.db.database import Store

SHARED = ("rule_loaded", "stopped", "save", "warning", "violation", "override", "wrong", "validated")


def daily(store: Store, slugs: list[str]) -> list[tuple[str, str, str, int]]:
    sql = f"""SELECT substr(target, 6), type, day, count FROM daily_targets
        WHERE target IN (SELECT 'rule:' || value FROM json_each(?)) AND type IN {SHARED}"""
    return [(row[0], row[1], row[2], row[3]) for row in store.db.execute(sql, (json.dumps(slugs),))]


def replace(store: Store, totals: list[tuple[str, str, str, int]]) -> None:
    """Replaces the team's totals. Each is a rule, a type, the time of the last one, and the count."""
    store.db.execute("DELETE FROM team_totals")
    rows = [row for row in totals if row[1] in SHARED]
    store.db.executemany("INSERT INTO team_totals (target, type, last_at, count) VALUES ('rule:' || ?, ?, ?, ?)", rows)
