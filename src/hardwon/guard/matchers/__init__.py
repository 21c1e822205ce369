"""Holds one module for each matcher field, loaded on first use. `contract.Matcher` is their interface."""

from __future__ import annotations

from hardwon.base.caching import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Entry
    from hardwon.guard.matchers.contract import Matcher


@cache
def load_matcher(name: str) -> Matcher:
    module: Matcher = __import__(f"{__name__}.{name}", fromlist=["matches_target"])
    return module


def describe(entry: Entry) -> str:
    """Describes an entry in words, for a person."""
    parts = [load_matcher(name).describe(entry.fields[name]) for name in entry.fields if name in entry.tests]
    if "paths" in entry.fields and "paths" not in entry.tests:
        parts.append(f"after an edit {load_matcher('paths').describe(entry.fields['paths'])}")
    return ", ".join(["a write", *parts] if entry.watches_writes and "when" not in entry.fields else parts)
