"""Implements `new`: matches only a file that did not exist."""

from __future__ import annotations

from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target

parse_value = values.parse_bool


def matches_target(_: bool, target: Target) -> bool:
    file = target.file
    return file is not None and file.is_new and not file.source


def describe(_: bool) -> str:
    return "of a new file"
