"""When and where rules were used, from the roll-ups."""

import json

from hardwon.db.database import Store


def in_features(store: Store, slugs: list[str]) -> dict[str, str]:
    """Each target that was used in any of these features, with the time of its first use there."""
    sql = """SELECT target, min(first_at) FROM feature_uses
        WHERE feature IN (SELECT value FROM json_each(?)) GROUP BY target"""
    return {row[0]: row[1] for row in store.db.execute(sql, (json.dumps(slugs),))}


def working_days(store: Store, count: int) -> list[str]:
    """The latest days on which an agent made a call, newest first."""
    sql = "SELECT day FROM daily_types WHERE type = 'call' GROUP BY day ORDER BY day DESC LIMIT ?"
    return [row[0] for row in store.db.execute(sql, (count,))]
