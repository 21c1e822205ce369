"""Describes rules, lessons and brains as plain data, for `list`, `show`, `why`, the dashboard and the Python API."""

from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from hardwon.base.conversation import Conversation, latest_conversation_id
from hardwon.base.errors import BadInput
from hardwon.base.event import FIRINGS, RECORDED, USES, Event
from hardwon.base.rule import STALE_BELOW, Rule, confidence
from hardwon.guard import matchers
from hardwon.guard.effects import branches
from hardwon.rules import recall, rulefile
from hardwon.store import event_archive, events, history, lessons, lookup, outcomes, proposals
from hardwon.store.database import Store
from hardwon.store.lessons import Lesson
from hardwon.store.lookup import ItemReference
from hardwon.store.outcomes import UsageStats
from hardwon.upkeep import metrics

Json = dict[str, Any]
RECENT_EVENTS = 50
_VIA = {
    "start": "at the start",
    "prompt": "on a prompt",
    "action": "when a tool call concerned it",
    "complaint": "after a complaint that it was ignored",
    "file": "by the client, in an instruction file",
    "stop": "at the end of a turn",
}
_FIRED = {"stopped": "It stopped, or asked about", "warning": "It warned about", "violation": "It was broken again by"}


def list_rules(store: Store, everything: bool = False) -> list[Json]:
    """Lists the rules. A broken file is listed with its problem, so that no rule is silently off."""
    found = outcomes.list_all(store)
    store.rulebook.all()  # one query in place of one a rule
    items = sorted(lookup.list_in_force(store, "rule"), key=lambda item: item.name)
    items += lookup.list_archived(store, "rule") if everything else []
    return _add_enforcement_warnings(store, [rule_summary(store, item, found[item.id]) for item in items])


def load_rule(store: Store, item: ItemReference) -> Rule:
    """Loads an item's rule. Raises BadInput for a broken file."""
    name = store.workspace.relative(item.path)
    if item.archived:
        return rulefile.read(item.path, item.name, name)[0]
    if rule := store.rulebook.get(item.name):
        return rule
    raise BadInput("bad_rule", next((one for one in store.rulebook.broken if one.startswith(f"{name}:")), name))


def rule_summary(store: Store, item: ItemReference, outcome: UsageStats) -> Json:
    summary = {"id": item.id, "rule": item.name, "path": store.workspace.relative(item.path), **outcome.as_json()}
    summary["personal"] = item.folder != store.workspace.rules
    # What is wrong with the file, if the last good version holds in its place.
    summary["held"] = next((one for one in store.rulebook.held if one.startswith(f"{summary['path']}:")), None)
    try:
        rule = load_rule(store, item)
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


def _add_enforcement_warnings(store: Store, rows: list[Json]) -> list[Json]:
    """Adds to each rule's row the reasons why it may not be fully enforced: `cautions` and `overruled_by`."""
    book = store.rulebook
    for row in rows:
        row["cautions"] = [one for one in book.warnings if one.startswith(f"{row['path']}:")]
        row["overruled_by"] = book.overruled.get(row["rule"]) if row["status"] == "active" else None
    return rows


def lesson_summary(store: Store, lesson: Lesson, outcome: UsageStats) -> Json:
    trust = confidence(lesson.confidence, max(outcome.last_validated, lesson.created_at), store.config.decay_rate)
    return asdict(lesson) | {"id": lesson.target, "confidence": trust, "stale": trust < STALE_BELOW}


def lesson_list(store: Store, everything: bool = False) -> list[Json]:
    found = outcomes.list_all(store)
    listed = lessons.list_all(store) if everything else lessons.list_all(store, "active", "promoted")
    return [lesson_summary(store, lesson, found[lesson.target]) for lesson in listed]


def event_list(store: Store, everything: bool = False, limit: int | None = None) -> list[Json]:
    """Lists events, newest first. Without `everything`, only the latest few captured ones, with no loads or firings."""
    if not everything:
        return [event.as_json() for event in events.latest(store, RECORDED, limit=limit or RECENT_EVENTS)]
    stored = [event.as_json() for event in events.latest(store, limit=limit or -1)]
    blank = Event("").as_json()  # a line of an archive may have been edited
    archived = (blank | event | {"archived": True} for event in event_archive.read_all_newest_first(store))
    return list(islice(chain(stored, archived), limit))


def describe_by_id(store: Store, name: str) -> Json:
    kind, _, number = name.strip().lower().partition(":")
    return _describe_event(store, number) if kind == "event" else describe_item(store, lookup.find(store, name))


def _describe_event(store: Store, number: str) -> Json:
    wanted = int(number) if number.isdecimal() and len(number) < 18 else 0
    archive = (one for one in event_archive.read_all_newest_first(store) if one.get("id") == wanted)
    if stored := events.get(store, wanted):
        found = stored.as_json()
    elif archived := next(archive, None):
        found = Event("").as_json() | archived | {"archived": True}
    else:
        raise BadInput("not_found", f"there is no event:{number}; `hardwon list events` lists them")
    return found | {"id": f"event:{wanted}", "kind": "event"}


def describe_item(store: Store, item: ItemReference) -> Json:
    outcome = outcomes.usage_stats_for(store, item.id)
    common = {"kind": item.kind, "history": full_history(store, item.id)}
    if lesson := lessons.get(store, item.name) if item.kind == "lesson" else None:
        return outcome.as_json() | lesson_summary(store, lesson, outcome) | common
    if item.kind == "brain":
        status = "archived" if item.archived else "active"
        return (
            {"id": item.id, "path": store.workspace.relative(item.path), "status": status} | outcome.as_json() | common
        )
    rule = load_rule(store, item)
    sources = [one for one in proposals.list_all(store, "accepted") if one.rule.slug == rule.slug]
    firings, marked = events.latest(store, FIRINGS, item.id, 10), events.wrong_firing_ids(store, item.id)
    return (
        _add_enforcement_warnings(store, [rule_summary(store, item, outcome)])[0]
        | common
        | {
            "body": rule.body,
            "fields": rule.fields,
            "origin": {
                "source": rule.source or "written by hand",
                "created": outcomes.created_at(store, rule),
                "evidence": [piece for one in sources for piece in one.evidence],
            },
            "firings": [_describe_firing(store, rule, one, one.id in marked and not item.archived) for one in firings],
            "repeats": next(iter(metrics.repeat_stats_per_rule(store, [rule])), None),
            "watches": [matchers.describe(entry) for entry in rule.entries],
        }
    )


def _describe_firing(store: Store, rule: Rule, event: Event, is_marked: bool) -> Json:
    """Describes a firing as JSON. For one marked as wrong, `still_fires` says whether the rule would match it now."""
    found = {"id": event.id, "at": event.at, "type": event.type, "text": event.problem, "wrong": is_marked}
    if not is_marked:
        return found | {"still_fires": None}
    from hardwon.upkeep import rule_feedback  # brings the guard, which a listing does not need

    return found | {"still_fires": rule_feedback.firing_from_event(store, rule, event).is_matched_by(rule)}


def full_history(store: Store, target: str = "") -> list[Json]:
    """Returns the history of a rule or lesson and of any that were merged into it, oldest first.

    Without a target, returns the whole history.
    """
    targets = [target] if target else []
    while True:
        entries = history.entries(store, *targets)
        joined = [one for entry in entries for one in entry["data"].get("merged", []) if one not in targets]
        if not target or not joined:
            return entries
        targets += joined


def explain_usage(store: Store, name: str) -> dict[str, Any]:
    item = lookup.find(store, name, "rule")
    conversation = latest_conversation_id(store.workspace)
    uses = [one for one in events.latest(store, USES, item.id, 200) if one.conversation == conversation][::-1]
    loads = [one for one in uses if one.type == "rule_loaded"]
    firings = [one for one in uses if one.type != "rule_loaded"]
    reasons = [f"It was shown {_VIA.get(one.data.get('via', ''), 'when a call matched it')}." for one in loads]
    reasons += [f"{_FIRED.get(one.type, 'The person let through')}: {one.problem}" for one in firings]
    try:
        rule = load_rule(store, item)
    except BadInput as error:
        reasons.append(f"Its file is broken, so it is off: {error.message}")
    else:
        problems = store.rulebook.held + store.rulebook.warnings
        reasons += [one for one in problems if one.startswith(f"{store.workspace.relative(item.path)}:")]
        if item.archived:
            reasons.append("It is archived.")
        elif conversation is None:
            reasons.append("No hook has run here yet. `hardwon doctor` checks that they are installed.")
        else:
            reasons += _reasons_not_used(
                store, rule, Conversation.load(store.workspace, conversation), bool(loads), bool(firings)
            )
    facts = {"id": item.id, "rule": item.name, "conversation": conversation, "shown": bool(loads)}
    return facts | {"fired": bool(firings), "reasons": list(dict.fromkeys(reasons))}


def _reasons_not_used(store: Store, rule: Rule, remembered: Conversation, shown: bool, fired: bool) -> list[str]:
    client, budget = remembered.client, store.config.budget
    if not rule.applies_to_agents(client, store.config.agent_handle):
        return [f"It is only for the agents {', '.join(rule.agents)}, and that conversation was with {client}."]
    reasons = []
    limits = [entry.values("branches") for entry in rule.entries] or [rule.branches]
    if all(globs and not branches.branch_matches(globs, store.workspace.branch) for globs in limits):
        named = ", ".join(dict.fromkeys(glob for globs in limits for glob in globs))
        reasons.append(f"It holds only on {named}, and the branch is {store.workspace.branch}.")
    if not shown:
        if too_long := recall.oversized_rule_warning(rule, budget):
            reasons.append(f"{too_long}.")
        elif remembered.agent().left_out[rule.slug]:
            reasons.append(f"Other rules filled the budget of {budget} tokens: raise its `priority`, or `budget`.")
        elif rule.load == "always":
            reasons.append("It loads always, but came into force after the conversation's last prompt.")
        else:
            scope = f", and no file in {', '.join(rule.scope)} was read or written" if rule.scope else ""
            reasons.append(f"No prompt or command had its words{scope}. Add `triggers`, a `scope`, or `load: always`.")
    if not fired and rule.enforce != "remind":
        reasons.append("It is advice, with no matcher to fire." if rule.is_advice else "No call matched it.")
        reasons += [f"It watches {matchers.describe(entry)}." for entry in rule.entries]
    return reasons
