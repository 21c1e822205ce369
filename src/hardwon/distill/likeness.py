"""Whether two rules or lessons say the same thing, the opposite, or something near."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, TypeVar

from rapidfuzz import fuzz

from hardwon.distill.drafting import rule_type
from hardwon.model.rule import Rule
from hardwon.model.terms import terms

Key = TypeVar("Key")


def same(a: str, b: str) -> bool:
    return terms(a) == terms(b) and not opposed(a, b)


def opposed(a: str, b: str) -> bool:
    return terms(a) == terms(b) and (rule_type(a) == "NEVER") != (rule_type(b) == "NEVER")


def related(a: str, b: str) -> bool:
    return fuzz.token_sort_ratio(a, b) >= 75 and not opposed(a, b)


class Likeness(Generic[Key]):
    def __init__(self, rules: Iterable[tuple[Key, Rule]] = ()) -> None:
        self._rules = list(rules)

    def add(self, key: Key, rule: Rule) -> None:
        self._rules.append((key, rule))

    def duplicates(self, rule: Rule) -> list[Key]:
        return [key for key, other in self._rules if same(rule.title, other.title)]

    def conflicts(self, rule: Rule) -> list[Key]:
        return [key for key, other in self._rules if opposed(rule.title, other.title)]

    def related(self, rule: Rule) -> list[Key]:
        return [key for key, other in self._rules if related(rule.title, other.title)]
