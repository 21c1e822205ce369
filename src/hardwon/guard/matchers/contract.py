"""Defines the interface of a matcher's module. Imported only for type checking."""

from typing import Any, Protocol

from hardwon.guard.effects.target import Target

# For a kind of text: choices, one of which must hold. A choice has groups, each of which must have a word in the text.
Prefilters = dict[str, list[list[list[str]]]]


class Matcher(Protocol):
    """The functions that a matcher's module must define. Four more are optional.

    `validate_for_paths(value, paths)` raises ValueError if the value cannot hold for the files of these globs.
    `prefilters(value) -> Prefilters` gives words without which it cannot hold.
    `counts_in_text(value, name, text) -> list[int]` gives the counts that it compares before and after a change.
    `numbered_match_lines(value, n, name, text)` gives the number and text of each line in the n-th count.
    """

    def parse_value(self, value: Any) -> Any:
        """Normalises the field's value. Raises ValueError, with a hint."""

    def matches_target(self, value: Any, target: Target) -> bool:
        """Returns whether the target matches the field's value. Raises Undecidable if that cannot be decided."""

    def describe(self, value: Any) -> str: ...
