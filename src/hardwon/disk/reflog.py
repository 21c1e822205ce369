"""How HEAD has moved, from git's own log of it. A moment is marked by the log's size, which needs no process."""

from __future__ import annotations

import os

from hardwon.disk.workspace import Checkout

_MAX_BYTES = 1024 * 1024


def base(checkout: Checkout | None, since: int) -> str | None:
    """The commit on top of which all later ones were made here: HEAD at the mark, or after the last pull or switch.

    None if no commit was made since then, and empty if the first of them began the history.
    """
    if checkout is None or checkout.reflog_size <= since:
        return None
    with open(os.path.join(checkout.git, "logs", "HEAD"), encoding="utf-8", errors="replace") as file:
        file.seek(since)
        lines = file.readlines(_MAX_BYTES)
    found = None
    for facts, _, what in (line.partition("\t") for line in lines):
        old, new, *_ = [*facts.split(), "", ""]
        if what.startswith("commit") and not what.startswith("commit (merge"):
            found = old.strip("0") and old if found is None else found
        elif old != new:
            found = None
    return found
