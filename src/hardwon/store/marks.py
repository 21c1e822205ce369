"""Stores small values by name: how far a transcript was read, when a job last ran, which jobs failed."""

import json
from typing import Any

from hardwon.base import clock
from hardwon.base.strings import storable
from hardwon.store.database import Store


def get(store: Store, name: str, default: Any = None) -> Any:
    row = store.db.execute("SELECT value FROM marks WHERE name = ?", (storable(name),)).fetchone()
    return json.loads(row[0]) if row else default


def put(store: Store, name: str, value: Any) -> None:
    store.db.execute("REPLACE INTO marks VALUES (?, ?)", (storable(name), json.dumps(value)))


def record_job_result(store: Store, job: str, message: str) -> None:
    store.db.execute("REPLACE INTO failed_jobs VALUES (?, ?, ?)", (job, clock.iso_timestamp(), message))


def clear_failed_jobs_except(store: Store, jobs: list[str]) -> None:
    store.db.execute(f"DELETE FROM failed_jobs WHERE job NOT IN ({', '.join('?' * len(jobs))})", jobs)


def failed_jobs(store: Store) -> list[tuple[str, str, str]]:
    """Returns the name, time and message of each maintenance job that failed."""
    return [(job, at, message) for job, at, message in store.db.execute("SELECT * FROM failed_jobs ORDER BY job")]
