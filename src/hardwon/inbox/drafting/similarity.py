"""Compares rules and lessons, to find duplicates, opposites and related ones."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from rapidfuzz.distance import OSA

from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.rule import Entry, Rule
from hardwon.guard.matchers import values
from hardwon.inbox.grammar import (
    TitleMeaning,
    are_distinct_subjects,
    exclusive_choice_group_id,
    is_help_or_dry_run,
    must_match_exactly,
    parse_title,
    recommended_commands,
)
from hardwon.rules.conflicts import ConflictIndex, cover_different_folders

Key = TypeVar("Key")
RELATED = 0.6  # the share of their terms that two titles must have in common
MAX_RELATED = 10
_MAX_CANDIDATES = 300
_LONG = 6  # with this many terms in common, one more does not make another lesson


def titles_are_equivalent(a: str, b: str) -> bool:
    """Returns whether two titles say the same thing in the same or similar words."""
    return (
        _have_same_meaning(parse_title(a), parse_title(b))
        if parse_title(a).terms
        else a.casefold().split() == b.casefold().split()
    )


def titles_conflict(a: str, b: str) -> bool:
    """Returns whether one title recommends what the other forbids."""
    return _have_opposite_meaning(parse_title(a), parse_title(b))


def describes_breach(text: str, title: str) -> bool:
    """Returns whether a text starts by reporting what a title bans, as in "Deployed on Friday, and it went fine"."""
    ban, opening = parse_title(title), parse_title(" ".join(text.split()[: len(title.split()) + 1]))
    first = parse_title(" ".join(text.split()[:1])).terms
    return not ban.wanted and bool(first & ban.banned) and not opening.banned and ban.terms <= opening.terms


class SimilarityIndex(Generic[Key]):
    """Indexes rules, so that a new one is compared with only a few of them.

    Answers are in the order in which rules were added, and include the rule itself if it was.
    """

    def __init__(self, rules: Iterable[tuple[Key, Rule]] = ()) -> None:
        self._keys: list[Key] = []
        self._rules: list[Rule] = []
        self._conflicts = ConflictIndex(
            lambda rule: (*recommended_commands(rule.title), *recommended_commands(rule.body))
        )
        self._meanings: list[TitleMeaning] = []
        self._by_entry: defaultdict[Hashable, list[int]] = defaultdict(list)
        for key, rule in rules:
            self.add(key, rule)

    def add(self, key: Key, rule: Rule) -> None:
        self._keys.append(key)
        self._rules.append(rule)
        self._conflicts.add(rule)

    def _title_and_matcher_index(self) -> dict[Hashable, list[int]]:
        """Returns the index of titles and matchers. It is filled on first use, since parsing titles is slow."""
        for rule in self._rules[len(self._meanings) :]:
            said = parse_title(rule.title)
            for entry in {*_near_match_keys(said), *said.terms, *said.claims, _matcher_key(rule)}:
                self._by_entry[entry].append(len(self._meanings))
            self._meanings.append(said)
        return self._by_entry

    def duplicates(self, rule: Rule) -> list[Key]:
        """Returns the rules with the same matchers, or with the same wording for the same folder."""
        said = parse_title(rule.title)
        found = {
            at
            for at in self._rule_positions_for_keys(_near_match_keys(said))
            if _have_same_meaning(said, self._meanings[at])
        }
        found = {at for at in found if not cover_different_folders(rule, self._rules[at], "folder")}
        found |= {
            at
            for at in self._rule_positions_for_keys([_matcher_key(rule)])
            if not _have_opposite_meaning(said, self._meanings[at])
        }
        return [self._keys[at] for at in sorted(found)]

    def conflicts(self, rule: Rule, by_title: bool = True) -> list[Key]:
        """Returns the rules that ban what this one recommends or requires, or the reverse, or say the opposite."""
        said = parse_title(rule.title)
        opposites = [(not positive, terms) for positive, terms in said.claims]
        near = self._rule_positions_for_keys([*_near_match_keys(said), *opposites]) if by_title else ()
        found = {at for at in near if _have_opposite_meaning(said, self._meanings[at])}
        found |= self._conflicts.conflicts_with(rule)
        return [
            self._keys[at]
            for at in sorted(found)
            if not cover_different_folders(rule, self._rules[at], "folder", "paths")
        ]

    def find_related_rules(self, rule: Rule) -> list[Key]:
        """Returns up to MAX_RELATED similar rules, the closest first."""
        said = parse_title(rule.title)
        shared: Counter[int] = Counter()
        room = _MAX_CANDIDATES
        for holders in sorted((self._title_and_matcher_index().get(term, []) for term in sorted(said.terms)), key=len):
            if room <= 0:
                break
            shared.update(holders[-room:])
            room -= len(holders)
        candidates = {at for at, _ in shared.most_common(2 * MAX_RELATED)} | self._rule_positions_for_keys(
            _near_match_keys(said)
        )
        scored = sorted((-_similarity_score(said, self._meanings[at]), at) for at in candidates)
        return [self._keys[at] for score, at in scored[:MAX_RELATED] if -score >= RELATED]

    def _rule_positions_for_keys(self, entries: Iterable[Hashable]) -> set[int]:
        index = self._title_and_matcher_index()
        return {at for entry in entries for at in index.get(entry, ())}


def _have_same_meaning(a: TitleMeaning, b: TitleMeaning) -> bool:
    if not _are_nearly_equal(a.terms, b.terms) or _have_reversed_order(a, b):
        return False
    shared = a.terms & b.terms
    return bool(a.banned) == bool(b.banned) and not (a.banned & b.wanted or a.wanted & b.banned) and bool(shared)


def _have_opposite_meaning(a: TitleMeaning, b: TitleMeaning) -> bool:
    if _are_nearly_equal(a.terms, b.terms):
        flipped = bool(a.banned & b.wanted or a.wanted & b.banned)
        # "Never A before B" agrees with "B before A".
        return flipped != _have_reversed_order(a, b) and (flipped or not (a.banned or b.banned))
    if (swap := _differing_terms(a, b)) and not (a.banned or b.banned) and swap[0] in a.wanted and swap[1] in b.wanted:
        return exclusive_choice_group_id(swap[0]) is not None and exclusive_choice_group_id(
            swap[0]
        ) == exclusive_choice_group_id(swap[1])
    return any((not positive, terms) in b.claims for positive, terms in a.claims) and not _have_reversed_order(a, b)


def _differing_terms(a: TitleMeaning, b: TitleMeaning) -> tuple[str, str] | None:
    """Returns the two terms in which two titles differ, or None unless they differ in exactly one."""
    ours, theirs = a.terms - b.terms, b.terms - a.terms
    return (min(ours), min(theirs)) if len(ours) == len(theirs) == 1 else None


def _have_reversed_order(a: TitleMeaning, b: TitleMeaning) -> bool:
    return any((second, first) in b.order - a.order for first, second in a.order - b.order)


def _are_nearly_equal(a: frozenset[str], b: frozenset[str]) -> bool:
    """Returns whether two sets of terms are equal but for one typo or, in a long title, one more word."""
    odd = a ^ b
    if len(odd) > 2 or any(map(must_match_exactly, odd)):
        return False
    if len(odd) == 2:
        return len(a) == len(b) and _is_typo(*odd)
    return not odd or len(a & b) >= _LONG


def _is_typo(a: str, b: str) -> bool:
    """Returns whether two words differ by one dropped letter, or by two swapped ones.

    A replaced letter does not count, since it often makes another word: "patch", "batch".
    """
    dropped_or_swapped = len(a) != len(b) or sorted(a) == sorted(b)
    return max(len(a), len(b)) >= 6 and a[:2] == b[:2] and dropped_or_swapped and OSA.distance(a, b) == 1


def _near_match_keys(said: TitleMeaning) -> Iterator[Hashable]:
    """Returns index keys such that nearly equal titles share at least one."""
    if said.terms:
        whole = sum(map(hash, said.terms))
        yield whole
        for term in said.terms:
            if exclusive_choice_group_id(term) is not None:
                yield whole - hash(term), exclusive_choice_group_id(term)
            if not must_match_exactly(term):
                yield whole - hash(term), term[:2]
                if len(said.terms) > _LONG:
                    yield whole - hash(term)


def _similarity_score(a: TitleMeaning, b: TitleMeaning) -> float:
    shared = len(a.terms & b.terms)
    score = 2 * shared / (len(a.terms) + len(b.terms) or 1)
    if score < RELATED - 0.15 or a.banned & b.wanted or a.wanted & b.banned or _have_opposite_meaning(a, b):
        return 0.0
    if _have_same_meaning(a, b):
        return 1.0
    return 0.0 if (swap := _differing_terms(a, b)) and are_distinct_subjects(*swap) else score


def _matcher_key(rule: Rule) -> Hashable:
    """Returns a key that is equal for rules that stop the same calls. Advice and reminders are keyed by title."""
    if rule.is_advice or rule.enforce == "remind":
        return "title", *(rule.title if parse_title(rule.title).terms else rule.title.casefold()).split()
    return frozenset(part for entry in rule.entries for part in _comparable_entry_parts(entry))


def _comparable_entry_parts(entry: Entry) -> list[Hashable]:
    """Splits an entry into parts for comparison, one for each value of a list. An exemption for `--help` is ignored."""
    fields = {name: values.as_list(value) for name, value in entry.fields.items()} | {"when": list(entry.kinds)}
    fields["unless"] = [pattern for pattern in entry.values("unless") if not is_help_or_dry_run(pattern)]
    lists = [name for name, value in fields.items() if ENTRY_FIELDS[name].joins and len(value) > 1]
    if len(lists) == 1 and not any(str(one).startswith("!") for one in fields[lists[0]]):
        parts = [fields | {lists[0]: [one]} for one in fields[lists[0]]]
    else:
        parts = [fields]
    return [frozenset((name, repr(one)) for name, value in part.items() for one in value) for part in parts]
