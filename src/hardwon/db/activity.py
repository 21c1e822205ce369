"""One rule's firings and validations over time."""

from hardwon.db import events
from hardwon.db.database import Store
from hardwon.model.event import FIRINGS, Event

# One arm a type, so that SQLite merges their indexes and stops at the limit.
_FIRINGS = " UNION ALL ".join(
    f"SELECT at, id FROM events WHERE target != '' AND target = :target AND type = '{kind}'" for kind in FIRINGS
)


def count_firings(store: Store, target: str) -> int:
    """Counts the firings that compaction has not yet archived."""
    number: int = store.db.execute(f"SELECT count(*) FROM ({_FIRINGS})", {"target": target}).fetchone()[0]
    return number


def firings(store: Store, target: str, offset: int, limit: int) -> list[Event]:
    """Returns a rule's firings, newest first."""
    page = f"{_FIRINGS} ORDER BY at DESC, id DESC LIMIT :limit OFFSET :offset"
    sql = f"SELECT * FROM events WHERE id IN (SELECT id FROM ({page})) ORDER BY at DESC, id DESC"
    return list(map(events.from_row, store.db.execute(sql, {"target": target, "limit": limit, "offset": offset})))


def marked_wrong(store: Store, target: str) -> set[int]:
    """The ids of the firings."""
    sql = "SELECT json_extract(data, '$.event') FROM events WHERE target != '' AND target = ? AND type = 'wrong'"
    return {row[0] for row in store.db.execute(sql, (target,))}


def validated_days(store: Store, target: str) -> list[str]:
    sql = "SELECT DISTINCT day FROM daily_targets WHERE target = ? AND type IN ('validated', 'save') AND count > 0"
    return sorted(row[0] for row in store.db.execute(sql, (target,)))
