"""Implements `content`: regular expressions that a text must match. For a file, the change must add a match."""

from __future__ import annotations

from hardwon.base import regex
from hardwon.guard.matchers import counting, values
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

parse_value = values.parse_regexes
counts_in_text, numbered_match_lines = counting.count_matches, counting.numbered_lines_matching


def prefilters(patterns: list[str]) -> Prefilters:
    return counting.prefilters("content", patterns)


def matches_target(patterns: list[str], target: Target) -> bool:
    if target.file is None:
        text = counting.text_with_unknowns_masked(target)
        if ignored := target.entry.values("ignore"):
            from hardwon.guard.matchers.ignore import without_ignored_lines

            text = without_ignored_lines(ignored, text)
        if target.kind == "reply" and "requires" in target.entry.fields:
            from hardwon.base.text.negation import is_stated_as_fact

            return any(is_stated_as_fact(text, start) for one in patterns for start in regex.match_offsets(one, text))
        if any(regex.may_match(one, text) and regex.has_match(one, text) for one in patterns):
            return True
        if target.is_partial:
            raise Undecidable(limit=counting.COMPUTED)
        return False
    file = target.file
    counting.require_whole_text(patterns, file)
    if target.call.is_past_commit and not counting.may_add_match(patterns, file):
        return False
    counts = counting.MatchCounts("content", patterns, target, file)
    for gained in counts.patterns_not_explained_by_move(counts.patterns_with_more_matches()):
        target.line = counting.line_of_first_new_match(file, numbered_match_lines(patterns, gained, "", file.texts[1]))
        return True
    return False


def describe(patterns: list[str]) -> str:
    return f"with {values.join_with_or(patterns)}"
