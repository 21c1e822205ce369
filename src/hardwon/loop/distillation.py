"""Distillation: when a feature passes, promotes lessons and lists merge candidates, within a time limit."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock, Timeout

from hardwon.db import database, deadline, history, notices, promotable
from hardwon.db.database import Store
from hardwon.db.features import Feature
from hardwon.loop import candidates
from hardwon.loop.promotion import Promotion
from hardwon.model import clock
from hardwon.model.strings import checksum
from hardwon.state import faults

TOPIC = "learning-loop"
RAN, FAILED, SKIPPED = "auto_distillation", "distillation_failed", "distillation_skipped"


@contextmanager
def lock(store: Store, slug: str) -> Iterator[bool]:
    """Yields whether the lock was acquired. The system releases it if its process dies."""
    held = FileLock(os.path.join(store.workspace.private_folder("locks"), f"feature-{checksum(slug.lower())}.lock"))
    try:
        held.acquire(timeout=0)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        held.release()


def run(store: Store, feature: Feature, background: bool = False) -> dict[str, Any]:
    """Distils a feature. Call with the feature's lock. A failure is recorded and reported, never raised."""
    target, started = f"feature:{feature.slug}", time.monotonic()
    promotion = Promotion(store, feature.slug, write=not background or store.config.auto_promote)
    pairs: list[dict[str, Any]] = []
    with store.transaction():
        history.close(store, target, "interrupted")
        history.add(store, target, RAN, "", feature.slug)
    problem = _work(store, promotion, pairs)
    result = report("failed" if problem else "complete", problem, promotion, pairs, time.monotonic() - started)
    counts = "{promoted_count} promoted, {review_count} for review, {merge_candidate_count} merge candidates"
    counts = counts.format_map(result)
    with store.transaction():
        history.close(store, target, result["state"])
        if problem:
            history.add(
                store, target, FAILED, f"{problem}; {counts}", feature.slug, end_at=clock.stamp(), state="failed"
            )
            told = f"distillation of {feature.slug} failed: {problem}; {counts}; `hardwon distill` goes on from there"
            notices.give(store, "warn", TOPIC, told)
        else:
            notices.give(store, "info", TOPIC, f"distillation: {counts}")
    return result


def skip(store: Store, feature: Feature, reason: str, for_good: bool) -> dict[str, Any]:
    """Records that a distillation was skipped.

    With `for_good` the feature is exempt; otherwise its distillation is only postponed.
    """
    target = f"feature:{feature.slug}"
    with store.transaction():
        history.close(store, target, "interrupted")
        if for_good and (last(store, feature) or {}).get("reason") != reason:
            history.add(store, target, SKIPPED, reason, feature.slug, end_at=clock.stamp(), state="skipped")
        notices.give(store, "info", TOPIC, f"distillation skipped for {feature.slug}: {reason}")
    return report("skipped", reason)


def last(store: Store, feature: Feature) -> dict[str, Any] | None:
    """The latest entry about its distillation."""
    entries = history.entries(store, f"feature:{feature.slug}")
    return next((entry for entry in reversed(entries) if entry["event_type"] in (RAN, FAILED, SKIPPED)), None)


def report(
    state: str,
    reason: str,
    promotion: Promotion | None = None,
    pairs: list[dict[str, Any]] | None = None,
    seconds: float = 0.0,
) -> dict[str, Any]:
    """Builds a distillation's report. `state` is "complete", "failed", "skipped" or "in_progress"."""
    done = {name: promotion.done[name] if promotion else [] for name in ("promoted", "review", "linked")}
    return {
        "state": state,
        "reason": reason or None,
        "promoted_count": len(done["promoted"]),
        "review_count": len(done["review"]),
        "merge_candidate_count": len(pairs or []),
        "duration_ms": round(seconds * 1000),
        **done,
        "merge_candidates": pairs or [],
    }


def _work(store: Store, promotion: Promotion, pairs: list[dict[str, Any]]) -> str:
    """Returns an error message, or "" on success."""
    limit, promoted = store.config.distill_timeout_ms, False
    try:
        with deadline.limited(store, limit / 1000) as check:
            check()
            # One lesson to a transaction, so that running out of time undoes only the one in hand.
            promotion.run(promotable.ready(store, store.config.promote_threshold), 1, check=check)
            promoted = True
            pairs += candidates.find(store, promotion.feature, check)
    except TimeoutError:
        # Merge candidates are only advice: those found so far will do.
        return "" if promoted else f"it reached the time limit of {limit:,} ms"
    except Exception as error:
        if expected := database.explain(error):
            return expected.message
        faults.log(store.workspace, "distillation", error)
        return f"unexpected {type(error).__name__}: {error}"
    return ""
