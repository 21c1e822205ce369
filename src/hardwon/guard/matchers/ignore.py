"""Implements `ignore`: regular expressions for the lines that `content` skips."""

from __future__ import annotations

from hardwon.base import regex
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target

parse_value = values.parse_regexes


def matches_target(patterns: list[str], target: Target) -> bool:
    """Returns True. `content` applies this field itself, so there is nothing to test here."""
    return True


def without_ignored_lines(patterns: list[str], text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not any(regex.has_match(one, line) for one in patterns))


def describe(patterns: list[str]) -> str:
    return f"but for lines with {values.join_with_or(patterns)}"
