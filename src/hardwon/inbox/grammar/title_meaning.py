"""Normalises a title for comparison: its terms, and which of them it is for or against."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.base.text.negation import find_negations
from hardwon.base.text.terms import stem
from hardwon.base.text.tokens import Token, tokenise
from hardwon.inbox.grammar import vocabulary

MAX_TEXT = 1000
_WORDS = vocabulary.load_table("titles")
_SLIGHT, _CIRCUMSTANCE, _FORWARD, _BACKWARD, _LIMITING, _CONTRASTS = (
    vocabulary.word_set(_WORDS[name])
    for name in ("slight", "circumstance", "forward", "backward", "limiting", "contrasts")
)
_SLIGHT_UNSPACED = re.compile("|".join(" ".join(one) for one in _WORDS["slight_unspaced"].split()))
_OPPOSITES: dict[str, str] = _WORDS["opposites"]
_SYNONYMS = vocabulary.expand_space_separated_keys(_WORDS["synonyms"]) | _OPPOSITES
# Of a token: a flag, a version, a name or a comparison.
_PART = re.compile(r"^--?\w[\w-]*|\d+(?:\.\d+)*|\w+[+#]*|^[<>]=?$")
_NOT = "_not_"


@dataclass(frozen=True)
class TitleMeaning:
    """The terms that a title recommends and bans.

    `terms` holds them all, including those that only say where or why. `claims` pairs each clause's terms with whether
    it recommends them, and `order` holds the terms around words such as "before".
    """

    terms: frozenset[str]
    wanted: frozenset[str]
    banned: frozenset[str]
    claims: frozenset[tuple[bool, frozenset[str]]]
    order: frozenset[tuple[str, str]]


@lru_cache(maxsize=50_000)
def parse_title(text: str) -> TitleMeaning:
    sides: dict[bool, set[str]] = {True: set(), False: set()}
    claims, terms, order = set(), set(), set()
    clauses = _split_clauses(text)
    # A place that is named once holds for both halves of "use A, not B, in tests".
    everywhere = {term for clause in clauses for term in _split_at_preposition(clause)[1]}
    for clause in clauses:
        own, circumstances = _split_at_preposition(clause)
        positive = (clause.count(_NOT) + sum(word in _OPPOSITES for word in clause)) % 2 == 0
        terms |= {*own, *circumstances}
        if not own and (not positive or len(clauses) == 1):
            own = circumstances
        if own:
            sides[positive] |= {*own}
            claims.add((positive, frozenset({*own, *everywhere})))
        order |= _ordered_term_pairs(clause)
    both = sides[True] & sides[False]
    return TitleMeaning(
        frozenset(terms),
        frozenset(sides[True] - both),
        frozenset(sides[False] - both),
        frozenset(claims),
        frozenset(order),
    )


def must_match_exactly(term: str) -> bool:
    """Returns whether a term must match exactly, with no typo allowed: a number, a flag or a program."""
    return not term.isalpha() or term in vocabulary.PROGRAMS or term in _LIMITING


def exclusive_choice_group_id(term: str) -> int | None:
    """Returns the id of a term's group of mutually exclusive choices, such as tabs and spaces, or None."""
    return _choice_group_ids_by_term().get(term)


def are_distinct_subjects(a: str, b: str) -> bool:
    """Returns whether two similar terms name different things, such as "encode" and "decode", or two numbers."""
    numbers = a[0].isdigit() and b[0].isdigit()
    roots = [re.sub(r"^(?:en|de|un|in|ex|im|up|down|dis)(?=....)", "", term) for term in (a, b)]
    return (
        numbers
        or roots[0] == roots[1]
        or any({a, b} <= {*_normalise_words(group)} for group in _word_groups("contrary"))
    )


def _word_groups(name: str) -> list[list[str]]:
    return [group.split() for group in vocabulary.split_semicolon_list(_WORDS[name])]


@lru_cache(maxsize=1)
def _choice_group_ids_by_term() -> dict[str, int]:
    groups = [*_word_groups("choices"), vocabulary.PACKAGE_MANAGERS[0]]
    return {term: number for number, group in enumerate(groups) for term in _normalise_words(group)}


def _split_clauses(text: str) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    for word in _split_words(text[:MAX_TEXT]):
        clause = clauses[-1]
        if word == "," or word in _CONTRASTS:
            clauses.append([])
        elif word == _NOT and clause[-1:] == [_NOT]:
            continue
        elif word == _NOT and (clause[-1:] == ["and"] or ("use" in clause[:-1] and _NOT not in clause)):
            clauses.append([word])
        else:
            clause.append(word)
    return clauses


def _split_words(text: str) -> list[str]:
    """Splits a title into folded words, with a comma for each break and _NOT for each negation."""
    words = [part for token in tokenise(text) for part in _split_token(token)]
    for kind, start, end in reversed(find_negations(words)):
        if kind != "denial" or words[start].endswith("nt"):
            words[start:end] = {"none": [], "rather": [",", _NOT]}.get(kind, [_NOT])
    if any(word.startswith("prefer") for word in words) and (hinge := "over" if "over" in words else "to") in words:
        words[words.index(hinge) : words.index(hinge) + 1] = [",", _NOT]
    joined = re.sub(r"\bstop(?= \w+ing\b)", _NOT, " ".join(words))
    return _SLIGHT_UNSPACED.sub(" ", joined.replace("代 替", f", {_NOT}")).split()


def _split_token(token: Token) -> list[str]:
    if token.kind in ("code", "quote"):
        return [
            part for inner in tokenise(token.text.strip("`")[token.kind == "quote" :]) for part in _split_token(inner)
        ]
    if token.kind != "word":
        return [] if token.kind == "close" else [","]
    if re.fullmatch("-[A-Z]", token.text):
        return [token.text]  # -d is not -D
    parts: list[str] = _PART.findall(token.folded)
    # The "no" of "no-cache" negates nothing.
    return [f"{part}_" if part == "no" and len(parts) > 1 else part for part in parts]


def _split_at_preposition(clause: list[str]) -> tuple[list[str], list[str]]:
    """Returns the terms before the first preposition, and those after it."""
    at = next((at for at, word in enumerate(clause) if word in _CIRCUMSTANCE), len(clause))
    return _normalise_words(clause[:at]), _normalise_words(clause[at:])


def _ordered_term_pairs(clause: list[str]) -> set[tuple[str, str]]:
    hinges = [at for at, word in enumerate(clause) if word in _FORWARD or word in _BACKWARD][:4]
    order = set()
    for start, at, end in zip([-1, *hinges], hinges, [*hinges[1:], len(clause)], strict=False):
        pairs = {
            (a, b)
            for a in _normalise_words(clause[start + 1 : at])[-3:]
            for b in _normalise_words(clause[at + 1 : end])[:3]
        }
        order |= pairs if clause[at] in _FORWARD else {(b, a) for a, b in pairs}
    return order


def _normalise_words(words: Sequence[str]) -> list[str]:
    return [term for word in words if (term := _normalise_word(word))]


@lru_cache(maxsize=50_000)
def _normalise_word(word: str) -> str:
    if word == _NOT or word in _SLIGHT:
        return ""
    word = _SYNONYMS.get(word, word)
    is_name = word in vocabulary.PROGRAMS or word == "https" or not (word.isalpha() and word.isascii())
    return word if is_name else stem(word, only_inflections=True)
