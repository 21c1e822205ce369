"""Finds the rules and lessons that an event's text is about. It favours precision: a wrong link skews the metrics."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from hardwon.base.rule import Rule
from hardwon.base.text import word_lists
from hardwon.base.text.terms import search_terms, stem
from hardwon.base.text.word_lists import is_written_without_spaces
from hardwon.base.tool_call import ToolCall
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.evaluation import evaluate
from hardwon.guard.judging import candidate_rules
from hardwon.rules.rulebook import Rulebook

ENOUGH = 0.6  # the share of a title's weight that an event must hold
MAX_TEXT = 2000  # characters of an event that are read
_SUPPORT = 0.08  # what the same category, or a word of the tags or the reason, adds
_MAX_SUPPORT = 2 * _SUPPORT
_LEAST_WEIGHT = 1.5  # two everyday words, or one and a generic one, are too little
_PLENTY = 4.0  # this much of a long title is as good as all of it
_SHORT = 3  # terms; each of so few is needed, or something in its place: to "push to main" is not to force it
_FEW_TITLES = 3  # a term in more titles than this tells them apart less well
_PARTICLES = ("up", "out", "in", "back", "down")
_PHRASAL = frozenset({"backup", "cleanup", "setup", "rollback", "rollout", "checkout", "shutdown", "teardown"})
_ORDERS = frozenset(search_terms("never always must avoid prefer should ensure verify use using don't without instead"))
_COMMON = word_lists.read("common-words")
_WEIGHTS = {
    term: weight
    for name, weight in (("broad", 0.8), ("everyday", 0.8), ("generic", 0.3))
    for term in search_terms(_COMMON[name])
}
_MAX_TEXT = 2000
_QUOTED = re.compile(r"`+([^`]+)`+|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)|^\s*\$ (.+)", re.MULTILINE)
_MARK = re.compile(r"[`\"“'$]")
_CLAUSE_END = re.compile(r"[,;:.!?)](?:\s|$)|[\n`\"'(，。]")
_NOT_RUN = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|not|never|avoid\w*|without|forgot to|should have)|n['’]t)"
    r"(?: (?:run|us)\w*)? \W?$"
)
_RUN = re.compile(r"(?i)\b(?:ran|run|running|use|used|using) $")


@dataclass(frozen=True)
class MatchCandidate:
    """A rule or lesson to match events against. The title must match; `detail` and `category` only raise the score."""

    title: str
    detail: str = ""
    category: str = ""


class EventMatcher:
    """Finds the rules or lessons that an event's text is about.

    Only those in `wanted` can match. The other subjects serve to give common words less weight.
    """

    def __init__(self, subjects: Mapping[str, MatchCandidate], wanted: Iterable[str]) -> None:
        self._subjects = subjects
        titles = {name: _title_terms(subject.title) for name, subject in subjects.items()}
        spread = Counter(term for title in titles.values() for term in title)
        self._shares: dict[str, dict[str, float]] = {}
        self._index: defaultdict[str, list[str]] = defaultdict(list)
        for name in wanted:
            weights = {term: _term_weight(term) * min(1, _FEW_TITLES / spread[term]) ** 0.5 for term in titles[name]}
            whole = min(sum(weights.values()), _PLENTY / ENOUGH)
            shares = self._shares[name] = {term: weight / whole for term, weight in weights.items()}
            # Only the weightiest terms are indexed: without any of them, the rest cannot be enough.
            rest = sum(shares.values())
            for term in sorted(shares, key=lambda term: (-shares[term], term)):
                if rest + _MAX_SUPPORT >= ENOUGH:
                    self._index[term].append(name)
                rest -= shares[term]

    def find_matches(self, text: str, category: str = "") -> list[str]:
        """Returns the names of the rules or lessons that a text is about, the best match first."""
        said = terms_in(text)
        candidates = {name for term in self._index.keys() & said for name in self._index[term]}
        scores = [
            (-score, name) for name in candidates if (score := self._score_subject(name, said, category)) >= ENOUGH
        ]
        return [name for _, name in sorted(scores)]

    def _score_subject(self, name: str, said: set[str], category: str) -> float:
        shares, subject = self._shares[name], self._subjects[name]
        shared = shares.keys() & said
        share = sum(map(shares.__getitem__, shared))
        if share + _MAX_SUPPORT < ENOUGH:
            return 0.0
        more = [term for term in _distinctive_terms(subject.detail) & said if term not in shares]
        supports = len(more) + (bool(category) and category == subject.category.lower())
        is_whole = len(shared) == len(shares) >= _SHORT
        if sum(map(_term_weight, [*shared, *more[:1]])) < _LEAST_WEIGHT and not is_whole:
            return 0.0
        if len(shares) <= _SHORT and not supports and any(map(_is_distinctive_term, shares.keys() - shared)):
            return 0.0
        return share + min(_MAX_SUPPORT, supports * _SUPPORT)


def terms_in(text: str) -> set[str]:
    words = text[:MAX_TEXT].split()
    found: set[str] = set().union(*map(_word_terms, words))
    if not frozenset(words).isdisjoint(_PARTICLES):
        found.update(_join_adjacent_words(words).values())
    return found


def _title_terms(title: str) -> set[str]:
    words = title[:MAX_TEXT].split()
    joined = _join_adjacent_words(words)
    return {joined.get(term, term) for word in words for term in _word_terms(word)} - _ORDERS


def _join_adjacent_words(words: list[str]) -> dict[str, str]:
    """Joins adjacent words, so that "back up" matches "backup"."""
    pairs = ((stem(verb.lower()), particle) for verb, particle in pairwise(words) if particle in _PARTICLES)
    return {verb: stem(verb + particle) for verb, particle in pairs if verb + particle in _PHRASAL}


@lru_cache(maxsize=4096)
def _distinctive_terms(detail: str) -> frozenset[str]:
    return frozenset(filter(_is_distinctive_term, terms_in(detail) - _ORDERS))


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """Returns a word's search terms without a negating prefix, so that "unquoted" matches "quote"."""
    undone = re.fullmatch(r"(?i)un(\w{3,}ed)\W*", word)
    return tuple(search_terms(undone[1] if undone else word))


def _is_distinctive_term(term: str) -> bool:
    return _term_weight(term) > 0.5


def _term_weight(term: str) -> float:
    # Chinese and Japanese come as overlapping pairs of characters, about half of which are words.
    return 0.6 if is_written_without_spaces(term) else _WEIGHTS.get(term, 1.0)


class QuotedCommandMatcher:
    """Finds the rules that a command quoted in a text would break. Rules that require or remind are left out."""

    def __init__(self, book: Rulebook, rules: Iterable[Rule], branch: str = "") -> None:
        self._book = book
        self._branch = branch
        self._slugs = {
            rule.slug for rule in rules if not (rule.is_advice or rule.values("requires") or rule.enforce == "remind")
        }
        patterns = [
            pattern.split() for rule in book.get_many(sorted(self._slugs)) for pattern in rule.values("command")
        ]
        self._programs = {program for words in patterns for program in words[0].split("|")}
        self._broken = lru_cache(maxsize=10_000)(self._rules_broken_by_command)

    def find_matches(self, text: str) -> list[str]:
        """Returns the slugs of the rules that the text's commands break."""
        if not self._slugs:
            return []
        text = text[:_MAX_TEXT]
        quotes = _QUOTED.finditer(text) if _MARK.search(text) else ()  # the plain search is far quicker
        found = [(one.start(), one[one.lastindex or 0], False) for one in quotes]
        for program in self._programs.intersection(text.split()):
            start = f" {text} ".find(f" {program} ")
            # Outside quotes a program counts with its next word, or after a verb: "the python test" ran no `python`.
            is_bare = not _RUN.search(text[max(0, start - 30) : start])
            found.append((start, _CLAUSE_END.split(text[start:], maxsplit=1)[0], is_bare))
        if not found:
            return []
        run = [(line, bare) for start, line, bare in found if not _NOT_RUN.search(text[max(0, start - 30) : start])]
        return sorted({slug for line, bare in run for slug in self._broken(line, bare)})

    def _rules_broken_by_command(self, line: str, bare: bool) -> list[str]:
        book = self._book
        call = ResolvedCall(ToolCall(line), book.workspace.root, book.config.wrappers, branch=self._branch)
        rules = [rule for rule in candidate_rules(book, call) if rule.slug in self._slugs]
        rules = [rule for rule in rules if not bare or all(" " in one for one in rule.values("command") or [""])]
        return [match.rule.slug for match in evaluate(rules, call).matches]
