"""The sentence splitter, and whether a sentence is a question."""

from __future__ import annotations

from hardwon.text.tokens import Token, tokenise

_QUESTION_WORDS = ("why", "what", "whats", "how", "hows", "when", "where", "who", "which")
_AUXILIARIES = (
    *("should", "shall", "must", "may", "can", "could", "would", "do", "does", "did"),
    *("is", "are", "was", "were", "have", "has"),
)
_SUBJECTS = ("we", "i", "you", "they", "it", "there")
_ORDERS = (("do", "it"), ("dont", "you"), ("have", "it"))
_MUSINGS = ("why ", "what if ", "what about ", "how about ", "i wonder ", "i was wondering ", "not sure ")
_OPENERS = ("so", "and", "but", "also", "ok", "okay", "hey", "hmm", "well", "btw", "wait", "actually", "oh", "please")
_REQUESTS = tuple(f" {verb} {you} " for verb in ("can", "could", "would", "will") for you in ("you", "u"))
_INQUIRIES = ("tell", "explain", "say", "check", "see", "find", "think", "recommend")
_TAGS = ("ok", "okay", "alright", "please", "will you", "got it", "understood", "vale", "verstanden", "d accord")


def sentences(text: str) -> list[list[Token]]:
    """Returns each sentence's tokens, with its stop if it has one. A line's end also ends a sentence."""
    found: list[list[Token]] = [[]]
    for token in tokenise(text):
        if found[-1] and found[-1][-1].kind == "dot" and token.text.istitle():
            found.append([token])
        elif token.kind != "stop":
            found[-1].append(token)
        elif found[-1]:
            found[-1].append(token)
            found.append([])
    return [sentence for sentence in found if sentence]


def sentence_texts(text: str) -> list[str]:
    """The statements of a paragraph, as written. A semicolon ends one too, but nothing inside brackets does."""
    ends, depth = [0], 0
    for token in tokenise(text):
        depth = max(0, depth + (token.kind == "open") - (token.kind == "close"))
        if not depth and (token.kind in ("stop", "dot") or token.text in (";", "；")):
            ends.append(token.end)
    parts = (text[start:end].strip() for start, end in zip(ends, [*ends[1:], len(text)], strict=True))
    return [part for part in parts if part]


def is_question(sentence: list[Token]) -> bool:
    """Whether it is a real question, unlike "could you commit it?" and "no yarn, ok?"."""
    words = [token.folded for token in sentence if token.kind not in ("stop", "dash")]
    text = f" {' '.join(words)} "
    requests = [text.partition(one) for one in _REQUESTS if one in text]
    if any(not before.endswith(_QUESTION_WORDS) and not rest.startswith(_INQUIRIES) for before, _, rest in requests):
        return False
    if "," in words and text.rpartition(",")[2].strip() in _TAGS:
        return False
    while words and words[0] in (*_OPENERS, ","):
        del words[0]
    if not words:
        return False
    if sentence[-1].kind == "stop" and not {"?", "？"}.isdisjoint(sentence[-1].text):
        return True
    if " ".join([*words, ""]).startswith(_MUSINGS) or "".join(words).endswith(("吗", "ですか", "ますか")):
        return True
    # The verb comes before its subject, so this is a question even with no question mark. "Do it" is an order.
    verb, subject = [*words[words[0] in _QUESTION_WORDS :], "", ""][:2]
    return verb.removesuffix("nt") in _AUXILIARIES and subject in _SUBJECTS and (words[0], subject) not in _ORDERS
