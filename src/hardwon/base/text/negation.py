"""Finds negations, using data/negation.txt, to tell a claim that something was done from a denial, doubt or plan."""

from __future__ import annotations

from hardwon.base.caching import cache
from hardwon.base.text import word_lists
from hardwon.base.text.tokens import Token, tokenise

KINDS = ("not", "rather", "banned", "denial")
_LONGEST = 6  # tokens in a phrase
_CLAUSE_ENDS = ("stop", "dash", "comma", "colon")
_FOLLOWING = ("nicht", "nie", "niemals", "pas", "jamais")  # these come after their verb
_CONTRASTS = ("but", "pero", "sino", "mas", "mais", "aber", "sondern")
_REACH = 300  # characters
_NOT_YET = frozenset(
    ("if", "whether", "until", "unless", "once", "should", "would", "might", "may", "unsure", "unable", "unclear")
)
_CHECKING = frozenset(("confirm", "verify", "check", "ensure", "sure", "see", "make", "get"))
_PLANNING = frozenset(("to", "please", "ll", "ill", "will", "let"))


def negation_phrases(*kinds: str, language: str = "") -> list[str]:
    """Returns the phrases in the given sections of data/negation.txt, for one language or for all."""
    lists = [(title.split(), text) for title, text in _load_lists().items() if title]
    chosen = [text for (spoken, kind), text in lists if kind in kinds and language in ("", spoken)]
    return list(dict.fromkeys(phrase for text in chosen for phrase in word_lists.parse_phrase_list(text)))


def find_negations(words: list[str]) -> list[tuple[str, int, int]]:
    """Finds the negation phrases in a list of words, as (kind, start, end). Of overlapping phrases the longest wins."""
    table, found = _phrase_table(), []
    at = 0
    while at < len(words):
        ends = range(min(at + _LONGEST, len(words)), at, -1) if words[at] in _first_words_of_negations() else ()
        end = next((end for end in ends if tuple(words[at:end]) in table), at)
        if end > at:
            found.append((table[tuple(words[at:end])], at, end))
        at = max(end, at + 1)
    return found


def is_negated(tokens: list[Token], at: int, reach: int = 100) -> bool:
    """Returns whether a negation in the same clause governs `tokens[at]`, with at most `reach` tokens between the two.

    "Don't commit or push" negates both verbs, but "don't wait, commit" and "don't push but commit" leave "commit".
    """
    start = end = at
    while start and at - start < reach + _LONGEST and not _ends_clause(tokens[start - 1]):
        start -= 1
    while end < len(tokens) and end - at <= reach + _LONGEST and not _ends_clause(tokens[end]):
        end += 1
    words = [token.folded for token in tokens[start:end]]
    at -= start
    for kind, first, last in find_negations(words):
        follows_its_object = kind == "banned" or words[first] in _FOLLOWING or "\u3040" <= words[last - 1] < "\u3100"
        if kind != "none" and (0 <= at - last <= reach or (follows_its_object and 0 < first - at <= reach + 1)):
            return True
    return False


def _ends_clause(token: Token) -> bool:
    return token.kind in _CLAUSE_ENDS or token.text.lower() in _CONTRASTS


@cache
def _load_lists() -> dict[str, str]:
    return word_lists.read("negation")


@cache
def _phrase_table() -> dict[tuple[str, ...], str]:
    return {
        tuple(one.folded for one in tokenise(phrase)): kind
        for kind in (*KINDS, "none")
        for phrase in negation_phrases(kind)
    }


@cache
def _first_words_of_negations() -> frozenset[str]:
    return frozenset(phrase[0] for phrase in _phrase_table())


def is_stated_as_fact(text: str, start: int) -> bool:
    """Returns whether the text from `start` on is stated as a fact, rather than denied or doubted.

    In "I cannot say that the tests pass", "the tests pass" is not.
    """
    ends = [token.text for token in tokenise(text[start : start + _REACH].partition("\n")[0]) if token.kind == "stop"]
    words: list[str] = []
    for token in tokenise(text[max(0, start - _REACH) : start].rpartition("\n")[2]):
        # "No errors and the tests pass" is two clauses.
        is_break = token.kind not in ("word", "code", "quote") or token.folded in ("but", "and", "so", "because")
        words = [] if is_break else [*words, token.folded]
    is_denied = any(kind != "none" for kind, _, _ in find_negations(words))
    is_planned = not _CHECKING.isdisjoint(words) and not _PLANNING.isdisjoint(words)
    return not (is_denied or is_planned or _NOT_YET.intersection(words) or "?" in "".join(ends[:1]))
