"""How many rules, lessons and proposals there are, and since when, without loading each."""

from hardwon.db.database import Store


def lessons_by_day(store: Store) -> list[tuple[str, int]]:
    return store.db.execute("SELECT substr(created_at, 1, 10), count(*) FROM lessons GROUP BY 1").fetchall()


def promotions_by_day(store: Store) -> list[tuple[str, int]]:
    """Counts promoted lessons by the day on which their rule was first seen."""
    sql = """SELECT substr(coalesce(met.at, created_at), 1, 10), count(*)
        FROM lessons LEFT JOIN met ON met.slug = lessons.rule WHERE status = 'promoted' GROUP BY 1"""
    return store.db.execute(sql).fetchall()


def lessons_by_status(store: Store) -> dict[str, int]:
    return dict(store.db.execute("SELECT status, count(*) FROM lessons GROUP BY status").fetchall())


def lessons_proposed(store: Store) -> dict[str, str]:
    """Returns, by the lesson's target, what became of the latest proposal to make it a rule."""
    sql = "SELECT target, status FROM proposals WHERE target LIKE 'lesson:%' ORDER BY id"
    return dict(store.db.execute(sql).fetchall())


def proposals_by_status(store: Store) -> dict[str, tuple[int, str]]:
    """Returns, for each status, the number of proposals and when the oldest was made."""
    sql = "SELECT status, count(*), min(created_at) FROM proposals GROUP BY status"
    return {status: (count, oldest) for status, count, oldest in store.db.execute(sql)}


def lesson_targets(store: Store) -> list[str]:
    """Those that are active or promoted."""
    sql = "SELECT 'lesson:' || id FROM lessons WHERE status IN ('active', 'promoted')"
    return [row[0] for row in store.db.execute(sql)]
