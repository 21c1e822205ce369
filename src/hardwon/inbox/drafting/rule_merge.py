"""One rule that says, and stops, all that two did."""

from typing import Any

from hardwon.guard import examples
from hardwon.inbox.drafting import similarity
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.model.field_table import ENTRY_FIELDS
from hardwon.model.rule import ENFORCEMENTS, SHORT_FORM, Rule


def are_opposed(first: Rule, second: Rule) -> bool:
    return similarity.opposed(first.title, second.title) or bool(Similarity([(0, first)]).conflicts(second))


def joined(kept: Rule, other: Rule) -> Rule:
    """Returns one rule that stops what either does, at the stronger of their levels."""
    fields: dict[str, Any] = other.fields | kept.fields
    if not (kept.is_advice and other.is_advice):
        fields = {name: value for name, value in fields.items() if name not in SHORT_FORM} | _matchers(kept, other)
    for name in ("tags", "triggers", "scope"):
        fields[name] = _union(getattr(kept, name), getattr(other, name))
    fields["agents"] = _union(kept.agents, other.agents) if kept.agents and other.agents else []
    fields["type"] = kept.type
    if enforced := [rule.enforce for rule in (kept, other) if not rule.is_advice]:
        fields["enforce"] = min(enforced, key=ENFORCEMENTS.index)
    if "always" in (kept.load, other.load):
        fields["load"] = "always"
    if "priority" in fields:
        fields["priority"] = max(kept.priority, other.priority)
    cases = {side: _union(kept.examples.get(side, []), other.examples.get(side, [])) for side in ("match", "pass")}
    # What one let pass, the other may have stopped.
    failing = examples.failing(Rule(kept.slug, kept.title, "", fields | {"examples": cases}))
    fields["examples"] = {side: [one for one in cases[side] if (side, one) not in failing] for side in cases}
    also = "" if similarity.same(kept.title, other.title) else other.title
    body = "\n\n".join(dict.fromkeys(filter(None, (kept.body, also, other.body))))
    return Rule(kept.slug, kept.title, body, fields)


def _matchers(kept: Rule, other: Rule) -> dict[str, Any]:
    entries: list[dict[str, Any]] = []
    for rule in (kept, other):
        earlier = range(len(entries))
        for new in rule.match or [entry.fields for entry in rule.entries]:
            if (at := next((at for at in earlier if _as_one(entries[at], new)), None)) is None:
                entries.append(new)
            else:
                entries[at] = _as_one(entries[at], new)
    if kept.match or other.match or len(entries) > 1:
        return {"match": entries}
    return {name: value for name, value in entries[0].items() if name in SHORT_FORM}


def _as_one(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """Returns an entry that matches what either does, or empty.

    All of an entry's fields must hold, so only one may differ.
    """
    differing = [name for name in first | second if first.get(name) != second.get(name)]
    if not differing:
        return first
    name, *others = differing
    if others or not (name in first and name in second and (first | second).keys() <= ENTRY_FIELDS.keys()):
        return {}
    if not (ENTRY_FIELDS[name].joins or name == "requires"):
        return {}
    values = _union(first[name], second[name])
    return {} if any(str(value).startswith("!") for value in values) else first | {name: values}


def _union(first: list[Any], second: list[Any]) -> list[Any]:
    return [*first, *(one for one in second if one not in first)]
