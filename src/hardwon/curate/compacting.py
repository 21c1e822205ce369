"""`compact`: moves old events to archive files, and applies the retention of calls and of the hook's small files."""

import time
from typing import Any

from hardwon.curate import tracking
from hardwon.db import calls, event_archive, event_pages
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.event import RECORDED
from hardwon.state import memory

MEMORY_DAYS = 30  # since a conversation, proof or cache was last written


def compact(store: Store, days: int, dry_run: bool = False) -> dict[str, Any]:
    before, calls_before = _ago(days), _ago(store.config.call_days)
    if dry_run:
        moved = event_archive.count_older(store, before)
        kept = min(calls.MAX_CALLS, event_pages.calls_since(store, calls_before))
        expired = calls.count(store) - kept
    else:
        moved = event_archive.move(store, before, tracking.track(store).through, RECORDED)
        expired = calls.expire(store, calls_before)
        memory.expire(store.workspace, time.time() - MEMORY_DAYS * clock.DAY)
        event_archive.shrink(store)
    files = [{"name": name, "events": count} for name, count in sorted(moved.items())]
    done = {"archived": moved.total(), "before": before, "folder": event_archive.folder(store), "files": files}
    return done | {"calls_expired": expired, "dry_run": dry_run}


def _ago(days: int) -> str:
    return clock.stamp(max(0.0, clock.now() - days * clock.DAY))
