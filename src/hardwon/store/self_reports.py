"""Stores what an agent without hooks reports itself: the checks that it made, and the rules that it read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.base import names
from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.guard.secrets import redact
from hardwon.guard.verdict import Verdict
from hardwon.store import events, lookup, marks
from hardwon.store.database import Store

MAX_IDS = 1000
MAX_NAME = 200  # characters of an agent or a feature, which keeps an event under 4 KB
_KINDS = ("rule", "brain")


def store_check_with_new_id(store: Store, action: str, verdict: Verdict) -> str:
    """Stores the result of a `check`, and returns the id that it was given."""
    name = f"G-{os.urandom(4).hex()}"
    with store.transaction():
        store_check(store, name, action, [match.rule.slug for match in verdict.matches])
    return name


def store_check(store: Store, name: str, action: str, slugs: list[str], at: str = "") -> bool:
    """Records that an agent without hooks checked an action. Returns False if the id `name` is stored already."""
    event = Event("check", at=at, problem=action[:2000], source="check", data={"id": name}, key=f"check {name}")
    if events.add(store, event) is None:
        return False
    marks.put(store, f"check {name.upper()}", slugs)
    for slug in slugs:
        events.add(store, Event("rule_loaded", at=at, target=f"rule:{slug}", source="check"))
    return True


def record_check_as_stopped(store: Store, name: str, at: str = "") -> list[str]:
    """Counts a logged `check` as a save for each rule that it matched, and returns those rules. It counts only once."""
    name = name.strip().upper()
    with store.transaction():
        if (slugs := marks.get(store, f"check {name}")) is None:
            raise BadInput("not_found", f"no check was logged as {name}")
        stops = {
            slug: Event("stopped", at=at, target=f"rule:{slug}", conversation=name, source="check") for slug in slugs
        }
        for slug, event in stops.items():
            event.key = f"credit {name} {slug}"
        return [slug for slug, event in stops.items() if events.add(store, event)]


@dataclass
class ReportedRuleLoads:
    """The rules and brains that an agent says it loaded.

    `targets` holds each kind and slug, and `missing` the slugs that have no file in force.
    """

    targets: list[tuple[str, str]]
    missing: list[str]
    agent: str
    feature: str

    def as_json(self) -> dict[str, Any]:
        kinds = {kind for kind, _ in self.targets}
        kind = kinds.pop() if len(kinds) == 1 else "mixed"
        return {
            "kind": kind,
            "event_type": f"{kind}_loaded",
            "agent": self.agent,
            "feature_slug": self.feature or None,
            "emitted": len(self.targets),
            "missing": self.missing,
        }


def resolve_loaded_ids(store: Store, ids: Sequence[str], agent: str, feature: str) -> ReportedRuleLoads:
    """Finds the rules and brains that some ids name.

    A bare slug is a rule's, unless only a brain has it. Raises BadInput.
    """
    if not 0 < len(ids) <= MAX_IDS:
        raise BadInput("missing_target", f"name from 1 to {MAX_IDS:,} ids, as rule:<slug> or brain:<slug>")
    if not agent.strip():
        raise BadInput("missing_agent", "say which agent read it, with --agent")
    if max(len(agent), len(feature)) > MAX_NAME or not (agent + feature).isprintable():
        raise BadInput("invalid_name", f"an agent's or a feature's name is one line of at most {MAX_NAME} characters")
    known = {kind: [item.name for item in lookup.list_in_force(store, kind)] for kind in _KINDS}
    targets = list(dict.fromkeys(_resolve_target(store, known, one) for one in ids))
    missing = [slug for kind, slug in targets if slug not in known[kind]]
    return ReportedRuleLoads(targets, missing, redact(agent.strip()), redact(feature.strip()))


def record_rule_loads(store: Store, loads: ReportedRuleLoads, at: str) -> None:
    with store.transaction():
        for kind, slug in loads.targets:
            event = Event(f"{kind}_loaded", at=at, target=f"{kind}:{slug}", agent=loads.agent, source="reported")
            event.feature = loads.feature
            events.add(store, event)


def _resolve_target(store: Store, known: dict[str, list[str]], text: str) -> tuple[str, str]:
    kind, slug = names.split_id(text)
    if kind == "lesson":
        raise BadInput("invalid_target", f"{text} is a lesson; say that one was used with `hardwon lesson apply`")
    kinds = (kind,) if kind else _KINDS
    slug = slug.lower().removesuffix(lookup.SUFFIXES["rule"]).removesuffix(lookup.SUFFIXES["brain"])
    if exact := [one for one in kinds if slug in known[one]]:
        return exact[0], slug
    try:
        item = lookup.find(store, slug, *kinds)  # a file's name without its folder, or another tool's id
    except BadInput:
        return kinds[0], redact(slug)
    return item.kind, item.name
