"""Starts and closes features. When one passes, distillation promotes lessons and lists merge candidates.

A feature's branch has landed if its own commits, read from the reflog, reached the default branch by a merge, a
fast-forward, a rebase or a squash.
"""

import difflib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock, Timeout

from hardwon.base import clock, git, names
from hardwon.base.errors import BadInput
from hardwon.base.strings import checksum
from hardwon.guard.secrets import redact
from hardwon.loop import merging
from hardwon.loop.promotion import BatchPromotion
from hardwon.store import database, faults, features, history, lessons, marks
from hardwon.store.database import Store
from hardwon.store.features import Feature

STATUSES = {"PASS": "done", "FAIL": "failed", "ABANDONED": "abandoned"}
MAX_NAME = 200
_BUSY = "already in progress"
_SETTLED = ("complete", "skipped")
TOPIC = "learning-loop"
RAN, FAILED, SKIPPED = "auto_distillation", "distillation_failed", "distillation_skipped"
_MADE_HERE = ("commit:", "commit (amend):", "cherry-pick:", "revert:", "am:")
_IDENTITY = "--format=%at %s"  # what a rebase keeps of a commit
_DEPTH = "--max-count=2000"
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv")


def start(store: Store, slug: str, classification: str = "") -> Feature:
    """Starts a feature.

    Starting an open feature again changes only its classification; starting a closed one reopens it.
    """
    if len(classification) > MAX_NAME or not classification.isprintable():
        raise BadInput("invalid_classification", "a classification is a word, such as MICRO or SMALL")
    branch = store.workspace.branch
    landed = last_commit_if_merged(store.workspace.root, branch) if branch else ""
    with store.transaction():
        feature = _get_or_create(store, slug)
        feature.classification = classification.strip().upper() or feature.classification
        if feature.status != "in_progress" or not feature.started_at:
            feature.status, feature.started_at, feature.closed_at = "in_progress", clock.iso_timestamp(), ""
            feature.branch = branch
            # A branch may be used again: work of its own that was merged before the start closes nothing.
            marks.put(store, f"landed {feature.slug}", landed)
        features.put(store, feature)
    return feature


def close(store: Store, slug: str, verdict: str, *, distill: bool = True, background: bool = False) -> dict[str, Any]:
    """Closes a feature, and distils it if it passed. Returns `slug`, `verdict`, `status` and `distillation`."""
    verdict = verdict.strip().upper()
    if verdict not in STATUSES:
        raise BadInput("invalid_verdict", f"the verdict is {verdict!r}, but must be one of {', '.join(STATUSES)}")
    feature = _get_or_create(store, slug)
    with distillation_lock(store, feature.slug) as had:
        if not had:
            return _result_of_closing(feature, verdict, distillation_report("in_progress", _BUSY))
        with store.transaction():
            feature = _get_or_create(store, slug)
            again = feature.status == STATUSES[verdict]
            if not again:
                feature.status, feature.closed_at = STATUSES[verdict], max(clock.iso_timestamp(), feature.started_at)
                features.put(store, feature)
        if reason := _exemption_reason(store, feature):
            result = skip_distillation(store, feature, reason, for_good=True)
        elif again and distillation_state(store, feature) == "complete":
            result = skip_distillation(store, feature, "it was distilled already", for_good=False)
        elif distill and store.config.distill:
            result = run_distillation(store, feature, background)
        else:
            reason = "`distill` is off in the config" if distill else "--no-distill"
            result = skip_distillation(store, feature, reason, for_good=False)
    return _result_of_closing(feature, verdict, result)


def close_merged(store: Store) -> list[str]:
    """Closes each open feature whose own branch was merged into the default one. Returns their slugs."""
    closed = []
    for feature in features.list_all(store):
        if feature.status == "in_progress" and feature.branch:
            landed = last_commit_if_merged(store.workspace.root, feature.branch)
            if landed and landed != marks.get(store, f"landed {feature.slug}"):
                closed.append(close(store, feature.slug, "PASS", background=True)["slug"])
    return closed


def distill_overdue_features(store: Store, slug: str = "") -> list[dict[str, Any]]:
    """Distils the named feature, or every passed feature that has not been distilled. Returns results like `close`."""
    chosen = [_require_passed_feature(store, slug)] if slug else undistilled_features(store)
    results = []
    for feature in chosen:
        with distillation_lock(store, feature.slug) as had:
            if not had:
                result = distillation_report("in_progress", _BUSY)
            elif reason := _exemption_reason(store, feature):
                result = skip_distillation(store, feature, reason, for_good=True)
            else:
                result = run_distillation(store, feature)
        results.append(_result_of_closing(feature, "PASS", result))
    return results


def undistilled_features(store: Store) -> list[Feature]:
    """Returns the passed features whose lessons have not been distilled yet, unless they are exempt."""
    return [
        one
        for one in features.list_all(store)
        if one.status == "done" and distillation_state(store, one) not in _SETTLED
    ]


def distillation_state(store: Store, feature: Feature) -> str:
    """Returns how its latest distillation went: "complete", "skipped", "failed", "open", "interrupted", or empty."""
    entry = last_distillation(store, feature)
    if entry and entry["event_type"] == SKIPPED:
        return "skipped" if _exemption_reason(store, feature) else ""
    return str(entry["state"]) if entry else ""


def _exemption_reason(store: Store, feature: Feature) -> str:
    """Returns why the feature is exempt from distillation, or ""."""
    if feature.status != "done":
        return "the feature was abandoned" if feature.status == "abandoned" else "the feature failed"
    for what, classification in (("feature", feature.classification), ("project", store.config.classification)):
        if classification.upper() in store.config.skip_classifications:
            return f"the {what} is {classification}"
    return ""


def _get_or_create(store: Store, slug: str) -> Feature:
    """Returns the feature of that name in any letter case. One that was never started is created."""
    slug = redact(slug.strip().removeprefix("feature:"))
    if not names.is_safe_name(slug) or len(slug) > MAX_NAME:
        raise BadInput("invalid_slug", f"{slug[:MAX_NAME]!r} cannot name a feature; use words such as checkout-flow")
    alike = (one for one in features.list_all(store) if one.slug.lower() == slug.lower())
    return features.get(store, slug) or next(alike, Feature(slug))


def _require_passed_feature(store: Store, slug: str) -> Feature:
    feature = _get_or_create(store, slug)
    if features.get(store, feature.slug) is None:
        near = difflib.get_close_matches(slug, [one.slug for one in features.list_all(store)], 1)
        hint = f"did you mean {near[0]}?" if near else "see `hardwon feature list`"
        raise BadInput("not_found", f"no feature is called {slug!r}; {hint}")
    if feature.status != "done":
        raise BadInput("not_passed", f"{feature.slug} is {feature.status}; only a feature that passed is distilled")
    return feature


def _result_of_closing(feature: Feature, verdict: str, result: dict[str, Any]) -> dict[str, Any]:
    return {"slug": feature.slug, "verdict": verdict, "status": feature.status, "distillation": result}


@contextmanager
def distillation_lock(store: Store, slug: str) -> Iterator[bool]:
    """Tries to take a feature's distillation lock, and yields whether it succeeded. The lock dies with its process."""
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


def run_distillation(store: Store, feature: Feature, background: bool = False) -> dict[str, Any]:
    """Distils a feature: promotes its lessons and finds merge candidates. The caller must hold the feature's lock.

    A failure is recorded and reported, never raised.
    """
    target, started = f"feature:{feature.slug}", time.monotonic()
    promotion = BatchPromotion(store, feature.slug, write=not background or store.config.auto_promote)
    pairs: list[dict[str, Any]] = []
    with store.transaction():
        history.end_current_entry(store, target, "interrupted")
        history.add(store, target, RAN, "", feature.slug)
    problem = _promote_and_find_merges(store, promotion, pairs)
    result = distillation_report(
        "failed" if problem else "complete", problem, promotion, pairs, time.monotonic() - started
    )
    counts = "{promoted_count} promoted, {review_count} for review, {merge_candidate_count} merge candidates"
    counts = counts.format_map(result)
    with store.transaction():
        history.end_current_entry(store, target, result["state"])
        if problem:
            history.add(
                store,
                target,
                FAILED,
                f"{problem}; {counts}",
                feature.slug,
                end_at=clock.iso_timestamp(),
                state="failed",
            )
            told = f"distillation of {feature.slug} failed: {problem}; {counts}; `hardwon distill` goes on from there"
            history.add_notice(store, "warn", TOPIC, told)
        else:
            history.add_notice(store, "info", TOPIC, f"distillation: {counts}")
    return result


def skip_distillation(store: Store, feature: Feature, reason: str, for_good: bool) -> dict[str, Any]:
    """Records that a feature's lessons were not promoted or checked for merging, and why.

    With `for_good` the feature is exempt; otherwise its distillation is only postponed.
    """
    target = f"feature:{feature.slug}"
    with store.transaction():
        history.end_current_entry(store, target, "interrupted")
        if for_good and (last_distillation(store, feature) or {}).get("reason") != reason:
            history.add(store, target, SKIPPED, reason, feature.slug, end_at=clock.iso_timestamp(), state="skipped")
        history.add_notice(store, "info", TOPIC, f"distillation skipped for {feature.slug}: {reason}")
    return distillation_report("skipped", reason)


def last_distillation(store: Store, feature: Feature) -> dict[str, Any] | None:
    """Returns the history entry of a feature's latest distillation, or None."""
    entries = history.entries(store, f"feature:{feature.slug}")
    return next((entry for entry in reversed(entries) if entry["event_type"] in (RAN, FAILED, SKIPPED)), None)


def distillation_report(
    state: str,
    reason: str,
    promotion: BatchPromotion | None = None,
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


def _promote_and_find_merges(store: Store, promotion: BatchPromotion, pairs: list[dict[str, Any]]) -> str:
    """Promotes lessons and finds merge candidates. Returns an error message, or an empty string."""
    limit, promoted = store.config.distill_timeout_ms, False
    try:
        with database.time_limit(store, limit / 1000) as check:
            check()
            # One lesson to a transaction, so that running out of time undoes only the one in hand.
            promotion.run(lessons.ready_to_promote(store, store.config.promote_threshold), 1, check=check)
            promoted = True
            pairs += merging.find_candidates(store, promotion.feature, check)
    except TimeoutError:
        # Merge candidates are only advice: those found so far will do.
        return "" if promoted else f"it reached the time limit of {limit:,} ms"
    except Exception as error:
        if expected := database.as_expected_error(error):
            return expected.message
        faults.log(store.workspace, "distillation", error)
        return f"unexpected {type(error).__name__}: {error}"
    return ""


def last_commit_if_merged(root: str, branch: str) -> str:
    """Returns a branch's last commit if all its work is in the default branch, or else an empty string."""
    name, defaults = _default_branch(root)
    if not defaults or branch == name or not (own := _last_commit_made_on_branch(root, branch)):
        return ""
    tip = f"refs/heads/{branch}" if _ref_exists(root, f"refs/heads/{branch}") else own
    return own if any(_contains_branch_work(root, default, own, tip) for default in defaults) else ""


def _default_branch(root: str) -> tuple[str, list[str]]:
    """Returns the default branch's name, and its refs here and on the remote."""
    remote = _git_output(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix(
        "refs/remotes/origin/"
    )
    for name in filter(None, (remote, "main", "master", _git_output(root, "config", "init.defaultBranch"), "trunk")):
        if refs := [ref for ref in (f"refs/heads/{name}", f"refs/remotes/origin/{name}") if _ref_exists(root, ref)]:
            return name, refs
    return "", []


def _last_commit_made_on_branch(root: str, branch: str) -> str:
    if _ref_exists(root, f"refs/heads/{branch}"):
        return next((commit for commit, did in _reflog(root, f"refs/heads/{branch}") if did.startswith(_MADE_HERE)), "")
    # A deleted branch takes its reflog along, but HEAD's still says what was made while it was checked out.
    on_it = False
    for commit, did in _reflog(root, "HEAD"):
        if did.startswith("checkout: moving from "):
            on_it = did.startswith(f"checkout: moving from {branch} to ")
        elif on_it and did.startswith(_MADE_HERE):
            return commit
    return ""


def _contains_branch_work(root: str, default: str, own: str, tip: str) -> bool:
    merged = set(_git_output(root, "log", _IDENTITY, _DEPTH, default, "--").splitlines())
    ahead = _git_output(root, "log", _IDENTITY, _DEPTH, "--no-merges", f"{default}..{tip}", "--").splitlines()
    if merged.issuperset([_git_output(root, "log", _IDENTITY, "-1", own, "--"), *ahead]):
        return True
    squashed = _patch_ids(root, _git_output(root, "diff", *_PLAIN_DIFF, f"{default}...{tip}", "--"))
    since = ("log", "--patch", *_PLAIN_DIFF, "--format=commit %H", "--max-count=200", f"{tip}..{default}", "--")
    return bool(squashed) and squashed <= _patch_ids(root, _git_output(root, *since))


def _patch_ids(root: str, patches: str) -> set[str]:
    return {line.split()[0] for line in (git.output(root, "patch-id", stdin=patches + "\n") or "").splitlines()}


def _reflog(root: str, ref: str) -> list[list[str]]:
    """Returns a ref's reflog as (commit, action) pairs, newest first."""
    lines = _git_output(root, "log", "--walk-reflogs", "--format=%H %gs", _DEPTH, ref, "--").split("\n")
    return [line.split(" ", 1) for line in lines if " " in line]


def _ref_exists(root: str, ref: str) -> bool:
    return git.output(root, "show-ref", "--verify", "--quiet", ref) is not None


def _git_output(root: str, *args: str) -> str:
    return (git.output(root, *args) or "").strip()
