"""The notation of the vocabulary tables, and the form in which words are compared."""

import re
import unicodedata

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_CHOICE = re.compile(r"\{([^{}]*)\}")
_PIECE = re.compile(rf"[{IDEOGRAPHS}]|[^\s{IDEOGRAPHS}-]+")


def fold(text: str) -> str:
    """Lower case, less accents and apostrophes, which people leave out in a hurry."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", "".join(c for c in parts if not "\u0300" <= c <= "\u036f" and c not in "'’´"))


def pieces(text: str) -> tuple[str, ...]:
    """What a phrase is looked up by: its words, or its characters where words are not spaced."""
    return tuple(_PIECE.findall(fold(text)))


def phrases(listing: str) -> list[str]:
    """The entries of a comma-separated list. `edit{|s|ing}` stands for three."""
    return [" ".join(phrase.split()) for entry in listing.split(",") for phrase in _spelt_out(entry) if phrase.strip()]


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def by_word(table: dict[str, str]) -> dict[str, str]:
    """A table whose keys each list several words, with one key for each."""
    return {word: value for words, value in table.items() for word in words.split()}


def _spelt_out(entry: str) -> list[str]:
    choice = _CHOICE.search(entry)
    if not choice:
        return [entry]
    before, after = entry[: choice.start()], entry[choice.end() :]
    return [phrase for option in choice[1].split("|") for phrase in _spelt_out(before + option + after)]
