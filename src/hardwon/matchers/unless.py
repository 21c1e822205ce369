"""`unless`: patterns that exempt the command that matched."""

from __future__ import annotations

from hardwon.effects.commands import running
from hardwon.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.target import Target

read = values.patterns


def holds(patterns: list[str], target: Target) -> bool:
    return target.place not in running(patterns, target.call, through_runners=True)


def describe(patterns: list[str]) -> str:
    return f"but not {values.either(patterns)}"
