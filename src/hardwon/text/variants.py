"""Other shapes of a word that stemming leaves apart: parser and parse, fallback and fall back."""

from collections.abc import Container

from hardwon.text.terms import STOP_WORDS, stem

_SUFFIXES = ("ability", "abl", "anc", "enc", "ator", "at", "ical", "ic", "ity", "iv", "al", "er", "or", "iz")
_ADDED = ("", "er", "or", "abl", "at")
_SHORTEST_ROOT = 4


def variants(key: str, known: Container[str]) -> list[str]:
    """Keys that may mean the same as `key`. Many are no words at all, and so never match."""
    if not key.isascii():
        return []
    if " " in key:
        first, second = key.split()
        return [first + second, f"{first}e{second}"]  # the stem may have lost an e: time zone
    if len(key) < _SHORTEST_ROOT or not key.isalpha():
        return []
    root = next((key[: -len(end)] for end in _SUFFIXES if key.endswith(end, _SHORTEST_ROOT)), key)
    halves = [(stem(key[:at]), key[at:]) for at in range(3, len(key) - 1)]
    split = [f"{a} {b}" for a, b in halves if a in known and (b in known or b in STOP_WORDS)]
    return [stem(root), *(root + suffix for suffix in _ADDED), *split]
