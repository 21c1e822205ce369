"""A change to a rule, kept apart from the rule so that it can be applied after the file was edited."""

from dataclasses import dataclass
from typing import Any, Self

from hardwon.model.rule import Rule

# The title and the body are stored beside the fields, under names that no field has.
_TITLE, _BODY = "# title", "# body"


@dataclass
class Amendment:
    """The old and the new value of each part that changes. None stands for a field that is absent."""

    before: dict[str, Any]
    after: dict[str, Any]

    @classmethod
    def between(cls, old: Rule, new: Rule) -> Self:
        before, after = _parts(old), _parts(new)
        changed = [name for name in before | after if before.get(name) != after.get(name)]
        return cls({name: before.get(name) for name in changed}, {name: after.get(name) for name in changed})

    @classmethod
    def adding(cls, new: Rule) -> Self:
        """Builds an amendment that only adds. Format 1 stored whole rules, which do not show what was to be removed."""
        return cls({}, {name: value for name, value in _parts(new).items() if name != _TITLE})

    def __bool__(self) -> bool:
        return bool(self.after)

    def applied_to(self, rule: Rule) -> Rule:
        """Applies the amendment to a rule.

        A three-way merge: what was edited since stays, unless it is a single value that this changes too.
        """
        parts = dict(_merged(self.before, self.after, _parts(rule)))
        return Rule(rule.slug, parts.pop(_TITLE), "\n\n".join(parts.pop(_BODY, None) or []), parts)


def _parts(rule: Rule) -> dict[str, Any]:
    return {**rule.fields, _TITLE: rule.title, _BODY: rule.body.split("\n\n") if rule.body else None}


def _merged(before: Any, after: Any, now: Any) -> Any:
    if before == after:
        return now
    if now == before:
        return after
    kinds = {type(one) for one in (before, after, now) if one is not None}
    if kinds == {dict}:
        before, after, now = before or {}, after or {}, now or {}
        merged = {name: _merged(before.get(name), after.get(name), now.get(name)) for name in now | after}
        return {name: value for name, value in merged.items() if value not in (None, [], {})}
    if kinds != {list}:
        return after
    before, after, now = before or [], after or [], now or []
    if len(before) == len(after) == len(now) and all(isinstance(one, dict) for one in (*before, *after, *now)):
        return list(map(_merged, before, after, now))  # entries that were edited in place
    kept = [one for one in now if one in after or one not in before]
    return kept + [one for one in after if one not in before and one not in kept]
