"""Looks up phrases in the vocabulary of a sentence's language."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from hardwon.drafting.grammar.phrases import IDEOGRAPHS, phrases, pieces
from hardwon.drafting.grammar.vocabulary import code, cues, files, idioms

Entry = tuple[str, tuple[str, ...]]  # a tag, and what the phrase names
LONGEST = 8  # pieces in a phrase


@cache
def lexicon(language: str) -> dict[tuple[str, ...], Entry]:
    """Later tables win, so a language's own words come before English ones."""
    listings: list[tuple[str, Entry]] = [
        (words, ("path", tuple(globs.split()))) for globs, words in files.KINDS.items()
    ]
    listings += [(words, ("path", tuple(globs.split()))) for globs, words in files.LANGUAGES.items()]
    listings += [(words, (tag, ())) for name in ("en", language) for tag, words in cues.CUES[name].items()]
    listings += [(one.names, ("code", (phrases(one.names)[0],))) for one in code.CONSTRUCTS]
    listings += [(words, ("act", tuple(meant.split("; ")))) for meant, words in idioms.ACTS.items()]
    listings += [(words, ("occasion", tuple(meant.split("; ")))) for meant, words in idioms.OCCASIONS.items()]
    listings += [(words, ("line", meant)) for meant, words in idioms.LINES.items()]
    listings.append((idioms.PIPING, ("pipe", ())))
    return {pieces(phrase): entry for listing, entry in listings for phrase in phrases(listing)}


def language_of(words: Sequence[str]) -> str:
    """The language that knows most of these folded words, which are the sentence's own and not its code."""
    text = "".join(words)
    if re.search("[\u3040-\u30ff]|禁止$", text):
        return "ja"
    if re.search(f"[{IDEOGRAPHS}]", text):
        return "zh"
    english = _words_of("en")
    foreign = [word for word in words if word not in english]
    # A word that English shares, such as "no" or "use", counts for a language only beside one that it does not.
    candidates = [*(name for name in cues.CUES if not _words_of(name).isdisjoint(foreign)), "en"]
    return max(candidates, key=lambda name: sum(word in _words_of(name) for word in words))


@cache
def _words_of(language: str) -> frozenset[str]:
    return frozenset(
        word for listing in cues.CUES[language].values() for one in phrases(listing) for word in pieces(one)
    )
