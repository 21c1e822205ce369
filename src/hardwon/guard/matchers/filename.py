"""Implements `filename`: regular expressions over a file's base name."""

from __future__ import annotations

from hardwon.base import regex
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target

parse_value = values.parse_regexes


def matches_target(patterns: list[str], target: Target) -> bool:
    file = target.file
    # Deleting a badly named file, or making a folder, is not what a rule about names means to stop.
    if file and (file.makes_folder or (file.deletes and "delete" not in target.entry.values("when"))):
        return False
    return any(regex.has_match(one, name.rpartition("/")[2]) for name in target.names for one in patterns)


def describe(patterns: list[str]) -> str:
    return f"named like {values.join_with_or(patterns)}"
