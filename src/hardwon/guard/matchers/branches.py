"""Implements `branches`: globs for the git branch that a call is made on."""

from __future__ import annotations

from hardwon.guard.effects import branches
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target

parse_value = values.parse_globs


def matches_target(globs: list[str], target: Target) -> bool:
    return branches.branch_matches(globs, branches.branch_for_command(target.call, target.place))


def describe(globs: list[str]) -> str:
    return f"on the branch {values.join_with_or(globs)}"
