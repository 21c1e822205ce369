"""Runs whatever upkeep is due, each job on its own: compaction, tracking and the weekly reports."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import filelock

from hardwon import clients
from hardwon.base import clock, files, memory
from hardwon.base.errors import CorruptData, LockTimeout
from hardwon.base.event import RECORDED
from hardwon.base.rule import STALE_BELOW
from hardwon.base.strings import plural
from hardwon.base.workspace import Workspace, personal_rules_folder
from hardwon.guard.secrets import redact
from hardwon.inbox import catching_up
from hardwon.inbox.proof.backtests import LATEST_CALLS
from hardwon.loop import patterns as finding
from hardwon.loop.patterns import save_report
from hardwon.store import calls, database, event_archive, events, faults, history, items, marks
from hardwon.store.database import Store
from hardwon.upkeep import metrics as measuring
from hardwon.upkeep import tracking

MEMORY_DAYS = 30  # since a conversation, proof or cache was last written
Json = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """A maintenance job.

    It runs once in each `period`, such as a day, or every time if it has none. `run` returns a summary of what it did.
    """

    name: str
    run: Callable[[Store], str]
    period: Callable[[str], str] | None = None


def maintain(store: Store, force: bool = False, wait: bool = True) -> dict[str, Any]:
    """Runs the maintenance jobs that are due.

    Raises LockTimeout if another run, or another writer, does not give way. A job that fails stays due.
    """
    lock = filelock.FileLock(os.path.join(store.workspace.private_folder(), "maintain.lock"))
    try:
        lock.acquire(store.lock_timeout if wait else 0)
    except filelock.Timeout:
        raise LockTimeout("locked", "another `hardwon maintain` is still running; try again") from None
    try:
        jobs = [_run_job(store, job, force) for job in _jobs()]
    finally:
        lock.release()
    names = {status: [job["job"] for job in jobs if job["status"] == status] for status in ("ran", "failed")}
    with contextlib.suppress(sqlite3.Error):
        marks.clear_failed_jobs_except(store, names["failed"])
    return {"jobs": jobs, **names}


def _jobs() -> list[Job]:
    jobs = [
        Job("repeats", _find_repeats),
        Job("proofs", _backtest_pending_proposals),
        Job("track", _link_new_events),
        Job("promote", _promote_lessons),
        Job("features", _close_merged_features),
        Job("metrics", _save_metrics, _day_of),
        Job("report", _save_pattern_report, clock.iso_week),
        Job("compact", _run_compaction_job, _day_of),
        Job("backup", _back_up),
    ]
    return [*jobs, Job("team", _sync_team)] if os.environ.get("HARDWON_TEAM_URL") else jobs


def _run_job(store: Store, job: Job, force: bool) -> dict[str, str]:
    mark = f"last ran {job.name}"
    last = marks.get(store, mark)
    if job.period and last and not force and job.period(last) == job.period(clock.iso_timestamp()):
        return {"job": job.name, "status": "not due", "message": ""}
    try:
        message = job.run(store)
        marks.put(store, mark, clock.iso_timestamp())
    except Exception as error:
        explained = database.as_expected_error(error)
        if isinstance(explained, LockTimeout):
            raise  # every later job would only wait as long again
        message = redact(explained.message if explained else f"unexpected {type(error).__name__}: {error}")
        try:
            marks.record_job_result(store, job.name, message)
            history.add_notice(store, "warn", "maintain", f"upkeep's job `{job.name}` failed: {message}")
        except sqlite3.Error:  # the database failed as the job did
            explained = None
        if not explained:
            faults.log(store.workspace, f"maintain {job.name}", error)
        return {"job": job.name, "status": "failed", "message": message}
    return {"job": job.name, "status": "ran", "message": message}


def _day_of(at: str) -> str:
    return at[:10]


def _find_repeats(store: Store) -> str:
    catching_up.find_repeats(store)
    return plural(len(items.unannounced_repeats(store)), "new repeat")


def _backtest_pending_proposals(store: Store) -> str:
    """Replays pending proposals over a long call history in the background, so that `review` need not wait for it."""
    from hardwon.inbox import reviewing

    is_long = calls.count(store) > LATEST_CALLS
    return f"{plural(len(reviewing.proposals_with_backtests(store, None)) if is_long else 0, 'proposal')} replayed"


def _link_new_events(store: Store) -> str:
    return plural(tracking.link_new_events(store).counts.total(), "new link")


def _save_metrics(store: Store) -> str:
    return store.workspace.relative(save_report(store.workspace, "metrics", up_to_date_metrics(store)))


def _save_pattern_report(store: Store) -> str:
    return store.workspace.relative(find_and_save_patterns(store)["report"])


def _run_compaction_job(store: Store) -> str:
    _remove_temporary_files(store.workspace)
    done = compact_event_history(store, store.config.event_days)
    return f"{plural(done['archived'], 'event')} archived, {plural(done['calls_expired'], 'old call')} forgotten"


def _remove_temporary_files(workspace: Workspace) -> None:
    """Removes the temporary files that killed processes left."""
    folders = [
        top for tree in (workspace.private, workspace.folder, personal_rules_folder()) for top, _, _ in os.walk(tree)
    ]
    settings = [os.path.join(workspace.root, os.path.expanduser(name)) for name in clients.HOOK_FILES]
    for folder in {workspace.root, *folders, *map(os.path.dirname, settings)}:
        files.remove_old_temp_files(folder)


# These import late, so that a missing extra costs one job only.
def _promote_lessons(store: Store) -> str:
    from hardwon.loop import promotion

    done = promotion.promote(store, write=store.config.auto_promote)
    return f"{done['promoted_count']:,} promoted, {done['review_count']:,} queued for review"


def _close_merged_features(store: Store) -> str:
    from hardwon.loop import features

    closed = features.close_merged(store)
    return f"closed {', '.join(closed)}" if closed else "none was merged"


def _back_up(store: Store) -> str:
    from hardwon.store import backups

    path = backups.back_up_and_rotate(store)
    if damaged := backups.damaged_backups(store.workspace):
        name = store.workspace.relative(damaged[0])
        raise CorruptData("corrupt_backup", f"{name} is damaged; run `hardwon doctor --fix`")
    return store.workspace.relative(path) if path else "today's is there"


def _sync_team(store: Store) -> str:
    from hardwon.loop import team

    team.sync(store)
    return "synced"


def compact_event_history(store: Store, days: int, dry_run: bool = False) -> dict[str, Any]:
    before, calls_before = _days_ago(days), _days_ago(store.config.call_days)
    if dry_run:
        moved = event_archive.count_older(store, before)
        kept = min(calls.MAX_CALLS, events.count_calls_since(store, calls_before))
        expired = calls.count(store) - kept
    else:
        moved = event_archive.archive_old_events(store, before, tracking.link_new_events(store).through, RECORDED)
        expired = calls.expire(store, calls_before)
        memory.remove_old_state(store.workspace, time.time() - MEMORY_DAYS * clock.DAY)
        event_archive.vacuum_if_mostly_empty(store)
    files = [{"name": name, "events": count} for name, count in sorted(moved.items())]
    done = {"archived": moved.total(), "before": before, "folder": event_archive.folder(store), "files": files}
    return done | {"calls_expired": expired, "dry_run": dry_run}


def _days_ago(days: int) -> str:
    return clock.iso_timestamp(max(0.0, clock.now() - days * clock.DAY))


def up_to_date_metrics(store: Store, weeks: int = 12) -> Json:
    """Returns the metrics. `tracked` is false if some events still wait for `track`."""
    tracked = tracking.link_events_with_time_limit(store)
    return measuring.metrics(store, weeks) | {"tracked": tracked}


def find_and_save_patterns(store: Store, days: int = 7) -> Json:
    """Finds patterns in recent events, and saves them as this week's report."""
    from hardwon.loop.audit import audit

    tracked = tracking.link_events_with_time_limit(store)
    found = finding.build_pattern_report(store, days) | {"tracked": tracked}
    path = save_report(store.workspace, "patterns", found) if store.writable else None
    graded = audit(store)
    return found | {
        "report": path,
        "audit": {name: graded[name] for name in ("grade", "score", "graded", "failed", "next")},
    }


def confidence_decay_report(store: Store, dry_run: bool = False) -> Json:
    """Returns each item's confidence, lowest first, and flags those that have become stale."""
    from hardwon.upkeep import describing

    if not dry_run:
        tracking.link_events_with_time_limit(store)  # a success that is not linked yet would leave its rule stale
    summaries = [one for one in describing.list_rules(store) if one["status"] != "broken"] + describing.lesson_list(
        store
    )
    stale = [one["id"] for one in summaries if one["stale"]]
    before = marks.get(store, "flagged stale", {})
    flags = {name: before.get(name, clock.iso_timestamp()) for name in stale if name in before or not dry_run}
    if not dry_run:
        with store.transaction():
            marks.put(store, "flagged stale", flags)
    items: list[Json] = [
        {name: one[name] for name in ("id", "title", "confidence", "stale")}
        | {"flagged": one["id"] in flags, "flagged_at": flags.get(one["id"])}
        for one in sorted(summaries, key=lambda one: one["confidence"])
    ]
    rules = sum(one["id"].startswith("rule:") for one in items)
    mean = round(sum(one["confidence"] for one in items) / len(items), 4) if items else None
    totals = {"rules": rules, "lessons": len(items) - rules, "stale": len(stale), "mean_confidence": mean}
    totals["newly_flagged"] = len(flags.keys() - before)
    return {"items": items, "totals": totals, "stale_below": STALE_BELOW, "dry_run": dry_run}
