"""Starting and closing features, and deciding which of them are distilled."""

import difflib
from typing import Any

from hardwon.db import features, marks
from hardwon.db.database import Store
from hardwon.db.features import Feature
from hardwon.disk import merged_branches
from hardwon.loop import distillation
from hardwon.model import clock, names
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact

STATUSES = {"PASS": "done", "FAIL": "failed", "ABANDONED": "abandoned"}
MAX_NAME = 200
_BUSY = "already in progress"
_SETTLED = ("complete", "skipped")


def start(store: Store, slug: str, classification: str = "") -> Feature:
    """Starts a feature.

    Starting an open feature again changes only its classification; starting a closed one reopens it.
    """
    if len(classification) > MAX_NAME or not classification.isprintable():
        raise BadInput("invalid_classification", "a classification is a word, such as MICRO or SMALL")
    branch = store.workspace.branch
    landed = merged_branches.landed(store.workspace.root, branch) if branch else ""
    with store.transaction():
        feature = _named(store, slug)
        feature.classification = classification.strip().upper() or feature.classification
        if feature.status != "in_progress" or not feature.started_at:
            feature.status, feature.started_at, feature.closed_at = "in_progress", clock.stamp(), ""
            feature.branch = branch
            # A branch may be used again: work of its own that was merged before the start closes nothing.
            marks.put(store, f"landed {feature.slug}", landed)
        features.put(store, feature)
    return feature


def close(store: Store, slug: str, verdict: str, *, distill: bool = True, background: bool = False) -> dict[str, Any]:
    """Returns `slug`, `verdict`, `status` and `distillation`. Background work writes no rule without `auto_promote`."""
    verdict = verdict.strip().upper()
    if verdict not in STATUSES:
        raise BadInput("invalid_verdict", f"the verdict is {verdict!r}, but must be one of {', '.join(STATUSES)}")
    feature = _named(store, slug)
    with distillation.lock(store, feature.slug) as had:
        if not had:
            return _closed(feature, verdict, distillation.report("in_progress", _BUSY))
        with store.transaction():
            feature = _named(store, slug)
            again = feature.status == STATUSES[verdict]
            if not again:
                feature.status, feature.closed_at = STATUSES[verdict], max(clock.stamp(), feature.started_at)
                features.put(store, feature)
        if reason := _exemption(store, feature):
            result = distillation.skip(store, feature, reason, for_good=True)
        elif again and state(store, feature) == "complete":
            result = distillation.skip(store, feature, "it was distilled already", for_good=False)
        elif distill and store.config.distill:
            result = distillation.run(store, feature, background)
        else:
            reason = "`distill` is off in the config" if distill else "--no-distill"
            result = distillation.skip(store, feature, reason, for_good=False)
    return _closed(feature, verdict, result)


def close_merged(store: Store) -> list[str]:
    """Closes each open feature whose own branch was merged into the default one. Returns their slugs."""
    closed = []
    for feature in features.list_all(store):
        if feature.status == "in_progress" and feature.branch:
            landed = merged_branches.landed(store.workspace.root, feature.branch)
            if landed and landed != marks.get(store, f"landed {feature.slug}"):
                closed.append(close(store, feature.slug, "PASS", background=True)["slug"])
    return closed


def catch_up(store: Store, slug: str = "") -> list[dict[str, Any]]:
    """Distils one feature, or each that passed and missed it. Results are as those of `close`."""
    chosen = [_passed(store, slug)] if slug else missed(store)
    results = []
    for feature in chosen:
        with distillation.lock(store, feature.slug) as had:
            if not had:
                result = distillation.report("in_progress", _BUSY)
            elif reason := _exemption(store, feature):
                result = distillation.skip(store, feature, reason, for_good=True)
            else:
                result = distillation.run(store, feature)
        results.append(_closed(feature, "PASS", result))
    return results


def missed(store: Store) -> list[Feature]:
    """The features that passed, and were neither distilled to the end nor recorded as exempt."""
    return [one for one in features.list_all(store) if one.status == "done" and state(store, one) not in _SETTLED]


def state(store: Store, feature: Feature) -> str:
    """Returns how its latest distillation went: "complete", "skipped", "failed", "open", "interrupted", or empty."""
    entry = distillation.last(store, feature)
    if entry and entry["event_type"] == distillation.SKIPPED:
        return "skipped" if _exemption(store, feature) else ""
    return str(entry["state"]) if entry else ""


def _exemption(store: Store, feature: Feature) -> str:
    """Returns why the feature is exempt from distillation, or ""."""
    if feature.status != "done":
        return "the feature was abandoned" if feature.status == "abandoned" else "the feature failed"
    for what, classification in (("feature", feature.classification), ("project", store.config.classification)):
        if classification.upper() in store.config.skip_classifications:
            return f"the {what} is {classification}"
    return ""


def _named(store: Store, slug: str) -> Feature:
    """The feature of that name in any letter case. One that was never started is created."""
    slug = redact(slug.strip().removeprefix("feature:"))
    if not names.is_safe(slug) or len(slug) > MAX_NAME:
        raise BadInput("invalid_slug", f"{slug[:MAX_NAME]!r} cannot name a feature; use words such as checkout-flow")
    alike = (one for one in features.list_all(store) if one.slug.lower() == slug.lower())
    return features.get(store, slug) or next(alike, Feature(slug))


def _passed(store: Store, slug: str) -> Feature:
    feature = _named(store, slug)
    if features.get(store, feature.slug) is None:
        near = difflib.get_close_matches(slug, [one.slug for one in features.list_all(store)], 1)
        hint = f"did you mean {near[0]}?" if near else "see `hardwon feature list`"
        raise BadInput("not_found", f"no feature is called {slug!r}; {hint}")
    if feature.status != "done":
        raise BadInput("not_passed", f"{feature.slug} is {feature.status}; only a feature that passed is distilled")
    return feature


def _closed(feature: Feature, verdict: str, result: dict[str, Any]) -> dict[str, Any]:
    return {"slug": feature.slug, "verdict": verdict, "status": feature.status, "distillation": result}
