"""Implements `command`: patterns, one of which must match a command that the line runs."""

from __future__ import annotations

from hardwon.guard.effects.commands import matching_commands, pattern
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

parse_value = values.parse_command_patterns


def prefilters(patterns: list[str]) -> Prefilters:
    return {"command": [pattern(text).prefilter_words() or [[""]] for text in patterns]}


def matches_target(patterns: list[str], target: Target) -> bool:
    return target.place in matching_commands(patterns, target.call)


def describe(patterns: list[str]) -> str:
    return f"the command {values.join_with_or(patterns)}"
