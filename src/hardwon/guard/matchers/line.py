"""Implements `line`: regular expressions over the raw command line."""

from __future__ import annotations

from hardwon.base import regex
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

parse_value = values.parse_regexes


def prefilters(patterns: list[str]) -> Prefilters:
    return {"line": [[regex.prefilter_words(pattern)] for pattern in patterns]}


def matches_target(patterns: list[str], target: Target) -> bool:
    call = target.call
    if not any(regex.has_match(one, call.action.command) for one in patterns):
        return False
    # `hardwon check --command ...` only asks about the text.
    only_asks = "hardwon" in call.line and call.commands and all("hardwon" in one.words[:3] for one in call.commands)
    return not (only_asks and not call.edits)


def describe(patterns: list[str]) -> str:
    return f"a command line with {values.join_with_or(patterns)}"
