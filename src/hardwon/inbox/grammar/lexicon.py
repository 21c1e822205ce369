"""Looks up phrases in the vocabulary of a sentence's language."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from hardwon.inbox.grammar import vocabulary
from hardwon.text import negation
from hardwon.text.folding import bare, is_unspaced
from hardwon.text.word_lists import phrases

Meaning = tuple[str, tuple[str, ...]]  # a tag, and what the phrase names
LONGEST = 8  # pieces in a phrase


def pieces(text: str) -> tuple[str, ...]:
    """Returns what a phrase is looked up by: its words, or its characters where words are not spaced."""
    spaced = text if text.isascii() else "".join(f" {char} " if is_unspaced(char) else char for char in text)
    return tuple(bare(spaced).replace("-", " ").split())


@cache
def lexicon(language: str) -> dict[tuple[str, ...], Meaning]:
    """Builds a language's table of phrases. Later tables win, so a language's own words come before English ones."""
    idioms, files = vocabulary.IDIOMS, vocabulary.FILE_KINDS | vocabulary.LANGUAGES
    listings: list[tuple[str, Meaning]] = [(words, ("path", tuple(globs.split()))) for globs, words in files.items()]
    listings += [(words, (tag, ())) for name in ("en", language) for tag, words in _cues()[name]]
    listings += [(one.names, ("code", (phrases(one.names)[0],))) for one in vocabulary.CONSTRUCTS]
    for tag in ("act", "occasion"):
        listings += [(words, (tag, vocabulary.items(meant))) for meant, words in idioms[f"{tag}s"].items()]
    listings += [(words, ("line", (pattern, example))) for words, pattern, example in idioms["lines"]]
    listings.append((idioms["piping"], ("pipe", ())))
    return {pieces(phrase): entry for listing, entry in listings for phrase in phrases(listing)}


def language_of(words: Sequence[str]) -> str:
    """The language that knows most of these folded words, which are the sentence's own and not its code."""
    if any("\u3040" <= word < "\u3100" for word in words) or "".join(words).endswith("禁止"):
        return "ja"
    if any(map(is_unspaced, words)):
        return "zh"
    foreign = [word for word in words if word not in _words_of("en")]
    # A word that English shares, such as "no" or "use", counts for a language only beside one that it does not.
    candidates = [*(name for name in _cues() if foreign and not _words_of(name).isdisjoint(foreign)), "en"]
    return max(candidates, key=lambda name: sum(word in _words_of(name) for word in words))


@cache
def _cues() -> dict[str, list[tuple[str, str]]]:
    """Returns each language's tags with their phrases, starting with those of the negation table."""
    return {
        name: [(tag, ",".join(negation.listed(tag, language=name))) for tag in ("not", "banned", "rather")]
        + list(cues.items())
        for name, cues in vocabulary.table("cues").items()
    }


@cache
def _words_of(language: str) -> frozenset[str]:
    return frozenset(word for _, listing in _cues()[language] for one in phrases(listing) for word in pieces(one))
