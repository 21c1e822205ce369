"""Compares a file with its earlier state by counting matches. Code that moved between files is not new or removed."""

from __future__ import annotations

import os
from collections import Counter
from itertools import zip_longest

from hardwon.base import regex
from hardwon.base.caching import cached_property
from hardwon.base.files import MAX_TEXT, TruncatedText
from hardwon.base.strings import checksum
from hardwon.guard import matchers
from hardwon.guard.matchers import paths
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters


COMPUTED = "the line computes part of the message"
_MANY_FILES = 50
_ACROSS_LINES = ("\\n", "\n", "(?s", "(?is", "(?ms", "\\A", "\\z", "\\s\\S", "\\S\\s")
# One test with one of these stands for several.
_CASE_TABLES = ("parametrize", ".each", "@ParameterizedTest", "[Theory]", "[TestCase", "#[case", "t.Run(", "subTest(")
_LEAST_COPIED, _COPIED_SHARE = 4, 0.6  # lines of a new file, and their share, that another file must have
_MAX_SOURCES = 20


class MatchCounts:
    """Counts a matcher's matches in a file before and after a change. If text is missing, a count is a lower bound."""

    def __init__(self, field: str, value: Any, target: Target, file: ChangedFile) -> None:
        self.field, self.value, self.target, self.file = field, value, target, file
        self._key = key_for_field_counts(field, value)

    @cached_property
    def before(self) -> list[int]:
        if self.file.counts_before is None:
            return self._count_before_or_after(0)
        if (counts := self.file.counts_before.get(self._key)) is None:
            is_limit = self.file.is_unmeasured or self._key in self.file.counts_before
            raise Undecidable(limit="its earlier state was too large or too much to measure" if is_limit else "")
        return [count for count, _ in zip_longest(counts, self.after, fillvalue=0)]

    @cached_property
    def after(self) -> list[int]:
        return self._count_before_or_after(1)

    def patterns_with_more_matches(self) -> list[int]:
        """Returns the indexes of the patterns that match more often than before."""
        risen = [n for n, count in enumerate(self.after) if count and count > self.before[n]]
        return self._raise_if_undecidable(risen, self.file.lost_before, self.file.lost_after)

    def patterns_with_fewer_matches(self) -> list[int]:
        """Returns the indexes of the patterns that match less often than before."""
        fallen = [n for n, count in enumerate(self.before) if count and count > self.after[n]]
        return self._raise_if_undecidable(fallen, self.file.lost_after, self.file.lost_before)

    def patterns_not_explained_by_move(self, places: list[int]) -> list[int]:
        """Filters pattern indexes, keeping those whose change in count is not due to code moving between files."""
        if not places:
            return []
        return [n for n in places if not _is_explained_by_a_move(self, n)]

    def _count_before_or_after(self, side: int) -> list[int]:
        file, counted = self.file, self.file.counted[side]
        if file.is_unread:
            raise Undecidable(limit="the files of this change are too large to read them all")
        is_many = len(self.target.beside) > _MANY_FILES and not self.target.call.is_past_commit
        if self._key not in counted and self.field == "code" and is_many:
            _count_in_parallel(self.target)
        if self._key not in counted:
            tests = {self._key: (self.field, self.value)}
            # One pass over the tree serves all rules. The earlier text matters only to those that match now.
            for name, value in _code_searches(self.target).items() if self.field == "code" else ():
                if side or any(file.counted[1].get(name) or ()):
                    tests[name] = ("code", value)
            counted |= counts_for_fields(tests, file.names[0], file.texts[side])
        if (counts := counted[self._key]) is None:
            is_binary = "\0" in file.texts[side]
            raise Undecidable(limit="" if is_binary else "the file is too large or too deeply nested to parse")
        return counts

    def _raise_if_undecidable(self, larger: list[int], other_side_lost: bool, own_side_lost: bool) -> list[int]:
        if other_side_lost if larger else own_side_lost:
            raise Undecidable
        if not larger and any(isinstance(text, TruncatedText) for text in vars(self.file).get("texts", ())):
            raise Undecidable(limit=f"only the first {MAX_TEXT >> 20} MB of the file were read")
        return larger


def key_for_field_counts(field: str, value: object) -> str:
    return checksum(field, value)


def counts_for_field(field: str, value: object, name: str, text: str) -> list[int]:
    counts: list[int] = vars(matchers.load_matcher(field))["counts_in_text"](value, name, text)
    return counts


def counts_for_fields(tests: dict[str, tuple[str, Any]], name: str, text: str) -> dict[str, list[int] | None]:
    """Counts the matches in a text for many (field, value) pairs at once. A result is None if the file is too large."""
    code = {one: value for one, (field, value) in tests.items() if field == "code"}
    counted: dict[str, list[int] | None] = {
        one: counts_for_field(*test, name, text) for one, test in tests.items() if one not in code
    }
    return counted | (vars(matchers.load_matcher("code"))["count_matches_for_rules"](code, name, text) if code else {})


def _count_in_parallel(target: Target) -> None:
    """Parses the files of a large change in several processes, since ast-grep holds the GIL."""
    wanted, searches = target.entry.values("paths"), _code_searches(target)
    if (done := ("parsed", str(wanted), id(target.beside[0]))) in target.call.totals:
        return
    target.call.totals[done] = 1
    files = [one for one in target.beside if one.whole and not (one.deletes or one.is_unread or one.counted[1])]
    files = [one for one in files if one.names and paths.globs_cover_file(wanted, one)]
    if len(files) > _MANY_FILES:
        from hardwon.base import parallel

        jobs = [(searches, file.names[0], file.texts) for file in files]
        for file, sides in zip(
            files, parallel.parallel_map(_count_in_old_and_new_text, jobs, pickles=True), strict=True
        ):
            for counted, side in zip(file.counted, sides, strict=True):
                counted |= side


def _count_in_old_and_new_text(job: tuple[dict[str, Any], str, tuple[str, str]]) -> list[dict[str, list[int] | None]]:
    searches, name, (before, after) = job
    now = counts_for_fields({one: ("code", value) for one, value in searches.items()}, name, after)
    return [counts_for_fields({one: ("code", searches[one]) for one in now if any(now[one] or ())}, name, before), now]


def _code_searches(target: Target) -> dict[str, Any]:
    call = target.call
    if call.code_searches is None:
        values = (entry.fields["code"] for rule in call.rules for entry in rule.entries if "code" in entry.fields)
        call.code_searches = {key_for_field_counts("code", value): value for value in values}
    return call.code_searches


def count_matches(patterns: list[str], name: str, text: str) -> list[int]:
    return [regex.count(one, text) for one in patterns]


def numbered_lines_matching(patterns: list[str], n: int, name: str, text: str) -> Iterable[tuple[int, str]]:
    return regex.matching_lines(patterns[n], text)


def prefilters(kind: str, patterns: list[str]) -> Prefilters:
    found = {kind: [[regex.prefilter_words(pattern)] for pattern in patterns]}
    return found | {"excerpt": [[[""]]]} if _can_match_across_lines(patterns) else found


def require_whole_text(patterns: list[str], file: ChangedFile) -> None:
    if file.is_excerpt and _can_match_across_lines(patterns):
        raise Undecidable


def may_add_match(patterns: list[str], file: ChangedFile) -> bool:
    """Cheap check: False means that the file's added lines cannot match any of the patterns."""
    return _can_match_across_lines(patterns) or any(regex.may_match(pattern, file.added_text) for pattern in patterns)


def text_with_unknowns_masked(target: Target) -> str:
    if target.text is None:
        raise Undecidable
    text = target.text
    for word in sorted(target.call.parsed_line.unresolved, key=len, reverse=True) if target.is_partial else ():
        text = text.replace(word, "\ufffc")
    return text


def line_of_first_new_match(file: ChangedFile, spans: Iterable[tuple[int, str]]) -> int:
    """Returns the line number of the first match that the change added. `spans` are (line number, text) pairs."""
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


def _can_match_across_lines(patterns: list[str]) -> bool:
    return any(mark in pattern.replace("[^\\n", "") for pattern in patterns for mark in _ACROSS_LINES)


def _is_explained_by_a_move(counts: MatchCounts, n: int) -> bool:
    """Returns whether matches of the n-th pattern only moved between files.

    In a commit or a turn, the other files must offset the change. For a single write, the same lines must be in another
    file.
    """
    target, file = counts.target, counts.file
    change = counts.after[n] - counts.before[n]
    if change < 0 and counts.after[n] and _adds_parametrised_cases(file):
        return True
    if _net_matches_added(counts, n, target.beside) * change <= 0:
        return True
    if target.kind != "write":
        return False
    earlier = _files_in_entry_paths(counts, target.call.history.files_changed_in_turn())
    if target.call.is_afterwards:
        own = {one.path for one in target.beside}
        return (
            _net_matches_added(counts, n, [*target.beside, *(one for one in earlier if one.path not in own)]) * change
            <= 0
        )
    added, removed = _gained_and_lost_lines(counts, n, [file])
    if not target.call.live:  # too little was kept to add up
        side, moved = (1, removed) if change < 0 else (0, added)
        is_lost = any(one.lost_after if side else one.lost_before for one in earlier)
        if is_lost or any(line in one.texts[side] for one in earlier for line in moved):
            raise Undecidable
        return False
    elsewhere_added, elsewhere_removed = _gained_and_lost_lines(counts, n, earlier)
    if change < 0:
        return not removed - elsewhere_added
    return not added - elsewhere_removed or (file.is_new and _is_split_from_other_file(counts, n, added))


def _files_in_entry_paths(counts: MatchCounts, files: Sequence[ChangedFile]) -> list[ChangedFile]:
    wanted = counts.target.entry.values("paths")
    return [
        one
        for one in files
        if one.names and paths.globs_cover_file(wanted, one) and not (one.moved_to or one.is_unread)
    ]


def _net_matches_added(counts: MatchCounts, n: int, files: Sequence[ChangedFile]) -> int:
    """Returns how many more matches the n-th pattern has than before, summed over the files."""
    if len(files) < 2:
        return counts.after[n] - counts.before[n]
    totals = counts.target.call.totals
    if (key := (counts.field, n, str(counts.target.entry.fields), id(files[0]), len(files))) not in totals:
        total = 0
        for file in _files_in_entry_paths(counts, files):
            one = MatchCounts(counts.field, counts.value, counts.target, file)
            try:
                total += one.after[n] - one.before[n] if _count_may_have_changed(one, n) else 0
            except Undecidable:
                continue
        totals[key] = total
    return totals[key]


def _count_may_have_changed(counts: MatchCounts, n: int) -> bool:
    """Cheap check: False means that a past commit's changed lines cannot affect the n-th `code` search's count."""
    if counts.field != "code" or not counts.target.call.is_past_commit:
        return True
    may_affect_matches = vars(matchers.load_matcher("code"))["may_affect_matches"]
    return any(may_affect_matches(counts.value[n], lines) for lines in counts.file.removed_and_added_text)


def _gained_and_lost_lines(counts: MatchCounts, n: int, files: list[ChangedFile]) -> tuple[Counter[str], Counter[str]]:
    """Returns the added lines and the removed lines that match the n-th pattern, across all the files."""
    before, after = (
        Counter(line for file in files for line in _matching_lines(counts, n, file.names[0], file.texts[side]))
        for side in (0, 1)
    )
    return after - before, before - after


def _matching_lines(counts: MatchCounts, n: int, name: str, text: str) -> list[str]:
    try:
        return [
            line.strip()
            for _, line in vars(matchers.load_matcher(counts.field))["numbered_match_lines"](
                counts.value, n, name, text
            )
        ]
    except Undecidable:
        return []


def _adds_parametrised_cases(file: ChangedFile) -> bool:
    before, after = file.texts
    return any(after.count(word) > before.count(word) for word in _CASE_TABLES)


def _is_split_from_other_file(counts: MatchCounts, n: int, added: Counter[str]) -> bool:
    """Returns whether a new file is mostly copied from another, as when a file is being split.

    Such a write is let through, and judged at the end of the turn instead.
    """
    from hardwon.base import git
    from hardwon.base.files import text_or_empty

    call, file = counts.target.call, counts.file
    own = {line.strip() for line in file.texts[1].split("\n") if any(map(str.isalnum, line))}
    if len(own) < _LEAST_COPIED or not call.history.is_checked_afterwards:
        return False
    for name in (git.run_and_list_names(call.root, "grep", "-zlIF", "-e", max(added, key=len)) or [])[:_MAX_SOURCES]:
        text = text_or_empty(os.path.join(call.root, name))
        shared = len(own.intersection(line.strip() for line in text.split("\n")))
        if shared >= _COPIED_SHARE * len(own) and not added - Counter(_matching_lines(counts, n, name, text)):
            call.copies = [*call.copies, file.path]
            return True
    return False
