"""Rules, lessons and brains as plain data, for `list`, `show`, the dashboard and the Python API."""

from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from hardwon import matchers
from hardwon.curate import repeats
from hardwon.db import activity, event_archive, events, history, lessons, lookup, outcomes, proposals
from hardwon.db.database import Store
from hardwon.db.lookup import Item
from hardwon.db.outcomes import Outcome
from hardwon.model.confidence import STALE_BELOW, confidence
from hardwon.model.errors import BadInput
from hardwon.model.event import FIRINGS, RECORDED, Event
from hardwon.model.lesson import Lesson
from hardwon.model.rule import Rule
from hardwon.rules import rulefile

Json = dict[str, Any]
RECENT_EVENTS = 50


def rules(store: Store, everything: bool = False) -> list[Json]:
    """Lists the rules. A broken file is listed with its problem, so that no rule is silently off."""
    found = outcomes.list_all(store)
    store.rulebook.all()  # one query in place of one a rule
    items = sorted(lookup.in_force(store, "rule"), key=lambda item: item.name)
    items += lookup.archived(store, "rule") if everything else []
    return _with_caveats(store, [rule_summary(store, item, found[item.id]) for item in items])


def rule_of(store: Store, item: Item) -> Rule:
    """Loads an item's rule. Raises BadInput for a broken file."""
    name = store.workspace.relative(item.path)
    if item.archived:
        return rulefile.read(item.path, item.name, name)[0]
    if rule := store.rulebook.get(item.name):
        return rule
    raise BadInput("bad_rule", next((one for one in store.rulebook.broken if one.startswith(f"{name}:")), name))


def rule_summary(store: Store, item: Item, outcome: Outcome) -> Json:
    summary = {"id": item.id, "rule": item.name, "path": store.workspace.relative(item.path), **outcome.as_json()}
    summary["personal"] = item.folder != store.workspace.rules
    # What is wrong with the file, if the last good version holds in its place.
    summary["held"] = next((one for one in store.rulebook.held if one.startswith(f"{summary['path']}:")), None)
    try:
        rule = rule_of(store, item)
    except BadInput as error:
        broken = {"status": "broken", "problem": error.message, "title": "", "type": "", "category": ""}
        return summary | broken | {"enforce": None, "confidence": 0.0, "stale": False, "agents": []}
    trust = outcomes.rule_confidence(store, rule, outcome)
    return summary | {
        "status": "archived" if item.archived else "active",
        "title": rule.title,
        "type": rule.type,
        "category": rule.category,
        "enforce": None if rule.is_advice else rule.enforce,
        "agents": [] if "all" in rule.agents else rule.agents,
        "confidence": trust,
        "stale": trust < STALE_BELOW,
    }


def _with_caveats(store: Store, rows: list[Json]) -> list[Json]:
    """Adds why a rule in force may do less than it seems to: `cautions`, and the rule that it is `overruled_by`."""
    book = store.rulebook
    for row in rows:
        row["cautions"] = [one for one in book.warnings if one.startswith(f"{row['path']}:")]
        row["overruled_by"] = book.overruled.get(row["rule"]) if row["status"] == "active" else None
    return rows


def lesson_summary(store: Store, lesson: Lesson, outcome: Outcome) -> Json:
    trust = confidence(lesson.confidence, max(outcome.last_validated, lesson.created_at), store.config.decay_rate)
    return asdict(lesson) | {"id": lesson.target, "confidence": trust, "stale": trust < STALE_BELOW}


def lesson_list(store: Store, everything: bool = False) -> list[Json]:
    found = outcomes.list_all(store)
    listed = lessons.list_all(store) if everything else lessons.list_all(store, "active", "promoted")
    return [lesson_summary(store, lesson, found[lesson.target]) for lesson in listed]


def event_list(store: Store, everything: bool = False, limit: int | None = None) -> list[Json]:
    """Lists events.

    Newest first. Without `everything`: the latest few of what was captured, and no loads or firings.
    """
    if not everything:
        return [event.as_json() for event in events.latest(store, RECORDED, limit=limit or RECENT_EVENTS)]
    stored = [event.as_json() for event in events.latest(store, limit=limit or -1)]
    blank = Event("").as_json()  # a line of an archive may have been edited
    archived = (blank | event | {"archived": True} for event in event_archive.newest_first(store))
    return list(islice(chain(stored, archived), limit))


def show(store: Store, name: str) -> Json:
    kind, _, number = name.strip().lower().partition(":")
    return _event(store, number) if kind == "event" else show_item(store, lookup.find(store, name))


def _event(store: Store, number: str) -> Json:
    wanted = int(number) if number.isdecimal() and len(number) < 18 else 0
    archive = (one for one in event_archive.newest_first(store) if one.get("id") == wanted)
    if stored := events.get(store, wanted):
        found = stored.as_json()
    elif archived := next(archive, None):
        found = Event("").as_json() | archived | {"archived": True}
    else:
        raise BadInput("not_found", f"there is no event:{number}; `hardwon list events` lists them")
    return found | {"id": f"event:{wanted}", "kind": "event"}


def show_item(store: Store, item: Item) -> Json:
    outcome = outcomes.of(store, item.id)
    common = {"kind": item.kind, "history": story(store, item.id)}
    if lesson := lessons.get(store, item.name) if item.kind == "lesson" else None:
        return outcome.as_json() | lesson_summary(store, lesson, outcome) | common
    if item.kind == "brain":
        status = "archived" if item.archived else "active"
        return (
            {"id": item.id, "path": store.workspace.relative(item.path), "status": status} | outcome.as_json() | common
        )
    rule = rule_of(store, item)
    sources = [one for one in proposals.list_all(store, "accepted") if one.rule.slug == rule.slug]
    firings, marked = events.latest(store, FIRINGS, item.id, 10), activity.marked_wrong(store, item.id)
    return (
        _with_caveats(store, [rule_summary(store, item, outcome)])[0]
        | common
        | {
            "body": rule.body,
            "fields": rule.fields,
            "origin": {
                "source": rule.source or "written by hand",
                "created": outcomes.born(store, rule),
                "evidence": [piece for one in sources for piece in one.evidence],
            },
            "firings": [_firing(store, rule, one, one.id in marked and not item.archived) for one in firings],
            "repeats": next(iter(repeats.of_rules(store, [rule])), None),
            "watches": [matchers.describe(entry) for entry in rule.entries],
        }
    )


def _firing(store: Store, rule: Rule, event: Event, is_marked: bool) -> Json:
    """Describes a firing. `still_fires` is for one that was marked as wrong."""
    found = {"id": event.id, "at": event.at, "type": event.type, "text": event.problem, "wrong": is_marked}
    if not is_marked:
        return found | {"still_fires": None}
    from hardwon.curate import rule_feedback  # brings the guard, which a listing does not need

    return found | {"still_fires": rule_feedback.firing_of(store, rule, event).fires(rule)}


def story(store: Store, target: str = "") -> list[Json]:
    """Returns a target's history, oldest first, with that of whatever was merged into it.

    Without a target, everyone's.
    """
    targets = [target] if target else []
    while True:
        entries = history.entries(store, *targets)
        joined = [one for entry in entries for one in entry["data"].get("merged", []) if one not in targets]
        if not target or not joined:
            return entries
        targets += joined
