"""A piece of a sentence: a cue, a thing that it names, punctuation, or a word that no table knows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hardwon.text.folding import bare

# What a sentence can name. An `act` is a command said as a verb, a `ref` a git branch, and a `name` is marked as code
# but could be anything.
THINGS = frozenset({"command", "act", "flag", "line", "code", "path", "ref", "name"})
VERBS = frozenset({"use", "run", "add", "write", "edit", "create", "delete", "read"})
JOINERS = frozenset({"and", "or", "comma"})


@dataclass(frozen=True)
class Token:
    """`tag` is one of THINGS, a tag of data/cues.toml, "occasion", "pipe", or a kind of punctuation.

    `values` holds a thing's commands, globs or code, or a line's pattern and example. `literal` is whether the person
    wrote the thing itself, rather than words for it.
    """

    tag: str
    text: str
    start: int
    end: int
    values: tuple[str, ...] = ()
    literal: bool = False

    @cached_property
    def folded(self) -> str:
        return bare(self.text)


def tagged(tokens: Iterable[Token], *tags: str) -> list[Token]:
    return [token for token in tokens if token.tag in tags]


def things(tokens: Iterable[Token]) -> list[Token]:
    return tagged(tokens, *THINGS)
