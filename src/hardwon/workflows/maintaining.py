"""`maintain`: runs whatever upkeep is due, each job on its own."""

import contextlib
import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import filelock

from hardwon import clients
from hardwon.curate import compacting, tracking
from hardwon.db import database, failed_jobs, items, marks, notices
from hardwon.db.database import Store
from hardwon.disk import files, weekly_reports
from hardwon.disk.workspace import Workspace, personal_rules
from hardwon.inbox import catching_up
from hardwon.model import clock
from hardwon.model.errors import Corrupt, Locked
from hardwon.model.redaction import redact
from hardwon.model.strings import plural
from hardwon.state import faults
from hardwon.workflows import surveying


@dataclass(frozen=True)
class Job:
    """It is due unless it last ran in the same `period` as now; with no period, always. `run` says what it did."""

    name: str
    run: Callable[[Store], str]
    period: Callable[[str], str] | None = None


def maintain(store: Store, force: bool = False, wait: bool = True) -> dict[str, Any]:
    """Runs the upkeep that is due.

    Raises Locked if another run, or another writer, does not give way. A job that fails stays due.
    """
    lock = filelock.FileLock(os.path.join(store.workspace.private_folder(), "maintain.lock"))
    try:
        lock.acquire(store.patience if wait else 0)
    except filelock.Timeout:
        raise Locked("locked", "another `hardwon maintain` is still running; try again") from None
    try:
        jobs = [_attempt(store, job, force) for job in _jobs()]
    finally:
        lock.release()
    names = {status: [job["job"] for job in jobs if job["status"] == status] for status in ("ran", "failed")}
    with contextlib.suppress(sqlite3.Error):
        failed_jobs.keep_only(store, names["failed"])
    return {"jobs": jobs, **names}


def _jobs() -> list[Job]:
    jobs = [
        Job("repeats", _find_repeats),
        Job("track", _track),
        Job("promote", _promote),
        Job("features", _close_merged),
        Job("metrics", _keep_metrics, _day),
        Job("report", _keep_patterns, clock.week),
        Job("compact", _compact, _day),
        Job("backup", _back_up),
    ]
    return [*jobs, Job("team", _sync_team)] if os.environ.get("HARDWON_TEAM_URL") else jobs


def _attempt(store: Store, job: Job, force: bool) -> dict[str, str]:
    mark = f"last ran {job.name}"
    last = marks.get(store, mark)
    if job.period and last and not force and job.period(last) == job.period(clock.stamp()):
        return {"job": job.name, "status": "not due", "message": ""}
    try:
        message = job.run(store)
        marks.put(store, mark, clock.stamp())
    except Exception as error:
        explained = database.explain(error)
        if isinstance(explained, Locked):
            raise  # every later job would only wait as long again
        message = redact(explained.message if explained else f"unexpected {type(error).__name__}: {error}")
        try:
            failed_jobs.note(store, job.name, message)
            notices.give(store, "warn", "maintain", f"upkeep's job `{job.name}` failed: {message}")
        except sqlite3.Error:  # the database failed as the job did
            explained = None
        if not explained:
            faults.log(store.workspace, f"maintain {job.name}", error)
        return {"job": job.name, "status": "failed", "message": message}
    return {"job": job.name, "status": "ran", "message": message}


def _day(at: str) -> str:
    return at[:10]


def _find_repeats(store: Store) -> str:
    catching_up.with_repeats(store)
    return plural(len(items.untold(store)), "new repeat")


def _track(store: Store) -> str:
    return plural(tracking.track(store).counts.total(), "new link")


def _keep_metrics(store: Store) -> str:
    return store.workspace.relative(weekly_reports.keep(store.workspace, "metrics", surveying.metrics(store)))


def _keep_patterns(store: Store) -> str:
    return store.workspace.relative(surveying.patterns(store)["report"])


def _compact(store: Store) -> str:
    _remove_unfinished(store.workspace)
    done = compacting.compact(store, store.config.event_days)
    return f"{plural(done['archived'], 'event')} archived, {plural(done['calls_expired'], 'old call')} forgotten"


def _remove_unfinished(workspace: Workspace) -> None:
    """Removes the temporary files that killed processes left."""
    folders = [top for tree in (workspace.private, workspace.folder, personal_rules()) for top, _, _ in os.walk(tree)]
    settings = [os.path.join(workspace.root, os.path.expanduser(name)) for name in clients.HOOK_FILES]
    for folder in {workspace.root, *folders, *map(os.path.dirname, settings)}:
        files.remove_abandoned(folder)


# These import late, so that a missing extra costs one job only.
def _promote(store: Store) -> str:
    from hardwon.loop import promotion

    done = promotion.promote(store, write=store.config.auto_promote)
    return f"{done['promoted_count']:,} promoted, {done['review_count']:,} queued for review"


def _close_merged(store: Store) -> str:
    from hardwon.loop import features

    closed = features.close_merged(store)
    return f"closed {', '.join(closed)}" if closed else "none was merged"


def _back_up(store: Store) -> str:
    from hardwon.db import backups

    path = backups.rotate(store)
    if damaged := backups.damaged(store.workspace):
        name = store.workspace.relative(damaged[0])
        raise Corrupt("corrupt_backup", f"{name} is damaged; run `hardwon doctor --fix`")
    return store.workspace.relative(path) if path else "today's is there"


def _sync_team(store: Store) -> str:
    from hardwon.exchange import team

    team.sync(store)
    return "synced"
