"""Whether a person's message asks for something, or says yes. The words are in data/requests.txt."""

from __future__ import annotations

from functools import cache

from hardwon.text import word_lists
from hardwon.text.negation import is_negated, negations
from hardwon.text.prose import prose
from hardwon.text.sentences import is_question, sentences
from hardwon.text.tokens import Token, tokenise

_LONGEST_YES = 12  # words
_CLAUSE_ENDS = ("stop", "dash", "comma", "colon", "open", "close")
_JOINING = ("and", "then", "but", "so")


def asks_for(text: str, phrase: str) -> bool:
    """As "commit and push it" asks for "commit"; "don't commit yet", "who made this commit?" and a pasted log do not.

    The last sentence that orders or forbids it decides.
    """
    wanted, found = [token.folded for token in tokenise(phrase)], False
    for sentence in sentences(prose(text)):
        tokens = [
            part
            for token in sentence
            for part in (tokenise(token.text.strip("`")) if token.kind == "code" else [token])
        ]
        words = [token.folded for token in tokens]
        places = [at for at in range(len(words)) if wanted and words[at : at + len(wanted)] == wanted]
        for at in places if places and not is_question(sentence) else ():
            found = not is_negated(tokens, at) and (found or _is_request(tokens, at, at + len(wanted)))
    return found


def is_yes(text: str) -> bool:
    """A short agreement, with nothing taken back."""
    if len(text) > 20 * _LONGEST_YES or "?" in text:
        return False
    words = [token.folded for token in tokenise(text) if token.kind == "word"]
    begins = f"{' '.join(words)} ".replace("please do ", "do it ").removeprefix("please ").removeprefix("oh ")
    refuses = any(kind != "none" for kind, _, _ in negations(words)) or {"but", "instead", "wait", "first"} & set(words)
    if len(words) > _LONGEST_YES or refuses:
        return False
    agreed = next((one for one in _words("yes") if begins.startswith(one + " ")), "")
    # "ok" and "fine" also just open a new request: "ok, now fix the docs".
    rest = begins[len(agreed) + 1 :].replace("please", "").strip()
    return bool(agreed) and (agreed not in ("ok", "okay", "fine", "vale") or not rest or is_yes(rest))


def _is_request(tokens: list[Token], start: int, end: int) -> bool:
    first = next((at + 1 for at in range(start - 1, -1, -1) if tokens[at].kind in _CLAUSE_ENDS), 0)
    last = next((at for at in range(end, len(tokens)) if tokens[at].kind in _CLAUSE_ENDS), len(tokens))
    clause = [token.folded for token in tokens[first:start]]
    joined = max((at + 1 for at, word in enumerate(clause) if word in _JOINING), default=0)
    before, after = clause[joined:], [token.folded for token in tokens[end:last]]
    after = after[: next((at for at, word in enumerate(after) if word in _JOINING), len(after))]
    is_own = _has(clause[:2], "speaker") and not _has(clause, "wishes") and "you" not in clause
    if is_own or _has(before, "conditions") or _has(after, "postponing") or _has(after[:1], "statements"):
        return False
    is_file = "." in tokens[start].text or "/" in tokens[start].text
    whole = [token.folded for token in tokens]
    if "only" in whole and _has(whole, "conditions"):  # "commit only when I ask" limits it
        return False
    lead = [word for word in before if not (_has([word], "leading") or _has([word], "yes"))]
    # Straight after another verb it is that verb's object, as in "review commit 4f2a9c".
    if (
        len(lead) == 1
        and lead == before[-1:]
        and lead[0].isascii()
        and not _has(lead, "making")
        and not _has(after[:1], "objects")
    ):
        return False
    return not _has(before[-2:], "determiners") or _has(before, "making") or (is_file and _has(before, "changing"))


def _has(words: list[str], listed: str) -> bool:
    return any(word in _words(listed) for word in words)


@cache
def _words(listed: str) -> list[str]:
    return word_lists.phrases(_lists()[listed])


@cache
def _lists() -> dict[str, str]:
    return word_lists.read("requests")
