"""`content`: regular expressions that a text has, or that a file has more often than before."""

from __future__ import annotations

from hardwon.matchers import counting, values
from hardwon.model import regex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.matchers.contract import Prefilters
    from hardwon.matchers.target import Target

read = values.regexes
measure = counting.of_patterns


def prefilters(patterns: list[str]) -> Prefilters:
    return counting.prefilters("content", patterns)


def holds(patterns: list[str], target: Target) -> bool:
    if target.file is None:
        text = counting.text_of(target)
        return any(regex.may_match(one, text) and regex.found(one, text) for one in patterns)
    counting.need_context(patterns, target.file)
    gained = counting.Counts("content", patterns, target.file).gained()
    if gained is not None:
        target.line = counting.first_new_line(target.file, regex.spans(patterns[gained], target.file.texts[1]))
    return gained is not None


def describe(patterns: list[str]) -> str:
    return f"with {values.either(patterns)}"
