"""Whether a changed rule may stop less than it did."""

from typing import Any

from hardwon.model.entry import Entry
from hardwon.model.field_table import ENTRY_FIELDS
from hardwon.model.rule import ENFORCEMENTS, Rule

_EXEMPTING = ("unless", "unless_asked", "ignore")


def losses(old: Rule, new: Rule) -> list[str]:
    """Says in words what a rule no longer stops. Patterns are compared as text, so a reworded one counts too."""
    found = []
    if not (new.applies_to() or (not old.applies_to() and set(old.agents) <= set(new.agents))):
        found.append(f"it is only for {', '.join(new.agents)}")
    if old.is_advice:
        return found
    if new.is_advice:
        return [*found, "it has no matcher any more"]
    if ENFORCEMENTS.index(new.enforce) > ENFORCEMENTS.index(old.enforce):
        found.append(f"its level falls from {old.enforce} to {new.enforce}")
    for entry in old.entries:
        if names := min((_narrowed(entry, other) for other in new.entries), key=len):
            is_dropped = len(new.entries) < len(old.entries)
            found.append("an entry is gone" if is_dropped else f"`{'` and `'.join(names)}` may match less")
    return list(dict.fromkeys(found))


def _narrowed(old: Entry, new: Entry) -> list[str]:
    """The fields by which `new` can miss something that `old` matched."""
    names = [
        name
        for name, value in new.fields.items()
        if name != "when" and (name not in old.fields or not _covers(name, value, old.fields[name]))
    ]
    return names + ["when"] * (not set(old.kinds) <= set(new.kinds))


def _covers(name: str, new: Any, old: Any) -> bool:
    if name in _EXEMPTING:
        return all(one in old for one in new)
    if not isinstance(new, list):
        return bool(new <= old)  # max_lines
    if name == "command":  # `npm` matches all that `npm install` does
        return all(any(f"{one} ".startswith(f"{wider} ") for wider in new) for one in old)
    if ENTRY_FIELDS[name].shape in ("globs", "words"):
        return all(one in new for one in old if one[0] != "!") and all(one in old for one in new if one[0] == "!")
    return all(one in new for one in old)
