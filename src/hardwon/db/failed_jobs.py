"""The jobs of `maintain` whose last run failed."""

from hardwon.db.database import Store
from hardwon.model import clock


def note(store: Store, job: str, message: str) -> None:
    store.db.execute("REPLACE INTO failed_jobs VALUES (?, ?, ?)", (job, clock.stamp(), message))


def keep_only(store: Store, jobs: list[str]) -> None:
    store.db.execute(f"DELETE FROM failed_jobs WHERE job NOT IN ({', '.join('?' * len(jobs))})", jobs)


def list_all(store: Store) -> list[tuple[str, str, str]]:
    """The name, time and message of each."""
    return [(job, at, message) for job, at, message in store.db.execute("SELECT * FROM failed_jobs ORDER BY job")]
