"""`removes`: regular expressions that a file has less often than before."""

from __future__ import annotations

from hardwon.matchers import counting, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.matchers.contract import Prefilters
    from hardwon.matchers.target import Target

read = values.regexes
measure = counting.of_patterns


def prefilters(patterns: list[str]) -> Prefilters:
    return counting.prefilters("removed", patterns)


def holds(patterns: list[str], target: Target) -> bool:
    file = target.file
    if file is None or file.moved_to or (file.is_new and not file.source):
        return False
    counting.need_context(patterns, file)
    return counting.Counts("removes", patterns, file).lost() is not None


def describe(patterns: list[str]) -> str:
    return f"that removes {values.either(patterns)}"
