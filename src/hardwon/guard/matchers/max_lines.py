"""Implements `max_lines`: matches a file that grows and is longer than this."""

from __future__ import annotations

from hardwon.guard.matchers import counting, values
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.target import Target


def parse_value(value: Any) -> int:
    text = values.parse_text(value).strip().replace(",", "").replace("_", "")
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise ValueError(f"{value!r} is not a whole number above 0")
    return int(text)


def counts_in_text(limit: int, name: str, text: str) -> list[int]:
    return [0] if "\0" in text else [text.count("\n") + (text[-1:] not in ("", "\n"))]


def matches_target(limit: int, target: Target) -> bool:
    file = target.file
    if file is None or file.deletes:
        return False
    counts = counting.MatchCounts("max_lines", limit, target, file)
    if file.whole and not file.lost_after and counts.after[0] <= limit:
        return False
    if not counts.patterns_with_more_matches():
        return False
    if counts.after[0] <= limit:
        raise Undecidable
    target.note, target.line = f"The file would have {counts.after[0]:,} lines.", limit + 1
    return True


def describe(limit: int) -> str:
    return f"that grows past {limit:,} lines"
