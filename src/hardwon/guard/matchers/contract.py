"""Defines the interface of a matcher's module. Imported only for type checking."""

from typing import Any, Protocol

from hardwon.guard.effects.target import Target

# For a kind of text: choices, one of which must hold. A choice has groups, each of which must have a word in the text.
Prefilters = dict[str, list[list[list[str]]]]


class Matcher(Protocol):
    """The functions that a matcher's module must define. Four more are optional.

    `check(value, paths)` raises ValueError if the value cannot hold for the files of these globs.
    `prefilters(value) -> Prefilters` gives words without which it cannot hold.
    `measure(value, name, text) -> list[int]` gives the counts by which it compares a file with its earlier state.
    `spans(value, n, name, text)` gives the number and text of the line of each match that the n-th count is of.
    """

    def read(self, value: Any) -> Any:
        """Normalises the field's value. Raises ValueError, with a hint."""

    def holds(self, value: Any, target: Target) -> bool:
        """Returns whether the target matches the field's value. Raises Unknown if that cannot be decided."""

    def describe(self, value: Any) -> str: ...
