"""Comparing a file with its earlier state by counts, for the matchers that do."""

from __future__ import annotations

from functools import cached_property

from hardwon import matchers
from hardwon.model import regex
from hardwon.model.strings import checksum
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.effects.changed_file import ChangedFile
    from hardwon.matchers.contract import Prefilters
    from hardwon.matchers.target import Target

_ACROSS_LINES = ("\\n", "\n", "(?s", "(?is", "(?ms", "\\A", "\\z", "\\s\\S", "\\S\\s")


class Counts:
    """A field's counts before and after a change. Where text was lost, a count is the least that it can be."""

    def __init__(self, field: str, value: object, file: ChangedFile) -> None:
        self.field = field
        self.value = value
        self.file = file

    @cached_property
    def before(self) -> list[int]:
        if (remembered := self.file.counts_before) is None:
            return measure(self.field, self.value, self.file.names[0], self.file.texts[0])
        if (counts := remembered.get(key(self.field, self.value))) is None:
            raise Unknown
        return counts

    @cached_property
    def after(self) -> list[int]:
        return measure(self.field, self.value, self.file.names[0], self.file.texts[1])

    def gained(self) -> int | None:
        """The place of a count that rose."""
        risen = [n for n, count in enumerate(self.after) if count and count > self.before[n]]
        return _sure(risen, self.file.lost_before, self.file.lost_after)

    def lost(self) -> int | None:
        """The place of a count that fell."""
        fallen = [n for n, count in enumerate(self.before) if count and count > self.after[n]]
        return _sure(fallen, self.file.lost_after, self.file.lost_before)


def key(field: str, value: object) -> str:
    return checksum(field, value)


def measure(field: str, value: object, name: str, text: str) -> list[int]:
    counts: list[int] = vars(matchers.get(field))["measure"](value, name, text)
    return counts


def of_patterns(patterns: list[str], name: str, text: str) -> list[int]:
    return [regex.count(one, text) for one in patterns]


def prefilters(kind: str, patterns: list[str]) -> Prefilters:
    found = {kind: [[regex.prefilter_words(pattern)] for pattern in patterns]}
    return found | {"excerpt": [[[""]]]} if _spans_lines(patterns) else found


def need_context(patterns: list[str], file: ChangedFile) -> None:
    if file.is_excerpt and _spans_lines(patterns):
        raise Unknown


def text_of(target: Target) -> str:
    if target.text is None:
        raise Unknown
    return target.text


def first_new_line(file: ChangedFile, spans: Iterable[tuple[int, str]]) -> int:
    """Of matches, each with its line's number and text, the first that the file did not have."""
    from collections import Counter

    old, first = Counter(file.texts[0].split("\n")), 0
    seen = set()
    for number, text in spans:
        first = first or number
        if number not in seen:
            seen.add(number)
            old[text] -= 1
            if old[text] < 0:
                return number
    return first


def _spans_lines(patterns: list[str]) -> bool:
    return any(mark in pattern.replace("[^\\n", "") for pattern in patterns for mark in _ACROSS_LINES)


def _sure(larger: list[int], other_side_lost: bool, own_side_lost: bool) -> int | None:
    if other_side_lost if larger else own_side_lost:
        raise Unknown
    return larger[0] if larger else None
