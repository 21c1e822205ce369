"""Whether a person's message says that a rule was wrong, or no longer holds. The words are in data/disputes.txt."""

from __future__ import annotations

from hardwon.base.caching import cache
from hardwon.base.text import word_lists
from hardwon.base.text.negation import is_negated, negations
from hardwon.base.text.sentences import prose, sentences
from hardwon.base.text.tokens import Token, tokenise

_MAX_MESSAGE = 2000  # characters looked at
_REACH = 5  # words between a thing and what is said of it


def blames_a_rule(text: str) -> bool:
    """Whether the text says that a rule is wrong.

    As "that rule is wrong", "the hook is too strict" and "it shouldn't have been blocked" do.
    """
    for sentence in _sentences(text):
        faults = [at for at in _places(sentence, "faults", "narrowing") if not is_negated(sentence, at, 2)]
        faults += [at for at in _places(sentence, "strict") if at - 1 in _places(sentence, "excess")]
        guards = _places(sentence, "guards")
        for at in (*guards, *_places(sentence, "acts")):
            if any(one.folded == "you" for one in sentence[:at]) and sentence[at].folded.endswith(("ed", "stop")):
                continue  # "you stopped at the wrong place" is about the agent
            is_undue = any(0 < at - one <= _REACH for one in _places(sentence, "should"))
            if is_undue and is_negated(sentence, at, _REACH):
                return True
            if at in guards and any(abs(at - one) <= _REACH for one in faults):
                return True
    return False


def withdraws(text: str, subject: str = "") -> bool:
    """Whether the person takes a rule back: "drop that rule", or, of something in `subject`, "it is fine now"."""
    for sentence in _sentences(text):
        words = "-".join(token.folded.replace("'", "") for token in sentence)
        if any(phrase in words for phrase in _words("retracting")):
            return True
        for rule in _places(sentence, "rules"):
            orders = [at for at in _places(sentence, "ending") if 0 < rule - at <= _REACH]
            if any(_is_order(sentence, at) for at in orders) or _places(sentence, "outdated"):
                return True
        if _places(sentence, "changed") and _clears(sentence, subject):
            return True
    return False


def _is_order(sentence: list[Token], at: int) -> bool:
    """Whether the verb at `at` is an order. False for "don't forget the rule" and "why do you ignore the rule?"."""
    is_reproach = any(token.folded in ("you", "why") for token in sentence[max(0, at - 2) : at])
    is_denied = any(token.folded.replace("'", "") in ("dont", "not", "never") for token in sentence[:at][-3:])
    return not is_denied and (not is_reproach or sentence[at - 1].folded in ("can", "may"))


def clears(text: str, call: str) -> bool:
    """Whether it says that something which the call names is harmless: "`npm view` is fine"."""
    return any(_clears(sentence, call) for sentence in _sentences(text))


def _clears(sentence: list[Token], subject: str) -> bool:
    named = {token.folded for token in tokenise(subject[:_MAX_MESSAGE].replace("`", "")) if len(token.text) > 1}
    subjects = [at for at, token in enumerate(sentence) if token.folded in named]
    negated = negations([token.folded for token in sentence])
    for at in _places(sentence, "harmless"):
        is_about = any(abs(at - one) <= _REACH and _one_clause(sentence, at, one) for one in subjects)
        # "not allowed" is one phrase of the negation table, so nothing before it negates "allowed".
        if is_about and not is_negated(sentence, at) and all(end != at + 1 for _, _, end in negated):
            return True
    return False


def _one_clause(sentence: list[Token], first: int, second: int) -> bool:
    between = sentence[min(first, second) : max(first, second)]
    return not any(token.kind in ("comma", "dash", "colon") or token.folded in ("but", "then") for token in between)


def _sentences(text: str) -> list[list[Token]]:
    return [
        [part for token in sentence for part in (tokenise(token.text.strip("`")) if token.kind == "code" else [token])]
        for sentence in sentences(prose(text[:_MAX_MESSAGE]))
    ]


def _places(sentence: list[Token], *lists: str) -> list[int]:
    return [at for at, token in enumerate(sentence) if any(token.folded in _words(name) for name in lists)]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(word_lists.read("disputes")[name].split())
