"""Tells whether a reply asserts something, or only denies it, doubts it, asks about it or plans it."""

from __future__ import annotations

from hardwon.text.negation import negations
from hardwon.text.tokens import tokenise

_REACH = 300  # characters
_NOT_YET = frozenset(
    ("if", "whether", "until", "unless", "once", "should", "would", "might", "may", "unsure", "unable", "unclear")
)
_CHECKING = frozenset(("confirm", "verify", "check", "ensure", "sure", "see", "make", "get"))
_PLANNING = frozenset(("to", "please", "ll", "ill", "will", "let"))


def is_claimed(text: str, start: int) -> bool:
    """Whether the words from `start` on are asserted. "I cannot say that the tests pass" does not assert its end."""
    ends = [token.text for token in tokenise(text[start : start + _REACH].partition("\n")[0]) if token.kind == "stop"]
    words: list[str] = []
    for token in tokenise(text[max(0, start - _REACH) : start].rpartition("\n")[2]):
        # "No errors and the tests pass" is two clauses.
        is_break = token.kind not in ("word", "code", "quote") or token.folded in ("but", "and", "so", "because")
        words = [] if is_break else [*words, token.folded]
    is_denied = any(kind != "none" for kind, _, _ in negations(words))
    is_planned = not _CHECKING.isdisjoint(words) and not _PLANNING.isdisjoint(words)
    return not (is_denied or is_planned or _NOT_YET.intersection(words) or "?" in "".join(ends[:1]))
