"""Stores features: named periods of work, under which loads and lessons are filed."""

from dataclasses import asdict, dataclass

from hardwon.store.database import Store


@dataclass
class Feature:
    slug: str
    classification: str = ""
    status: str = "in_progress"
    branch: str = ""
    started_at: str = ""
    closed_at: str = ""


def feature_at(store: Store, when: str, branch: str) -> str:
    """Returns the feature that was open at a time, preferring one on this branch. With none, returns the branch."""
    sql = """SELECT slug FROM features
        WHERE started_at != '' AND started_at <= :when AND (status = 'in_progress' OR closed_at > :when)
        ORDER BY branch = :branch DESC, started_at DESC, rowid DESC LIMIT 1"""
    row = store.db.execute(sql, {"when": when, "branch": branch}).fetchone()
    return str(row[0]) if row else branch


def get(store: Store, slug: str) -> Feature | None:
    row = store.db.execute("SELECT * FROM features WHERE slug = ?", (slug,)).fetchone()
    return Feature(**row) if row else None


def put(store: Store, feature: Feature) -> None:
    sql = "REPLACE INTO features VALUES (:slug, :classification, :status, :branch, :started_at, :closed_at)"
    store.db.execute(sql, asdict(feature))


def list_all(store: Store) -> list[Feature]:
    """Lists the closed features in the order of closing, then the open ones."""
    sql = "SELECT * FROM features ORDER BY closed_at = '', closed_at, started_at, rowid"
    return [Feature(**row) for row in store.db.execute(sql)]
