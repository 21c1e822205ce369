"""Implements `lacks`: regular expressions that are missing from a text.

A file matches only if it is new or had them.
"""

from __future__ import annotations

from hardwon.base import regex
from hardwon.guard.matchers import counting, values
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.target import Target

parse_value = values.parse_regexes
counts_in_text = counting.count_matches


def matches_target(patterns: list[str], target: Target) -> bool:
    file = target.file
    if file is None:
        return not target.is_body_only and _has_no_pattern(
            patterns, counting.text_with_unknowns_masked(target), target.is_partial
        )
    if file.deletes or file.makes_folder or "\0" in file.texts[1]:
        return False
    counting.require_whole_text(patterns, file)
    counts = counting.MatchCounts("lacks", patterns, target, file)
    missing = [n for n, count in enumerate(counts.after) if not count]
    is_new = file.is_new and not file.source
    if not missing or not (is_new or file.lost_before or any(counts.before[n] for n in missing)):
        return False
    if file.lost_after or file.lost_before or not file.whole:
        raise Undecidable
    return True


def _has_no_pattern(patterns: list[str], text: str, is_partial: bool) -> bool:
    """Returns whether one of the required patterns is missing from a text.

    If the shell computes part of the text, only patterns anchored to its literal start can be judged; others raise
    Unknown.
    """
    missing = [one for one in patterns if not regex.has_match(one, text)]
    has_start = " " in text.partition("\ufffc")[0].lstrip()
    if missing and is_partial and not (has_start and any(one.startswith(("\\A", "^", "(?i)\\A")) for one in missing)):
        raise Undecidable(limit=counting.COMPUTED)
    return bool(missing)


def describe(patterns: list[str]) -> str:
    return f"without {values.join_with_or(patterns)}"
