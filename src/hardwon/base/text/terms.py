"""Turns text into stemmed search terms, so that prompts, commands, events and rules can be compared.

A term is part of a token: `src/auth_token.py` has four. The hook imports this on every call, so it stays light.
"""

from __future__ import annotations

from hardwon.base.caching import lru_cache
from hardwon.base.text import word_lists
from hardwon.base.text.word_lists import is_written_without_spaces, normalise_letters

# What a key of the recall index means when it starts with one of these. No term does.
COMMAND_KEY = "$"
PATH_KEY = "/"
TRIGGER_START = "^"  # the first word of a trigger; its weight is the length, in words, of the longest such trigger
TRIGGER = "="

_LISTS = word_lists.read("terms")
STOP_WORDS, _BRANDS, _UNSTEMMED = (frozenset(_LISTS[name].split()) for name in ("stop", "brands", "unstemmed"))

# A long message says what it wants at its start or its end; between them is what was pasted.
_HEAD, _TAIL = 12_000, 4_000
_LONGEST_WORD = 40
_ASCII = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_SYMBOLIC_NAMES = (("C++", "cpp "), ("c++", "cpp "), ("C#", "csharp "), ("c#", "csharp "), (".NET", " dotnet"))
# Ending, what replaces it, and the least that must stand before it.
_INFLECTIONS = (("ie", "y", 2), ("ied", "y", 2), ("eed", "eed", 1), ("ing", "", 3), ("ed", "", 3))
_ENDINGS = (
    *_INFLECTIONS,
    ("ification", "ify", 3),
    ("isation", "iz", 3),
    ("ization", "iz", 3),
    ("tion", "t", 4),
    ("ment", "", 6),
    ("ly", "", 5),
    ("cion", "t", 4),
    ("cione", "t", 4),
    ("cao", "t", 4),
    ("coe", "t", 4),
    ("ungen", "ung", 3),
)
_ANY_ENDING = tuple(ending for ending, _, _ in _ENDINGS)


def search_terms(text: str) -> list[str]:
    """Returns the search terms of a text, in order, repeats kept."""
    return terms_from_parts(split_into_word_parts(text))


def split_into_word_parts(text: str) -> list[str]:
    """Splits a text into lower-case runs of letters and digits, also splitting snake_case and camelCase names.

    Runs of Chinese and Japanese characters are not split.
    """
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]} {text[-_TAIL:]}"
    if not text.isascii():
        text = _split_cjk_and_punctuation(normalise_letters(text))
    for name, spelling in _SYMBOLIC_NAMES:
        text = text.replace(name, spelling)
    found = []
    for word in text.encode().translate(_ASCII).decode().split():
        if is_written_without_spaces(word):
            found.append(word)
        elif len(word) <= _LONGEST_WORD:
            found += [word.casefold()] if word[1:].islower() or word.isupper() else _split_camel_case(word)
    return found


def terms_from_parts(parts: list[str]) -> list[str]:
    found = []
    for part in parts:
        if is_written_without_spaces(part):
            bigrams = [part[at : at + 2] for at in range(len(part) - 1)] or [part]
            found += [bigram for bigram in bigrams if bigram not in STOP_WORDS]
        elif len(part) > 1 and part not in STOP_WORDS and not (part.isdigit() and len(part) < 3):
            found.append(stem(part))
    return found


def stem_all_words(parts: list[str]) -> list[str]:
    """Stems each word for phrase matching, keeping stop words.

    Chinese and Japanese are split into single characters.
    """
    found: list[str] = []
    for part in parts:
        found += part if is_written_without_spaces(part) else [stem(part)]
    return found


def adjacent_word_pairs(parts: list[str]) -> list[str]:
    """Pairs neighbouring words, since "log in" and "pull request" mean more than their parts."""
    stems = ["" if is_written_without_spaces(part) else stem(part) for part in parts]
    return [f"{stems[at - 1]} {stems[at]}" for at in range(1, len(stems)) if stems[at - 1] and stems[at]]


@lru_cache(maxsize=20_000)
def stem(word: str, only_inflections: bool = False) -> str:
    """Reduces a word to a stem that its usual forms share. The stem need not be a word itself.

    With `only_inflections`, "migration" is not cut to "migrat", so it stays one letter away from its misspellings.
    """
    if len(word) < 3 or word in _UNSTEMMED:
        return word
    if not word.isascii():
        return word.rstrip("аеиоуыьэюя")[:6] or word  # Russian inflects too richly for a list of endings
    if word[-1] == "s" and word[-2] not in "su" and (len(word) > 3 or word in ("prs", "ids", "dbs", "uis", "vms")):
        word = word[:-1]
    if word in _UNSTEMMED:
        return word
    if word.endswith(_ANY_ENDING):
        for ending, replacement, least in _INFLECTIONS if only_inflections else _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= least:
                word = word[: -len(ending)] + replacement
                break
    if len(word) > 3 and (word[-1] == "e" or (word[-1] == word[-2] and word[-1] in "bgklmnprt")):
        word = word[:-1]
    if len(word) > 5 and word.endswith(("is", "our")):
        word = word[:-1] + "z" if word[-1] == "s" else word[:-2] + "r"  # British and American spellings meet
    return word


def _split_cjk_and_punctuation(text: str) -> str:
    """Replaces non-ASCII punctuation with spaces, and splits Chinese, Japanese and Korean text from adjacent words."""
    from unicodedata import category

    table = {}
    for char in set(text):
        if char.isalnum():
            table[ord(char)] = f"\0{char}\0" if is_written_without_spaces(char) else char
        elif not char.isascii() and (category(char)[0] != "M" or "\ufe00" <= char < "\ufe10"):
            table[ord(char)] = " "
    return text.translate(table).replace("\0\0", "")


def _split_camel_case(word: str) -> list[str]:
    """Splits a camelCase word into lower-case parts.

    `parseHTTPBody` gives parse, http, body, and the whole word, which people may type in lower case. `URLs` is not
    split.
    """
    if word.casefold() in _BRANDS or word[:-1].isupper():
        return [word.casefold()]
    parts, start = [], 0
    for at in range(2, len(word)):
        starts_word = word[at + 1 : at + 2].islower() and word[at + 1 :] != "s"
        if word[at].isupper() and at - start > 1 and (starts_word or not word[at - 1].isupper()):
            parts.append(word[start:at].casefold())
            start = at
    return [*parts, word[start:].casefold(), word.casefold()] if parts else [word.casefold()]
