"""Loads that an agent reports itself, for rules and brains that it read with no hook to see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.db import events, lookup
from hardwon.db.database import Store
from hardwon.model import names
from hardwon.model.errors import BadInput
from hardwon.model.event import Event
from hardwon.model.redaction import redact

MAX_IDS = 1000
MAX_NAME = 200  # characters of an agent or a feature, which keeps an event under 4 KB
_KINDS = ("rule", "brain")


@dataclass
class Loads:
    """`targets` holds each kind and slug, and `missing` the slugs that have no file in force."""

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


def resolve(store: Store, ids: Sequence[str], agent: str, feature: str) -> Loads:
    """Finds the rules and brains that some ids name.

    A bare slug is a rule's, unless only a brain has it. Raises BadInput.
    """
    if not 0 < len(ids) <= MAX_IDS:
        raise BadInput("missing_target", f"name from 1 to {MAX_IDS:,} ids, as rule:<slug> or brain:<slug>")
    if not agent.strip():
        raise BadInput("missing_agent", "say which agent read it, with --agent")
    if max(len(agent), len(feature)) > MAX_NAME or not (agent + feature).isprintable():
        raise BadInput("invalid_name", f"an agent's or a feature's name is one line of at most {MAX_NAME} characters")
    known = {kind: [item.name for item in lookup.in_force(store, kind)] for kind in _KINDS}
    targets = list(dict.fromkeys(_target(store, known, one) for one in ids))
    missing = [slug for kind, slug in targets if slug not in known[kind]]
    return Loads(targets, missing, redact(agent.strip()), redact(feature.strip()))


def record(store: Store, loads: Loads, at: str) -> None:
    with store.transaction():
        for kind, slug in loads.targets:
            event = Event(f"{kind}_loaded", at=at, target=f"{kind}:{slug}", agent=loads.agent, source="reported")
            event.feature = loads.feature
            events.add(store, event)


def _target(store: Store, known: dict[str, list[str]], text: str) -> tuple[str, str]:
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
