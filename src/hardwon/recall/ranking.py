"""Which rules a prompt or an action concerns, best first. Nothing is better than noise.

`model.indexing` has weighed each rule's keys by how much they tell. What is left is to add up those that the text
holds, and to ask for more as chance matches grow likelier: with more rules, and with a longer text.
"""

from __future__ import annotations

from hardwon.model.terms import (
    COMMAND_SIGN,
    PATH_SIGN,
    TRIGGER,
    TRIGGER_START,
    is_unspaced,
    pairs_of,
    stem,
    terms_of,
    tokens,
    words_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Index(Protocol):
        @property
        def size(self) -> int: ...

        def postings(self, terms: list[str]) -> dict[str, dict[str, float]]: ...


_BAR = {"prompt": 0.55, "command": 0.6, "path": 0.6, "words": 0.33}
_MANY_RULES, _MANY_RULES_RISE = 200, 0.5
_SHORT_TEXT, _LONG_TEXT_POWER = 6, 0.2
_FURTHER_MATCH = 0.8  # each counts this much of the one before, so that many weak ones make no strong one
_SHARED_POWER = 0.1  # gentle, since thirty rules on commits all concern a commit
_NEAR_BEST = 0.4
_TRIGGERED = 3.0
_FIRST_WORDS, _LAST_WORDS = 150, 50
_LONGEST_COMMAND = 4_000


def rank(index: Index, text: str, *, kind: str = "prompt") -> list[tuple[str, float]]:
    """Slugs and scores of the rules that are relevant enough to show.

    `kind` is "prompt", "command" (a shell line), "path" or "words" (an action described in words).
    """
    if kind == "command":
        text = _without_data(text)
    parts = tokens(text)
    words = words_of(parts)
    if len(parts) > _FIRST_WORDS + _LAST_WORDS:
        parts = parts[:_FIRST_WORDS] + parts[-_LAST_WORDS:]
    terms = list(dict.fromkeys(terms_of(parts)))
    keys = [*terms, *dict.fromkeys(pairs_of(parts))]
    signs = _signs(text, keys, kind)
    postings = index.postings([*keys, *signs, *{TRIGGER_START + word for word in words}])
    if not postings:
        return []

    bar = _BAR[kind] * (1 + _MANY_RULES_RISE * min(1.0, index.size / _MANY_RULES) ** 0.5)
    bar *= max(1.0, len(terms) / _SHORT_TEXT) ** _LONG_TEXT_POWER
    scores = _scores([postings[key] for key in keys if key in postings], index.size)
    if kind in ("command", "path"):
        signed = _scores([postings[sign] for sign in signs if sign in postings], index.size)
        scores = {slug: score + 0.3 * scores.get(slug, 0.0) for slug, score in signed.items()}
    bar = max(bar, _NEAR_BEST * max(scores.values(), default=0.0))
    shown = {slug: score for slug, score in scores.items() if score >= bar}
    if kind in ("prompt", "words") and any(map(is_unspaced, terms)):
        shown |= {slug: max(bar, scores[slug]) for slug in _holding_all(terms, postings)}
    for slug in _triggered(index, words, postings):
        shown[slug] = scores.get(slug, 0.0) + _TRIGGERED
    return sorted(shown.items(), key=lambda pair: (-pair[1], pair[0]))


def _without_data(line: str) -> str:
    """A command less its here-document and quoted sentences: a commit message about tests runs none."""
    line = line[:_LONGEST_COMMAND]
    if (start := line.find("<<")) >= 0:
        line = line[:start] + line[start:].partition("\n")[0]
    for quote in "\"'":
        pieces = line.split(quote)
        line = " ".join(
            piece
            for at, piece in enumerate(pieces)
            if at % 2 == 0 or " " not in piece or pieces[at - 1].endswith(("sh -c ", "sh -lc "))
        )
    return line


def _signs(text: str, keys: list[str], kind: str) -> list[str]:
    if kind not in ("command", "path"):
        return []
    suffixes = {"." + stem(word.rpartition(".")[2].strip("\"';)").lower()) for word in text.split()[:50] if "." in word}
    if kind == "path":
        return [PATH_SIGN + key for key in (*keys, *suffixes)]
    return [*(COMMAND_SIGN + key for key in keys), *(PATH_SIGN + key for key in suffixes)]


def _scores(postings: list[dict[str, float]], size: int) -> dict[str, float]:
    matches: dict[str, list[float]] = {}
    for weights in postings:
        rarity = (1 + (len(weights) - 1) / (2 + size / 100)) ** -_SHARED_POWER
        for slug, weight in weights.items():
            matches.setdefault(slug, []).append(weight * rarity)
    scores = {}
    for slug, each in matches.items():
        score = 0.0
        for weight in sorted(each):
            score = weight + score * _FURTHER_MATCH
        scores[slug] = score
    return scores


def _holding_all(terms: list[str], postings: dict[str, dict[str, float]]) -> set[str]:
    """The rules of which the text may be a part."""
    return set(postings.get(terms[0], ())).intersection(*(postings.get(term, ()) for term in terms[1:]))


def _triggered(index: Index, words: list[str], postings: dict[str, dict[str, float]]) -> set[str]:
    longest = {key[1:]: int(max(found.values())) for key, found in postings.items() if key[0] == TRIGGER_START}
    if not longest:
        return set()
    phrases = {
        TRIGGER + " ".join(words[at : at + length + 1])
        for at, word in enumerate(words)
        for length in range(longest.get(word, 0))
    }
    return {slug for found in index.postings(list(phrases)).values() for slug in found}
