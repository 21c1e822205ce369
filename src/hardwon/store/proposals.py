"""Reads proposals: rules, or changes to them, that wait for a person, and the repeats that led to each."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from hardwon.base.rule import Rule
from hardwon.store.database import Store
from hardwon.store.items import Evidence

_REACHABLE = 1000
# The title and the body are stored beside the fields, under names that no field has.
_TITLE, _BODY = "# title", "# body"
_READ = """SELECT (SELECT json_array(count(*), max(id)) FROM messages WHERE place >= 0), (SELECT max(id) FROM calls),
    (SELECT count(*) FROM calls WHERE error != '' AND error != '[forgotten]'), (SELECT count(*) FROM forgotten)"""
_DECIDED = """SELECT (SELECT max(id) FROM proposals), count(*) FROM items
    WHERE status IN ('settled', 'dismissed') OR kind = 'correction'"""


def reserve_id(store: Store, number: int) -> None:
    """Makes sure that new proposals get ids above `number`. A number far beyond the latest id is ignored."""
    with store.transaction():
        last = store.db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'proposals'").fetchone()[0] or 0
        if last < number <= last + _REACHABLE:
            store.db.execute("DELETE FROM sqlite_sequence WHERE name = 'proposals'")
            store.db.execute("INSERT INTO sqlite_sequence VALUES ('proposals', ?)", (number,))


@dataclass
class Amendment:
    """A proposed change to a rule, as the old and the new value of each part. None stands for an absent field."""

    before: dict[str, Any]
    after: dict[str, Any]

    @classmethod
    def between(cls, old: Rule, new: Rule) -> Self:
        before, after = _rule_parts(old), _rule_parts(new)
        changed = [name for name in before | after if before.get(name) != after.get(name)]
        return cls({name: before.get(name) for name in changed}, {name: after.get(name) for name in changed})

    @classmethod
    def from_additions(cls, new: Rule) -> Self:
        """Builds an amendment that only adds fields, for format 1 proposals, which stored no old values."""
        return cls({}, {name: value for name, value in _rule_parts(new).items() if name != _TITLE})

    def __bool__(self) -> bool:
        return bool(self.after)

    def applied_to(self, rule: Rule) -> Rule:
        """Applies the amendment to a rule as a three-way merge.

        Edits made since the proposal are kept, unless both change the same single value.
        """
        parts = dict(_three_way_merge(self.before, self.after, _rule_parts(rule)))
        return Rule(rule.slug, parts.pop(_TITLE), "\n\n".join(parts.pop(_BODY, None) or []), parts)


@dataclass
class Proposal:
    """A draft that waits for review, or was decided.

    `origin` is one of: correction, request, failure, instructions, log, lesson, starter, teach, import, ignored,
    agent, model.

    `key` identifies the same proposal when it is made again, so that a rejected one stays rejected. `target` is the
    lesson that it promotes, or the rule that it amends; then `amendment` holds what it changes. Each piece of
    `evidence` has `text`, and may have `at`, `conversation`, `source`, and the `event`, `message` or `call` that it
    quotes. `status` is "latent" (not shown), "pending", "accepted" or "rejected". A `personal` one
    becomes a rule for all of the user's projects.
    """

    rule: Rule
    origin: str
    key: str
    evidence: list[Evidence] = field(default_factory=list)
    target: str = ""
    note: str = ""
    status: str = "pending"
    created_at: str = ""
    id: int = 0
    amendment: Amendment | None = None
    personal: bool = False
    decided_at: str = ""

    @property
    def amends(self) -> str:
        """Returns the slug of the rule that it changes, or empty."""
        return self.target.removeprefix("rule:") if self.target.startswith("rule:") else ""

    @property
    def is_open(self) -> bool:
        return self.status in ("pending", "latent")

    def rule_if_accepted(self, in_force: Rule | None) -> Rule:
        """Returns the rule that accepting would give. `in_force` is the current version of the rule that it amends."""
        if in_force is None:
            return self.rule
        amendment = Amendment.from_additions(self.rule) if self.amendment is None else self.amendment
        return amendment.applied_to(in_force)


def get(store: Store, number: int) -> Proposal | None:
    row = store.db.execute("SELECT * FROM proposals WHERE id = ?", (min(number, 2**62),)).fetchone()
    return _from_row(row) if row else None


def by_key(store: Store, key: str) -> Proposal | None:
    row = store.db.execute("SELECT * FROM proposals WHERE key = ?", (key,)).fetchone()
    return _from_row(row) if row else None


def list_all(store: Store, status: str = "") -> list[Proposal]:
    rows = store.db.execute("SELECT * FROM proposals WHERE ? IN ('', status) ORDER BY id", (status,))
    return [_from_row(row) for row in rows]


def was_replaced(store: Store, number: int) -> bool:
    """Returns whether an id once belonged to a proposal that has since been replaced."""
    return bool(number and store.db.execute("SELECT 1 FROM proposals WHERE id > ? LIMIT 1", (number,)).fetchone())


def last_decided(store: Store, limit: int) -> list[Proposal]:
    sql = "SELECT * FROM proposals WHERE status IN ('accepted', 'rejected') ORDER BY decided_at DESC, id DESC LIMIT ?"
    return [_from_row(row) for row in store.db.execute(sql, (limit,))]


def count_pending(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM proposals WHERE status = 'pending'").fetchone()[0]
    return number


def _from_row(row: sqlite3.Row) -> Proposal:
    proposal = Proposal(**{**row, "rule": Rule(*json.loads(row["rule"])), "evidence": json.loads(row["evidence"])})
    proposal.amendment = Amendment(**json.loads(row["amendment"])) if row["amendment"] else None
    proposal.personal = bool(proposal.personal)
    return proposal


def has_pending(store: Store, origins: tuple[str, ...]) -> bool:
    sql = "SELECT 1 FROM proposals WHERE status = 'pending' AND origin IN (SELECT value FROM json_each(?))"
    return store.db.execute(sql, (json.dumps(origins),)).fetchone() is not None


def _rule_parts(rule: Rule) -> dict[str, Any]:
    return {**rule.fields, _TITLE: rule.title, _BODY: rule.body.split("\n\n") if rule.body else None}


def _three_way_merge(before: Any, after: Any, now: Any) -> Any:
    if before == after:
        return now
    if now == before:
        return after
    kinds = {type(one) for one in (before, after, now) if one is not None}
    if kinds == {dict}:
        before, after, now = before or {}, after or {}, now or {}
        merged = {name: _three_way_merge(before.get(name), after.get(name), now.get(name)) for name in now | after}
        return {name: value for name, value in merged.items() if value not in (None, [], {})}
    if kinds != {list}:
        return after
    before, after, now = before or [], after or [], now or []
    if len(before) == len(after) == len(now) and all(isinstance(one, dict) for one in (*before, *after, *now)):
        return list(map(_three_way_merge, before, after, now))  # entries that were edited in place
    kept = [one for one in now if one in after or one not in before]
    return kept + [one for one in after if one not in before and one not in kept]


def repeats_cache_key(store: Store) -> list[list[object]]:
    """Returns a key that changes when messages are read or proposals decided, to trigger a new search for repeats."""
    return [list(store.db.execute(sql).fetchone()) for sql in (_READ, _DECIDED)]


def has_enough_to_find_repeats(store: Store) -> bool:
    """Returns whether at least three conversations have a message or a failure, the minimum for finding a repeat."""
    sql = """SELECT count(*) FROM (SELECT conversation FROM messages
        UNION SELECT conversation FROM calls WHERE error != '' LIMIT 3)"""
    return bool(store.db.execute(sql).fetchone()[0] == 3)


def add_repeats(store: Store, found: Iterable[tuple[int, str, str]]) -> None:
    """Stores occurrences of repeated requests, each given as (proposal id, conversation, time)."""
    store.db.executemany("INSERT OR IGNORE INTO repeats VALUES (?, ?, ?)", found)
    store.db.execute("DELETE FROM repeats WHERE proposal NOT IN (SELECT id FROM proposals)")


def repeat_occurrences(store: Store, ids: list[int]) -> list[tuple[str, str]]:
    sql = "SELECT conversation, at FROM repeats WHERE proposal IN (SELECT value FROM json_each(?))"
    return [tuple(row) for row in store.db.execute(sql, (json.dumps(ids),))]


def conversation_time_spans(store: Store, by_calls: bool = False) -> dict[str, tuple[str, str]]:
    """Maps each conversation to its first and last time, taken from its messages or, with `by_calls`, its calls."""
    rows = "calls" if by_calls else "messages WHERE place >= 0"
    sql = f"SELECT conversation, min(at), max(at) FROM {rows} GROUP BY conversation"
    return {name: (first, last) for name, first, last in store.db.execute(sql)}
