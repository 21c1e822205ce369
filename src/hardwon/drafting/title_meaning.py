"""What a title says, less how it is worded: its terms, and which of them it is for or against."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.drafting.grammar.phrases import IDEOGRAPHS, fold, word_set
from hardwon.drafting.grammar.vocabulary import similarity_words
from hardwon.drafting.grammar.vocabulary.programs import PACKAGE_MANAGERS, PROGRAMS

MAX_TEXT = 1000
_PIECE = re.compile(
    rf"[{IDEOGRAPHS}]|(?<![\w-])--?\w[\w-]*|\d+(?:\.\d+)*|[^\W{IDEOGRAPHS}]+[+#]*|[,;:，；。(]|\.(?=\s)|\s-+\s|—"
    r"|(?<=\s)[<>!]=?(?=\s)"
)
_AGAINST = re.compile(
    rf"\b(?:{'|'.join(similarity_words.AGAINST)})\b|{'|'.join(similarity_words.AGAINST_UNSPACED)}",
)
_SLIGHT_UNSPACED = re.compile("|".join(similarity_words.SLIGHT_UNSPACED))
_BREAKS = word_set(", ; : ， ； 。 ( . - -- — but because since so sondern sino mais mas porque weil")
_NOT = "_not_"


@dataclass(frozen=True)
class TitleMeaning:
    """`terms` holds them all; those that only say where or why are neither `wanted` nor `banned`.

    `claims` has each clause's terms with whether it is for them, and `order` the terms around "before" and such.
    """

    terms: frozenset[str]
    wanted: frozenset[str]
    banned: frozenset[str]
    claims: frozenset[tuple[bool, frozenset[str]]]
    order: frozenset[tuple[str, str]]


@lru_cache(maxsize=50_000)
def meaning(text: str) -> TitleMeaning:
    sides: dict[bool, set[str]] = {True: set(), False: set()}
    claims, terms, order = set(), set(), set()
    clauses = _clauses(text)
    # A place that is named once holds for both halves of "use A, not B, in tests".
    everywhere = {term for clause in clauses for term in _split(clause)[1]}
    for clause in clauses:
        own, circumstances = _split(clause)
        positive = (clause.count(_NOT) + sum(word in similarity_words.NEGATIVE for word in clause)) % 2 == 0
        terms |= {*own, *circumstances}
        if not own and (not positive or len(clauses) == 1):
            own = circumstances
        if own:
            sides[positive] |= {*own}
            claims.add((positive, frozenset({*own, *everywhere})))
        order |= _order(clause)
    both = sides[True] & sides[False]
    return TitleMeaning(
        frozenset(terms),
        frozenset(sides[True] - both),
        frozenset(sides[False] - both),
        frozenset(claims),
        frozenset(order),
    )


def is_exact(term: str) -> bool:
    """Whether one letter more or less makes it another thing: a number, a flag or a program."""
    return not term.isalpha() or term in PROGRAMS or term in similarity_words.LIMITING


def choice_of(term: str) -> int | None:
    """A number that is the same for terms of which a project picks one, as with tabs and spaces."""
    return _choices().get(term)


def are_contrary(a: str, b: str) -> bool:
    """Whether titles that differ in these two terms are about different things, however alike the rest."""
    numbers = a[0].isdigit() and b[0].isdigit()
    roots = [re.sub(r"^(?:en|de|un|in|ex|im|up|down|dis)(?=....)", "", term) for term in (a, b)]
    return numbers or roots[0] == roots[1] or any({a, b} <= {*_terms(group)} for group in similarity_words.CONTRARY)


@lru_cache(maxsize=1)
def _choices() -> dict[str, int]:
    groups = [*similarity_words.CHOICES, PACKAGE_MANAGERS[0]]
    return {term: number for number, group in enumerate(groups) for term in _terms(group)}


def _clauses(text: str) -> list[list[str]]:
    flags = re.sub(r"(?<![\w-])-([A-Z])\b", r"-\1_", text[:MAX_TEXT])  # -d is not -D
    plain = re.sub(r"\b(?:do not|dont|never) forget(?: to)?\b|\bn(?=utilis|oubli|ajout|edit)", "", fold(flags))
    plain = re.sub(rf"\b(?:{'|'.join(similarity_words.RATHER)})\b|而不是|代替", f" , {_NOT} ", plain)
    if "prefer" in plain:
        plain = re.sub(r"\b(?:over|to)\b" if " over " not in plain else r"\bover\b", f" , {_NOT} ", plain, count=1)
    plain = _SLIGHT_UNSPACED.sub(" ", _AGAINST.sub(f" {_NOT} ", plain))
    clauses: list[list[str]] = [[]]
    for word in _PIECE.findall(plain):
        clause = clauses[-1]
        if word.strip() in _BREAKS:
            clauses.append([])
        elif word == _NOT and clause[-1:] == [_NOT]:
            continue
        elif word == _NOT and (clause[-1:] == ["and"] or ("use" in clause[:-1] and _NOT not in clause)):
            clauses.append([word])
        else:
            clause.append(word)
    return clauses


def _split(clause: list[str]) -> tuple[list[str], list[str]]:
    """The terms before the first preposition, and those after it."""
    at = next((at for at, word in enumerate(clause) if word in similarity_words.CIRCUMSTANCE), len(clause))
    return _terms(clause[:at]), _terms(clause[at:])


def _order(clause: list[str]) -> set[tuple[str, str]]:
    hinges = [
        at for at, word in enumerate(clause) if word in similarity_words.FORWARD or word in similarity_words.BACKWARD
    ][:4]
    order = set()
    for start, at, end in zip([-1, *hinges], hinges, [*hinges[1:], len(clause)], strict=False):
        pairs = {(a, b) for a in _terms(clause[start + 1 : at])[-3:] for b in _terms(clause[at + 1 : end])[:3]}
        order |= pairs if clause[at] in similarity_words.FORWARD else {(b, a) for a, b in pairs}
    return order


def _terms(words: Sequence[str]) -> list[str]:
    return [term for word in words if (term := _term(word))]


@lru_cache(maxsize=50_000)
def _term(word: str) -> str:
    if word == _NOT or word in similarity_words.SLIGHT:
        return ""
    word = similarity_words.NEGATIVE.get(word) or similarity_words.SYNONYMS.get(word, word)
    if word in PROGRAMS or not word.isalpha() or word == "https":
        return word
    stem = re.sub(r"(?<=...)(?:ies|ied)$", "y", word)
    stem = re.sub(r"(?<=...)(?:ing|ed|(?<!s)s)$", "", stem)
    stem = re.sub(r"(?<=...)e$", "", stem)
    return re.sub(r"(?<=..)(.)\1$", r"\1", stem)
