"""Reads git's reflog, to tell how HEAD has moved since an earlier point."""

from __future__ import annotations

import os

from hardwon.base.workspace import Checkout

Move = tuple[str, str, str]  # the commit before, empty at the start of history; the one after; and what git did
_MAX_BYTES = 1024 * 1024


def current_position(checkout: Checkout) -> int:
    """Returns a marker for the current end of the reflog, to pass to `head_moves_since` later.

    It is the file's size, so git is run only in a reftable repository.
    """
    try:
        return os.path.getsize(os.path.join(checkout.git, "logs", "HEAD"))
    except OSError:
        return len(_read_reflog(checkout)) if _is_reftable(checkout) else 0


def head_moves_since(checkout: Checkout | None, since: int) -> list[Move]:
    """Returns the moves of HEAD after a position in the reflog, oldest first."""
    if checkout is None or since < 0:
        return []
    if _is_reftable(checkout):
        entries = _read_reflog(checkout)
        olds = ["", *(new for new, _ in entries)]
        found = [(old, new, what) for old, (new, what) in zip(olds, entries, strict=False)][since:]
    elif current_position(checkout) > since:
        with open(os.path.join(checkout.git, "logs", "HEAD"), encoding="utf-8", errors="replace") as file:
            file.seek(since)
            lines = [line.partition("\t") for line in file.readlines(_MAX_BYTES)]
        found = [(facts.split()[0], facts.split()[1], what) for facts, _, what in lines if facts.count(" ") > 1]
    else:
        found = []
    return [(old.strip("0") and old, new, what) for old, new, what in found if old != new]


def is_commit(move: Move) -> bool:
    return move[2].startswith("commit") and not move[2].startswith("commit (merge")


def consecutive_commit_ranges(found: list[Move]) -> list[tuple[str, str]]:
    """Groups consecutive commits in the reflog, and returns each group as (the commit before it, its last commit)."""
    runs: list[tuple[str, str]] = []
    for before, move in zip([None, *found], found, strict=False):
        if is_commit(move):
            runs.append((runs.pop()[0] if before and is_commit(before) else move[0], move[1]))
    return runs


def _is_reftable(checkout: Checkout) -> bool:
    return os.path.isdir(os.path.join(checkout.common, "reftable"))


def _read_reflog(checkout: Checkout) -> list[tuple[str, str]]:
    from hardwon.base import git

    lines = (git.output(checkout.top, "reflog", "--format=%H %gs") or "").splitlines()
    return [(commit, what) for commit, _, what in (line.partition(" ") for line in reversed(lines))]
