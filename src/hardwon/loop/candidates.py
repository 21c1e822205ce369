"""Finds pairs of lessons, and of rules, that are similar enough to merge. Opposites are left out."""

from collections.abc import Callable, Iterator
from typing import Any

from hardwon.db import lessons, promotable, search
from hardwon.db.database import Store
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.model.rule import Rule

_NEWEST = 500  # lessons that are compared with one another
_LOOKED_UP = 25  # of a feature's own, which are also compared with all older ones


def find(store: Store, feature: str = "", check: Callable[[], None] = lambda: None) -> Iterator[dict[str, Any]]:
    """Finds lessons and rules that could be merged.

    Each pair has `ids` and `titles`, the older first. `check` is called between steps, and may raise.
    """
    names = promotable.latest(store, _NEWEST)
    if feature and len(names) == _NEWEST:
        own = promotable.latest(store, _NEWEST, feature)
        for lesson in filter(None, (lessons.get(store, name) for name in own[:_LOOKED_UP])):
            names += search.near_lessons(store, lesson.title, 5)
        names += own
    found = filter(None, (lessons.get(store, name) for name in reversed(dict.fromkeys(names))))
    in_use = {one.target: one for one in found if one.status in ("active", "promoted")}
    as_rules = {name: Rule(one.id, one.title, "", one.draft) for name, one in in_use.items()}
    for first, second in _pairs(as_rules, check):
        # When both were promoted, it is their rules that may be merged.
        if "active" in (in_use[first].status, in_use[second].status):
            yield {"ids": [first, second], "titles": [in_use[first].title, in_use[second].title]}
    rules = {f"rule:{rule.slug}": rule for rule in store.rulebook.all()}
    for first, second in _pairs(rules, check):
        yield {"ids": [first, second], "titles": [rules[first].title, rules[second].title]}


def _pairs(rules: dict[str, Rule], check: Callable[[], None]) -> Iterator[tuple[str, str]]:
    earlier: Similarity[str] = Similarity()
    for name, rule in rules.items():
        check()
        if near := list(dict.fromkeys([*earlier.duplicates(rule), *earlier.related(rule)])):
            opposed = earlier.conflicts(rule)
            # The nearest only, so that n alike give n - 1 pairs: as many as it takes to join them.
            yield from [(other, name) for other in near if other not in opposed][:1]
        earlier.add(name, rule)
