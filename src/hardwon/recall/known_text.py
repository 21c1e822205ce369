"""Tells whether the agent already has a rule's text, from an instruction file."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.model.rule import Rule

_KEY = 8  # characters; a shorter text is too likely to be there by chance


class KnownText:
    """Compares words, whatever their case and markup.

    A text must start and end where a clause does, so "Use npm" is not found in "Never use npm".
    """

    def __init__(self, text: str) -> None:
        self._marked = _clauses(text)
        self._words = self._marked.replace("|", " ")
        self._starts: dict[str, list[int]] = {}
        for found in re.finditer(r"\|", self._marked):
            self._starts.setdefault(self._words[found.end() : found.end() + _KEY], []).append(found.end())

    def has(self, text: str) -> bool:
        if not self._words.strip():
            return False
        words = _clauses(text).replace("|", " ").strip()
        return any(
            self._words.startswith(words, start) and self._marked.startswith("|", start + len(words))
            for start in self._starts.get(words[:_KEY], ())
        )

    def has_rule(self, rule: Rule) -> bool:
        return self.has(f"{rule.title} {rule.body}") or (self.has(rule.title) and self.has(rule.body))


def _clauses(text: str) -> str:
    """The words, with a space between those of a clause and "|" around each clause."""
    return "|" + "".join(
        " ".join(words) + "|"
        for clause in re.split(r"[\n|()—–。，；：！？]|[.,;:!?][*_`\"']*(?!\S)| - ", text.casefold())
        if (words := re.findall(r"[^\W_]+", clause))
    )
