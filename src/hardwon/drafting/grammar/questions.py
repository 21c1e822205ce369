"""Tells questions from orders. A question states no rule, whatever words it has."""

from __future__ import annotations

import re

from hardwon.drafting.grammar.token import Token

# The verb comes before its subject, so this is a question even with no question mark.
_INVERTED = re.compile(
    r"(?:(?:why|what|how|when|where)s? )?(?:should|shall|must|may|can|could|would|do|does|did|is|are|was|were)(?:nt)?"
    r" (?:we|i|you|they|it|there)\b|(?:why|what if|what about|how about|i wonder|i was wondering|not sure)\b"
)
_REQUEST = re.compile(r"(?:can|could|would|will) (?:you|u)\b(?! (?:tell|explain|say|check|see|find|think|recommend))")
_TAG = re.compile(r".*, (?:ok|okay|alright|please|will you|got it|understood|vale|verstanden|d accord)")


def without_questions(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    start = 0
    for at, token in enumerate(tokens):
        if token.tag == "stop" or at == len(tokens) - 1:
            kept += [] if _is_question(tokens[start : at + 1]) else tokens[start : at + 1]
            start = at + 1
    return kept


def _is_question(tokens: list[Token]) -> bool:
    marked = bool({*"?？"} & {*tokens[-1].text}) and tokens[-1].tag == "stop"
    words = [token for token in tokens if token.tag != "stop"]
    text = " ".join(token.folded for token in words).replace(" ,", ",")
    opening = next((one for one in words if one.tag not in ("lead", "comma", "and", "but")), None)
    if opening is None or _REQUEST.search(text) or _TAG.fullmatch(text):
        return False
    rest = " ".join(token.folded for token in words if token.start >= opening.start)
    # "Do it with pnpm" is an order.
    return (
        marked
        or (bool(_INVERTED.match(rest)) and not rest.startswith("do it"))
        or text.endswith(("吗", "ですか", "ますか"))
    )
