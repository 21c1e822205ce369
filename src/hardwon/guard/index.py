"""Indexes rules in memory by their prefilter words, for drafts and for replays of many calls."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import re2

from hardwon.base.rule import Rule
from hardwon.guard import prefilter
from hardwon.guard.matchers import entries


class RuleIndex:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)
        self.watches_commits = any(entry.kinds == ("commit",) for rule in self.rules for entry in rule.entries)
        self._prefilters = [entries.prefilters_of(rule) for rule in self.rules]
        self._postings: dict[str, dict[str, list[int]]] = {}
        for at, found in enumerate(self._prefilters):
            for kind, choices in found.items():
                for word in entries.choose_index_words(choices):
                    self._postings.setdefault(kind, {}).setdefault(word, []).append(at)
        # For these, finding the indexed word is the whole test.
        self._plain = {
            kind: {at for at, found in enumerate(self._prefilters) if all(len(one) == 1 for one in found.get(kind, ()))}
            for kind in self._postings
        }
        self._searches = {kind: _WordSearch(list(words)) for kind, words in self._postings.items()}
        self._for_names = lru_cache(maxsize=4096)(self._rule_indexes_for_file_names)

    def has_rules_of_kind(self, kind: str) -> bool:
        return kind in self._postings

    def prefiltered(self, kind: str, text: str | None, names: str | None = None) -> list[Rule]:
        """Returns the rules that might match a call, because its text contains their prefilter words."""
        if kind not in self._postings:
            return []
        places = self._indexes_of_rules_with_words(kind, text)
        if names is not None and places:
            places &= self._for_names(names)
        return [self.rules[at] for at in sorted(places)]

    def _rule_indexes_for_file_names(self, names: str) -> set[int]:
        return self._indexes_of_rules_with_words("tree", names)

    def _indexes_of_rules_with_words(self, kind: str, text: str | None) -> set[int]:
        postings = self._postings[kind]
        words = postings if text is None else self._searches[kind].find_in(text)
        if not words:
            return set()
        places = {at for word in words for at in postings[word]}
        if text is not None:
            unsure = places - self._plain[kind]
            places -= {at for at in unsure if not prefilter.passes_prefilter(self._prefilters[at][kind], text)}
        return places


class _WordSearch:
    """Finds thousands of words in one pass over a text."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        options = re2.Options()
        options.literal, options.log_errors, options.max_mem = True, False, 64 << 20
        self._set: Any = re2.Set.SearchSet(options)
        for word in words:
            self._set.Add(word.encode(errors="replace"))
        self._set.Compile()

    def find_in(self, text: str) -> list[str]:
        return [self._words[at] for at in self._set.Match(text.encode(errors="replace")) or ()]
