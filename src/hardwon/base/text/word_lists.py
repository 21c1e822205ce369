"""Reads the word lists in data/, and folds words to lower case without accents to compare them.

A list is the lines under its `[name]`; `#` starts a comment. The hook cannot afford a TOML or YAML parser.
"""

import os

_FIRST_UNACCENTED = "\u0800"  # from Devanagari to Japanese, a mark makes another letter
_SAME = {"’": "'", "‘": "'", "´": "'", "ł": "l", "Ł": "L"}


def read(name: str) -> dict[str, str]:
    """Reads a word-list file, and returns the text of each `[section]` by name. Text before the first is under ""."""
    lists: dict[str, list[str]] = {"": []}
    lines = lists[""]
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.txt"), encoding="utf-8") as file:
        for line in file:
            if line[0] == "[":
                lines = lists[line.strip("[]\n")] = []
            elif line[0] != "#":
                lines.append(line)
    return {title: "".join(lines).strip() for title, lines in lists.items()}


def parse_phrase_list(listing: str) -> list[str]:
    """Splits a comma-separated list into phrases, expanding `edit{|s|ing}` to edit, edits and editing."""
    return [
        " ".join(phrase.split())
        for entry in listing.split(",")
        for phrase in expand_alternatives(entry)
        if phrase.strip()
    ]


def expand_alternatives(entry: str) -> list[str]:
    before, brace, rest = entry.partition("{")
    options, _, after = rest.partition("}")
    return (
        [before + option + end for option in options.split("|") for end in expand_alternatives(after)]
        if brace
        else [entry]
    )


def fold_text(text: str) -> str:
    return text.lower() if text.isascii() else normalise_letters(text).casefold()


def fold_without_apostrophes(text: str) -> str:
    """Lower-cases a text and removes its accents and apostrophes, so that "dont" matches "don't"."""
    return fold_text(text).replace("'", "")


def normalise_letters(text: str) -> str:
    """Drops accents, and gives full-width letters and curly apostrophes their usual form. Letter case stays."""
    if text.isascii():
        return text
    from unicodedata import normalize

    text = normalize("NFKC", text.replace("´", "'"))
    alphabetic = (char for char in set(text) if char < _FIRST_UNACCENTED or "\u1e00" <= char < "\u2020")
    return text.translate({ord(char): _SAME.get(char) or without_combining_marks(char) for char in alphabetic})


def without_combining_marks(text: str) -> str:
    """Drops the combining marks of every script."""
    from unicodedata import combining, normalize

    return "".join([char for char in normalize("NFKD", text) if not combining(char)])


def is_written_without_spaces(word: str) -> bool:
    """Returns whether a text starts in Chinese, Japanese or Korean script, which is searched by character."""
    return word >= "\u3005" and (word < "\ua000" or "\uac00" <= word < "\ud7b0" or "\U00020000" <= word < "\U00032000")
