"""Checks that an agent without hooks logs for itself, and may later credit with a save."""

import os

from hardwon.db import events, marks
from hardwon.db.database import Store
from hardwon.model.errors import BadInput
from hardwon.model.event import Event
from hardwon.model.verdict import Verdict


def log(store: Store, action: str, verdict: Verdict) -> str:
    """Returns the check's id."""
    name = f"G-{os.urandom(4).hex()}"
    with store.transaction():
        keep(store, name, action, [match.rule.slug for match in verdict.matches])
    return name


def keep(store: Store, name: str, action: str, slugs: list[str], at: str = "") -> bool:
    """Stores a logged check. Returns False if one with this id was logged before."""
    event = Event("check", at=at, problem=action[:2000], source="check", data={"id": name}, key=f"check {name}")
    if events.add(store, event) is None:
        return False
    marks.put(store, f"check {name.upper()}", slugs)
    for slug in slugs:
        events.add(store, Event("rule_loaded", at=at, target=f"rule:{slug}", source="check"))
    return True


def credit(store: Store, name: str, at: str = "") -> list[str]:
    """Returns the rules that get a save. A second call returns none."""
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
