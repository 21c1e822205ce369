"""Runs users' regular expressions with RE2, which takes linear time."""

from __future__ import annotations

from hardwon.base.caching import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str) -> Any:
    """Compiles a pattern. Raises ValueError for one that RE2 refuses."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None


@lru_cache(maxsize=8)  # a proof asks for the count that the verdict has just used
def count(pattern: str, text: str) -> int:
    """Counts a pattern's matches in a text. `^` and `$` match at every line."""
    return sum(1 for _ in compile_pattern(f"(?m){pattern}").finditer(text.encode(errors="replace"))) if text else 0


def matching_lines(pattern: str, text: str) -> Iterator[tuple[int, str]]:
    """Yields, for each match, the number and the text of the line where it starts."""
    data, lines = text.encode(errors="replace"), text.split("\n")
    at = number = 0
    for match in compile_pattern(f"(?m){pattern}").finditer(data):
        start = match.end() - len(match[0].lstrip())
        number, at = number + data.count(b"\n", at, start), start
        yield number + 1, lines[number]


def match_offsets(pattern: str, text: str) -> Iterator[int]:
    """Yields the offset at which each match of the pattern starts."""
    return (
        match.start() for match in compile_pattern(f"(?m){pattern}").finditer(text.encode(errors="replace").decode())
    )


def has_match(pattern: str, text: str) -> bool:
    return compile_pattern(f"(?m){pattern}").search(text.encode(errors="replace")) is not None


def may_match(pattern: str, text: str) -> bool:
    """Cheap check before running a regex: False means that it cannot match, so RE2 need not be loaded."""
    folded = text.casefold()
    return any(word in folded for word in prefilter_words(pattern))


@lru_cache(maxsize=4096)
def prefilter_words(pattern: str) -> list[str]:
    """Returns case-folded words of which any matching text must contain at least one.

    An empty word means that no text can be ruled out.
    """
    import re

    if "\\Q" in pattern or re.search(r"\(\?[a-zA-Z-]*\)[?*{]", pattern):  # quoted text; a repeat across flags
        return [""]
    return _parse_alternatives(pattern, 0)[0]


def _parse_alternatives(pattern: str, at: int, depth: int = 0) -> tuple[list[str], int]:
    """Parses a regex group from `at`. Returns the words of which a match must contain one, and the group's end."""
    words: list[str] = []
    best, run = [""], ""
    while True:
        char = pattern[at : at + 1]
        literal, group, at = _parse_atom(pattern, at, depth)
        optional = pattern[at : at + 1] in ("?", "*", "{")
        if literal and not optional:
            run += literal
            continue
        best = max(best, [run.casefold()], [""] if optional else group, key=lambda option: min(map(len, option)))
        run = ""
        if char in ("|", ")", ""):
            words += best
            best = [""]
            if char != "|":
                return words, at


def _parse_atom(pattern: str, at: int, depth: int) -> tuple[str, list[str], int]:
    """Parses one regex element. Returns its literal character if any, the words that it requires, and its end."""
    char, following = pattern[at : at + 1], pattern[at + 1 : at + 2]
    if char == "\\":
        if not following.isalnum():
            return following, [""], at + 2
        if following in "pPx" and pattern[at + 2 : at + 3] == "{":
            return "", [""], _index_after_delimiter(pattern, "}", at)
        return "", [""], at + (4 if following in "x01234567" else 3 if following in "pP" else 2)
    if char == "[":
        at += 2 if following == "^" else 1
        while at < len(pattern):
            named = pattern.startswith("[:", at) and ":]" in pattern[at:]
            at = _index_after_delimiter(pattern, ":]", at) if named else at + 1 + (pattern[at] == "\\")
            if pattern[at : at + 1] == "]":
                break
        return "", [""], at + 1
    if char == "{":
        end = _index_after_delimiter(pattern, "}", at)
        return "", [""], end if pattern[at + 1 : end - 1].replace(",", "").isdigit() else at + 1
    if char == "(":
        start = min(_index_after_delimiter(pattern, end, at) for end in ":>)") if following == "?" else at + 1
        if pattern[start - 1] == ")" or depth > 50:  # only flags, or nested beyond reason
            return "", [""], start if depth <= 50 else len(pattern)
        group, end = _parse_alternatives(pattern, start, depth + 1)
        return "", group, end
    return ("" if char in "|)^$.*+?" else char), [""], at + 1


def _index_after_delimiter(pattern: str, mark: str, at: int) -> int:
    return (pattern.find(mark, at) + len(mark)) if mark in pattern[at:] else len(pattern)
