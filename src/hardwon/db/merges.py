"""Moves the counts of a merged lesson or rule to the one that it was merged into."""

from hardwon.db.database import Store


def move_counts(store: Store, source: str, destination: str) -> None:
    """The roll-ups are moved and not copied, so the project's totals stay as they were."""
    added = "count = count + excluded.count, tokens = tokens + excluded.tokens"
    for sql in (
        f"""INSERT INTO daily_targets SELECT :to, type, day, count, tokens FROM daily_targets WHERE target = :from
            ON CONFLICT DO UPDATE SET {added}""",
        f"""INSERT INTO totals SELECT :to, type, count, tokens, last_at FROM totals WHERE target = :from
            ON CONFLICT DO UPDATE SET {added}, last_at = max(last_at, excluded.last_at)""",
        "DELETE FROM daily_targets WHERE target = :from",
        "DELETE FROM totals WHERE target = :from",
        "UPDATE OR IGNORE saves SET target = :to WHERE target = :from",
        "UPDATE proposals SET target = :to WHERE target = :from AND target GLOB 'lesson:*'",
        "UPDATE lessons SET rule = substr(:to, 6) WHERE :from GLOB 'rule:*' AND rule = substr(:from, 6)",
    ):
        store.db.execute(sql, {"from": source, "to": destination})
