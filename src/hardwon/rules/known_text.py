"""Tells whether the agent already has a rule's text, from an instruction file."""

from __future__ import annotations

import os

from hardwon.base.caching import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Rule

_KEY = 8  # characters; a shorter text is too likely to be there by chance
_SPACED = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))


class InstructionTextIndex:
    """Tells whether a rule's text is already in the instruction files, ignoring case and markup.

    A text must start and end where a clause does, so "Use npm" is not found in "Never use npm".
    """

    def __init__(self, texts: dict[str, str]) -> None:
        """Indexes the instruction files. `texts` maps each file's real path to its content."""
        self._paths, self._folded = texts.keys(), "\n".join(texts.values()).casefold()
        self._vocabulary = set(_ascii_words(self._folded))

    def may_contain(self, text: str) -> bool:
        """Cheap check: False means that the text has a word which no instruction file has, so it cannot be in them."""
        return self._vocabulary.issuperset(_ascii_words(text.casefold()))

    def contains(self, text: str) -> bool:
        if not self.may_contain(text):
            return False
        words = _mark_clause_boundaries(text).replace("|", " ").strip()
        return any(
            self._text_without_clause_marks.startswith(words, start)
            and self._clause_marked_text.startswith("|", start + len(words))
            for start in self._clause_starts.get(words[:_KEY], ())
        )

    def has_quote(self, path: str, quote: str) -> bool:
        """Returns whether the loaded instruction files contain a line that a rule quotes.

        Quotes are stored without markup, so if the quote comes from one of these files, having all its words is enough.
        """
        return self.may_contain(quote) if os.path.realpath(path) in self._paths else self.contains(quote)

    def has_rule(self, rule: Rule) -> bool:
        return self.contains(f"{rule.title} {rule.body}") or (self.contains(rule.title) and self.contains(rule.body))

    @cached_property
    def _clause_marked_text(self) -> str:
        return _mark_clause_boundaries(self._folded)

    @cached_property
    def _text_without_clause_marks(self) -> str:
        return self._clause_marked_text.replace("|", " ")

    @cached_property
    def _clause_starts(self) -> dict[str, list[int]]:
        """Indexes the offset of each clause in the text by the clause's first few characters."""
        starts: dict[str, list[int]] = {}
        at = 1
        for clause in self._clause_marked_text.split("|")[1:-1]:
            starts.setdefault(self._text_without_clause_marks[at : at + _KEY], []).append(at)
            at += len(clause) + 1
        return starts


def _ascii_words(text: str) -> list[bytes]:
    """Returns the runs of ASCII letters and digits."""
    return text.encode(errors="replace").translate(_SPACED).split()


def _mark_clause_boundaries(text: str) -> str:
    """Normalises a text to lower-case words, with "|" at each clause boundary."""
    import re

    return "|" + "".join(
        " ".join(words) + "|"
        for clause in re.split(r"[\n|()—–。，；：！？]|[.,;:!?][*_`\"']*(?!\S)| - ", text.casefold())
        if (words := re.findall(r"[^\W_]+", clause))
    )
