"""Implements `content`: regular expressions that a text must match. For a file, the change must add a match."""

from __future__ import annotations

from hardwon.base import regex
from hardwon.guard.matchers import counting, values
from hardwon.guard.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

read = values.regexes
measure, spans = counting.count_matches, counting.spans_of_pattern


def prefilters(patterns: list[str]) -> Prefilters:
    return counting.prefilters("content", patterns)


def holds(patterns: list[str], target: Target) -> bool:
    if target.file is None:
        text = counting.text_with_unknowns_masked(target)
        if ignored := target.entry.values("ignore"):
            from hardwon.guard.matchers.ignore import without_ignored_lines

            text = without_ignored_lines(ignored, text)
        if target.kind == "reply" and "requires" in target.entry.fields:
            from hardwon.base.text.negation import is_asserted

            return any(is_asserted(text, start) for one in patterns for start in regex.match_offsets(one, text))
        if any(regex.may_match(one, text) and regex.has_match(one, text) for one in patterns):
            return True
        if target.is_partial:
            raise Unknown(limit=counting.COMPUTED)
        return False
    file = target.file
    counting.require_whole_text(patterns, file)
    if target.call.is_past_commit and not counting.may_add_match(patterns, file):
        return False
    counts = counting.MatchCounts("content", patterns, target, file)
    for gained in counts.without_moved_code(counts.patterns_with_more_matches()):
        target.line = counting.line_of_first_new_match(file, spans(patterns, gained, "", file.texts[1]))
        return True
    return False


def describe(patterns: list[str]) -> str:
    return f"with {values.join_with_or(patterns)}"
