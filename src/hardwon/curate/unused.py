"""Finds unused rules, promoted lessons whose rule is unused, and features that were never distilled."""

import math

from hardwon.db import features, history, lessons, lookup, outcomes, rollups
from hardwon.db.database import Store
from hardwon.db.features import Feature
from hardwon.model import clock
from hardwon.model.lesson import Lesson
from hardwon.model.rule import Rule

PACE_SAMPLE = 5  # closings
LAG_FROM = 5  # closed features
IDLE_DAYS = 45  # of work


def unused_rules(store: Store) -> list[Rule]:
    return [] if is_exempt(store) else list({rule.slug: rule for rule in stale(store) + idle(store)}.values())


def is_exempt(store: Store) -> bool:
    return store.config.classification in store.config.skip_classifications


def window(store: Store) -> int:
    """Returns how many closed features a rule may go unused for. A slow project gets more."""
    times = [clock.seconds(feature.closed_at) for feature in _closed(store)[-PACE_SAMPLE:]]
    mean_days = (times[-1] - times[0]) / (len(times) - 1) / clock.DAY if len(times) > 1 else 0
    return max(store.config.staleness_window, math.ceil(mean_days / 7))


def stale(store: Store) -> list[Rule]:
    """Rules older than the window's features that were neither loaded nor fired since those began."""
    closed, count = _closed(store), window(store)
    if len(closed) < count:
        return []
    used = rollups.used_in_features(store, [feature.slug for feature in closed[-count:]])
    # A feature that was never started began when the one before it closed.
    first, before = closed[-count], closed[:-count]
    guess = before[-1].closed_at if before else min([first.closed_at, *used.values()])
    began = min([first.started_at or guess, *filter(None, (feature.started_at for feature in closed[-count:]))])
    return [rule for rule in _unused_since(store, began) if f"rule:{rule.slug}" not in used]


def idle(store: Store) -> list[Rule]:
    """Returns the rules that went unused through many working days, for a project that closes no features."""
    days = rollups.working_days(store, IDLE_DAYS)
    return _unused_since(store, days[-1]) if len(days) == IDLE_DAYS and len(_closed(store)) < window(store) else []


def orphans(store: Store) -> list[Lesson]:
    """Returns the promoted lessons whose rule has not been used since."""
    found = outcomes.list_all(store)
    unused = []
    for lesson in lessons.list_all(store, "promoted"):
        if rule := store.rulebook.get(lesson.rule):
            entries = [
                one["start_at"] for one in history.entries(store, lesson.target) if one["event_type"] == "promoted"
            ]
            if found[f"rule:{rule.slug}"].last_used < max(entries, default=outcomes.born(store, rule)):
                unused.append(lesson)
    return unused


def undistilled(store: Store) -> list[Feature]:
    done = [feature for feature in _closed(store) if feature.status == "done"]
    if len(done) < LAG_FROM:
        return []
    entries = history.entries(store, *(f"feature:{feature.slug}" for feature in done))
    settled = {
        entry["target"]
        for entry in entries
        if entry["event_type"] == "distillation_skipped"
        or (entry["event_type"], entry["state"]) == ("auto_distillation", "complete")
    }
    return [feature for feature in done if f"feature:{feature.slug}" not in settled]


def _closed(store: Store) -> list[Feature]:
    return [feature for feature in features.list_all(store) if feature.closed_at and feature.status != "abandoned"]


def _unused_since(store: Store, since: str) -> list[Rule]:
    """Returns the rules that nothing has used since a time.

    Personal rules are left out, as another project may use them. So are those that quote a line, which is shown in
    their place. Restoring a rule resets its age.
    """
    found = outcomes.list_all(store)
    own = {item.name for item in lookup.in_force(store, "rule") if item.folder == store.workspace.rules}
    unused = [
        rule
        for rule in store.rulebook.all()
        if rule.slug in own and not rule.quote and found[f"rule:{rule.slug}"].last_used < since
    ]
    unused = [rule for rule in unused if outcomes.born(store, rule) <= since]
    entries = history.entries(store, *(f"rule:{rule.slug}" for rule in unused)) if unused else []
    restored = {one["target"] for one in entries if one["event_type"] == "restored" and one["start_at"] > since}
    return [rule for rule in unused if f"rule:{rule.slug}" not in restored]
