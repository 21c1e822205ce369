"""Which lessons are ready to be promoted or compared, found without reading them all."""

from hardwon.db.database import Store

_TOUCHED = """(feature = :feature COLLATE NOCASE OR 'lesson:' || id IN (
    SELECT target FROM events WHERE type IN ('lesson_seen', 'lesson_applied') AND feature = :feature COLLATE NOCASE))"""


def ready(store: Store, threshold: int, feature: str = "") -> list[str]:
    """The ids of the active lessons that were seen, or applied, often enough; the most often first.

    With a feature, those that belong only to other features are left out.
    """
    sql = f"""SELECT id FROM totals JOIN lessons ON id = substr(target, 8)
        WHERE target > 'lesson:' AND target < 'lesson;' AND totals.type IN ('lesson_seen', 'lesson_applied')
            AND count >= :threshold AND status = 'active' AND (:feature = '' OR feature IN ('', :branch) OR {_TOUCHED})
        GROUP BY number ORDER BY max(count) DESC, number"""
    values = {"threshold": min(threshold, 2**62), "feature": feature, "branch": store.workspace.branch}
    return [row[0] for row in store.db.execute(sql, values)]


def latest(store: Store, limit: int, feature: str = "") -> list[str]:
    """The ids of the newest lessons in use; with a feature, of those that were added, seen or applied in it."""
    sql = f"""SELECT id FROM lessons WHERE status IN ('active', 'promoted') AND (:feature = '' OR {_TOUCHED})
        ORDER BY number DESC LIMIT :limit"""
    return [row[0] for row in store.db.execute(sql, {"feature": feature, "limit": limit})]
