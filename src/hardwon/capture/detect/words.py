"""Text as sentences of plain words, each of which remembers where it stood."""

from __future__ import annotations

import re

Word = tuple[str, int, int]  # plain form, start, end

# Chinese, Japanese and Korean are read a character at a time. A range for them would take milliseconds to compile,
# so they are masked with NUL instead.
FIRST_WIDE = "\u2e80"
_TOKEN = re.compile(
    r"""`[^\n]{1,200}?`+|"[^"\n]{1,300}"|(?<![\w-])--?\w[\w-]*|[@.~/*]{0,4}\w+(?:[-'./@:*]{1,3}\w+)*|[.?!]+|\S|\n"""
)
_PUNCTUATION = str.maketrans("’‘´“”„«»「」，、；：？！。—–…\u00a0", '\'\'\'""""""",,;:?!\n--. ')
_RULE_FILES = ("claude.md", "agents.md", "gemini.md", ".mdc", "rules", "instructions.md", "memory.md", "local.md")
_ENDINGS = frozenset(("t", "s", "re", "ve", "ll", "d", "m"))
_EMOJI = {"👍": "good", "🎉": "perfect", "👏": "perfect", "💯": "perfect", "👎": "wrong", "🤦": "ugh", "😡": "ugh"}
PAUSES = (",", ":")
STOPS = (".", "?", "!")


def sentences(text: str) -> list[list[Word]]:
    found: list[list[Word]] = [[]]
    for word in words(text):
        if word[0] in STOPS:
            if found[-1]:
                found[-1].append(word)
                found.append([])
        elif found[-1] or word[0] not in PAUSES:
            found[-1].append(word)
    return [sentence for sentence in found if sentence]


def words(text: str) -> list[Word]:
    """Code, paths, numbers and quotations become <code>, <rules> (an instruction file), <number> and <quote>."""
    mask = text
    if not text.isascii():
        mask = "".join(["\0" if FIRST_WIDE <= c <= "\ud7ff" else c for c in text.translate(_PUNCTUATION)])
    found: list[Word] = []
    for match in _TOKEN.finditer(mask):
        token, (start, end) = match[0].lower(), match.span()
        if token == "\0":
            found.append((text[start], start, end))
        elif token.replace("-", "").replace("'", "").isalpha() and token[0] != "-":
            found += _parts(match[0], start)
        elif kind := _kind(token, text[start], mask[end : end + 1]):
            found.append((kind, start, end))
    return found


def _parts(token: str, start: int) -> list[Word]:
    """ "don't" is one word, so that "dont" equals it; "n'utilise" and "as-tu" are two."""
    if token.rpartition("'")[2].lower() in _ENDINGS and "-" not in token:
        return [(plain(token.replace("'", "")), start, start + len(token))]
    parts = []
    for part in token.replace("'", "-").split("-"):
        if part:
            parts.append((plain(part), start, start + len(part)))
        start += len(part) + 1
    return parts


def plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    from unicodedata import combining, normalize

    return "".join([c for c in normalize("NFKD", word.casefold()) if not combining(c)]).replace("ł", "l")


def _kind(token: str, written: str, following: str) -> str:
    if not token.strip(".?!\n"):
        if "?" in token:
            return "?"
        ends = token == "\n" or following in ("", " ", "\n", "\0") or not written.isascii()
        return "," if token.startswith("..") or not ends else "!" if "!" in token else "."
    if len(token) == 1 and not token.isdigit():
        return ":" if token == ":" else "," if token in ",;-" else _EMOJI.get(token, "")
    if token.strip('`"').endswith(_RULE_FILES) and "." in token and " " not in token:
        return "<rules>"
    return "<quote>" if token[0] == '"' else "<number>" if token.replace(".", "").isdigit() else "<code>"
