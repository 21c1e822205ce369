"""Detects messages that say a rule was wrong, or no longer holds. The words are in data/disputes.txt."""

from __future__ import annotations

from hardwon.base.caching import cache
from hardwon.base.text import word_lists
from hardwon.base.text.negation import find_negations, is_negated
from hardwon.base.text.sentences import extract_prose, sentences
from hardwon.base.text.tokens import Token, tokenise

_MAX_MESSAGE = 2000  # characters looked at
_REACH = 5  # words between a thing and what is said of it


def says_rule_is_wrong(text: str) -> bool:
    """Returns whether the text says that a rule is wrong, as in "the hook is too strict"."""
    for sentence in _split_sentences(text):
        faults = [
            at for at in _positions_of_listed_words(sentence, "faults", "narrowing") if not is_negated(sentence, at, 2)
        ]
        faults += [
            at
            for at in _positions_of_listed_words(sentence, "strict")
            if at - 1 in _positions_of_listed_words(sentence, "excess")
        ]
        guards = _positions_of_listed_words(sentence, "guards")
        for at in (*guards, *_positions_of_listed_words(sentence, "acts")):
            if any(one.folded == "you" for one in sentence[:at]) and sentence[at].folded.endswith(("ed", "stop")):
                continue  # "you stopped at the wrong place" is about the agent
            is_undue = any(0 < at - one <= _REACH for one in _positions_of_listed_words(sentence, "should"))
            if is_undue and is_negated(sentence, at, _REACH):
                return True
            if at in guards and any(abs(at - one) <= _REACH for one in faults):
                return True
    return False


def withdraws_rule(text: str, subject: str = "") -> bool:
    """Returns whether a message cancels a rule, by saying "drop that rule" or that its `subject` "is fine now"."""
    for sentence in _split_sentences(text):
        words = "-".join(token.folded.replace("'", "") for token in sentence)
        if any(phrase in words for phrase in _word_list("retracting")):
            return True
        for rule in _positions_of_listed_words(sentence, "rules"):
            orders = [at for at in _positions_of_listed_words(sentence, "ending") if 0 < rule - at <= _REACH]
            if any(_is_imperative(sentence, at) for at in orders) or _positions_of_listed_words(sentence, "outdated"):
                return True
        if _positions_of_listed_words(sentence, "changed") and _sentence_says_harmless(sentence, subject):
            return True
    return False


def _is_imperative(sentence: list[Token], at: int) -> bool:
    """Returns whether the verb at `at` is an order.

    False for "don't forget the rule" and "why do you ignore the rule?".
    """
    is_reproach = any(token.folded in ("you", "why") for token in sentence[max(0, at - 2) : at])
    is_denied = any(token.folded.replace("'", "") in ("dont", "not", "never") for token in sentence[:at][-3:])
    return not is_denied and (not is_reproach or sentence[at - 1].folded in ("can", "may"))


def says_call_is_harmless(text: str, call: str) -> bool:
    """Returns whether a message says that something in a stopped call is harmless: "`npm view` is fine"."""
    return any(_sentence_says_harmless(sentence, call) for sentence in _split_sentences(text))


def _sentence_says_harmless(sentence: list[Token], subject: str) -> bool:
    named = {token.folded for token in tokenise(subject[:_MAX_MESSAGE].replace("`", "")) if len(token.text) > 1}
    subjects = [at for at, token in enumerate(sentence) if token.folded in named]
    negated = find_negations([token.folded for token in sentence])
    for at in _positions_of_listed_words(sentence, "harmless"):
        is_about = any(abs(at - one) <= _REACH and _in_same_clause(sentence, at, one) for one in subjects)
        # "not allowed" is one phrase of the negation table, so nothing before it negates "allowed".
        if is_about and not is_negated(sentence, at) and all(end != at + 1 for _, _, end in negated):
            return True
    return False


def _in_same_clause(sentence: list[Token], first: int, second: int) -> bool:
    between = sentence[min(first, second) : max(first, second)]
    return not any(token.kind in ("comma", "dash", "colon") or token.folded in ("but", "then") for token in between)


def _split_sentences(text: str) -> list[list[Token]]:
    return [
        [part for token in sentence for part in (tokenise(token.text.strip("`")) if token.kind == "code" else [token])]
        for sentence in sentences(extract_prose(text[:_MAX_MESSAGE]))
    ]


def _positions_of_listed_words(sentence: list[Token], *lists: str) -> list[int]:
    return [at for at, token in enumerate(sentence) if any(token.folded in _word_list(name) for name in lists)]


@cache
def _word_list(name: str) -> frozenset[str]:
    return frozenset(word_lists.read("disputes")[name].split())
