"""Tells code that moves between files from code that is new or removed."""

from __future__ import annotations

import os
from collections import Counter

from hardwon import matchers
from hardwon.matchers import paths
from hardwon.matchers.counting import Counts
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.effects.changed_file import ChangedFile

# One test with one of these stands for several.
_CASE_TABLES = ("parametrize", ".each", "@ParameterizedTest", "[Theory]", "[TestCase", "#[case", "t.Run(", "subTest(")
_LEAST_COPIED, _COPIED_SHARE = 4, 0.6  # lines of a new file, and their share, that another file must have
_MAX_SOURCES = 20


def explains(counts: Counts, n: int) -> bool:
    """Whether the change in a file's n-th count is made up for elsewhere.

    A commit's or a turn's total decides. A single write must add or remove the very lines that are elsewhere.
    """
    target, file = counts.target, counts.file
    change = counts.after[n] - counts.before[n]
    if change < 0 and counts.after[n] and _gains_case_table(file):
        return True
    if _total(counts, n, target.beside) * change <= 0:
        return True
    if target.kind != "write":
        return False
    earlier = _covered(counts, target.call.history.changed_in_turn())
    if target.call.is_afterwards:
        own = {one.path for one in target.beside}
        return _total(counts, n, [*target.beside, *(one for one in earlier if one.path not in own)]) * change <= 0
    added, removed = _lines(counts, n, [file])
    if not target.call.live:  # too little was kept to add up
        side, moved = (1, removed) if change < 0 else (0, added)
        is_lost = any(one.lost_after if side else one.lost_before for one in earlier)
        if is_lost or any(line in one.texts[side] for one in earlier for line in moved):
            raise Unknown
        return False
    elsewhere_added, elsewhere_removed = _lines(counts, n, earlier)
    if change < 0:
        return not removed - elsewhere_added
    return not added - elsewhere_removed or (file.is_new and _is_copy(counts, n, added))


def _covered(counts: Counts, files: Sequence[ChangedFile]) -> list[ChangedFile]:
    wanted = counts.target.entry.values("paths")
    return [one for one in files if one.names and paths.covers(wanted, one) and not (one.moved_to or one.is_unread)]


def _total(counts: Counts, n: int, files: Sequence[ChangedFile]) -> int:
    if len(files) < 2:
        return counts.after[n] - counts.before[n]
    totals = counts.target.call.totals
    if (key := (counts.field, n, str(counts.target.entry.fields), id(files[0]), len(files))) not in totals:
        total = 0
        for file in _covered(counts, files):
            one = Counts(counts.field, counts.value, counts.target, file)
            try:
                total += one.after[n] - one.before[n]
            except Unknown:
                continue
        totals[key] = total
    return totals[key]


def _lines(counts: Counts, n: int, files: list[ChangedFile]) -> tuple[Counter[str], Counter[str]]:
    """Returns the matching lines that the files gained in all, and those that they lost."""
    before, after = (
        Counter(line for file in files for line in _matching(counts, n, file.names[0], file.texts[side]))
        for side in (0, 1)
    )
    return after - before, before - after


def _matching(counts: Counts, n: int, name: str, text: str) -> list[str]:
    try:
        return [line.strip() for _, line in vars(matchers.get(counts.field))["spans"](counts.value, n, name, text)]
    except Unknown:
        return []


def _gains_case_table(file: ChangedFile) -> bool:
    before, after = file.texts
    return any(after.count(word) > before.count(word) for word in _CASE_TABLES)


def _is_copy(counts: Counts, n: int, added: Counter[str]) -> bool:
    """Whether a new file is mostly part of another, as when that is split. The turn's end then decides."""
    from hardwon.disk import git
    from hardwon.disk.files import text_of

    call, file = counts.target.call, counts.file
    own = {line.strip() for line in file.texts[1].split("\n") if any(map(str.isalnum, line))}
    if len(own) < _LEAST_COPIED or not call.history.is_checked_afterwards:
        return False
    for name in (git.names(call.root, "grep", "-zlIF", "-e", max(added, key=len)) or [])[:_MAX_SOURCES]:
        text = text_of(os.path.join(call.root, name))
        shared = len(own.intersection(line.strip() for line in text.split("\n")))
        if shared >= _COPIED_SHARE * len(own) and not added - Counter(_matching(counts, n, name, text)):
            call.copies = [*call.copies, file.path]
            return True
    return False
