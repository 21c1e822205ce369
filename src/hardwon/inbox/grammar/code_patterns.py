"""A pattern for a piece of code that a person names."""

from __future__ import annotations

import re
from functools import cache

from hardwon.inbox.grammar.commands import literally
from hardwon.inbox.grammar.lexicon import pieces
from hardwon.inbox.grammar.literals import library
from hardwon.inbox.grammar.vocabulary import CONSTRUCTS, LIBRARIES, MARKS, SPELT_OUT, Construct, globs
from hardwon.text.word_lists import phrases


def construct_named(text: str) -> Construct | None:
    name = re.sub(r"^(#|//)\s*|\((\.\.\.)?\)$", "", text)
    return _named().get(pieces(SPELT_OUT.get(name, name)))


def construct(text: str) -> Construct | None:
    """Builds the pattern for a piece of code. None if the text is too slight to tell from innocent code."""
    if name := library(text):
        return _imported(name)
    if text not in ("Any", "Enum") and (known := construct_named(text)):
        return known
    # What stands for any argument or type is left open.
    text = re.sub(r"(?<=\w)\[(str|int|T|X|x|\.\.\.|str, Any)\]$", "[", text)
    text = re.sub(r"\((\.\.\.|…)?\)$", "(", text)
    if len(text) < 3 or "..." in text or re.search(r"""<[a-z -]+>|\(.*["']|\b([Ff]oo|[Bb]ar|example)\b""", text):
        return None
    pattern = r"\s*".join(map(_escaped, text.split())) if re.search(r"\W\s|\s\W", text) else _escaped(text)
    pattern = r"\b" * bool(re.match(r"\w", text, re.ASCII)) + pattern + r"\b" * bool(re.search(r"\w$", text, re.ASCII))
    files = next((listed for listed, mark in MARKS.items() if re.match(mark, text)), "")
    example = text.replace("*", "x") + {"(": ")", "[": "str]"}.get(text[-1], "")
    return Construct(text, pattern, example, files)


def _escaped(text: str) -> str:
    """Escapes code for a regular expression. A star that ends a name stands for the rest of it, as in `fmt.Print*`."""
    return re.sub(r"(?<=[\w.])\\\*$", r"\\w*", literally(text))


def _imported(name: str) -> Construct:
    if LIBRARIES[name] == globs("python"):
        return Construct(name, rf"(?m)^\s*(import|from)\s+{name}\b", f"import {name}", LIBRARIES[name])
    pattern = rf"""\b(from|import|require)\s*\(?\s*["']{name}["'/]"""
    return Construct(name, pattern, f'import x from "{name}"', LIBRARIES[name])


@cache
def _named() -> dict[tuple[str, ...], Construct]:
    return {pieces(name): one for one in CONSTRUCTS for name in phrases(one.names)}
