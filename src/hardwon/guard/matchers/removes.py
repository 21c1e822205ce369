"""Implements `removes`: regular expressions of which a change removes at least one match from a file."""

from __future__ import annotations

from hardwon.guard.matchers import counting, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

parse_value = values.parse_regexes
counts_in_text, numbered_match_lines = counting.count_matches, counting.numbered_lines_matching


def prefilters(patterns: list[str]) -> Prefilters:
    return counting.prefilters("removed", patterns)


def matches_target(patterns: list[str], target: Target) -> bool:
    file = target.file
    if file is None or file.moved_to or file.is_merged or (file.is_new and not file.source):
        return False
    counting.require_whole_text(patterns, file)
    counts = counting.MatchCounts("removes", patterns, target, file)
    if not counts.patterns_not_explained_by_move(counts.patterns_with_fewer_matches()):
        return False
    if target.call.history.is_checked_afterwards and target.kind == "write" and not target.call.is_afterwards:
        target.note = "If you are moving it, first add it to its new place."
    return True


def describe(patterns: list[str]) -> str:
    return f"that removes {values.join_with_or(patterns)}"
