"""Implements `unless`: patterns that exempt a command from the entry."""

from __future__ import annotations

from hardwon.guard.effects.commands import matching_commands
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target

parse_value = values.parse_command_patterns


def matches_target(patterns: list[str], target: Target) -> bool:
    exempt = matching_commands(patterns, target.call, through_runners=True)
    route = target.call.commands[target.place].route if exempt and target.place is not None else ()
    return target.place not in exempt and not any(place in exempt for place in route)


def describe(patterns: list[str]) -> str:
    return f"but not {values.join_with_or(patterns)}"
