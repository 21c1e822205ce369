"""One rule that says, and stops, all that two did."""

from typing import Any

from hardwon.drafting import similarity
from hardwon.drafting.similarity import Similarity
from hardwon.guard import examples
from hardwon.model.rule import ENFORCEMENTS, LIMITS, MATCHERS, Rule


def are_opposed(first: Rule, second: Rule) -> bool:
    return similarity.opposed(first.title, second.title) or bool(Similarity([(0, first)]).conflicts(second))


def obstacle(first: Rule, second: Rule) -> str:
    """Why no one rule can stop what both do, or empty. All of a rule's matchers must hold, so only one may differ."""
    if first.is_advice or second.is_advice:
        return ""
    differing = [name for name in (*MATCHERS, *LIMITS) if getattr(first, name) != getattr(second, name)]
    if not differing:
        return ""
    name, *others = differing
    joinable = not others and name in MATCHERS and getattr(first, name) and getattr(second, name)
    if joinable and not (name == "paths" and any(glob.startswith("!") for glob in first.paths + second.paths)):
        return ""
    return f"they differ in {' and '.join(f'`{name}`' for name in differing)}, so one rule cannot stop what both do"


def joined(kept: Rule, other: Rule) -> Rule:
    """Call when there is no obstacle. It is enforced as the stronger of the two was."""
    fields: dict[str, Any] = other.fields | kept.fields
    for name in (*MATCHERS, "tags", "triggers", "scope"):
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


def _union(first: list[Any], second: list[Any]) -> list[Any]:
    return [*first, *(one for one in second if one not in first)]
